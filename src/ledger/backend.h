/* What each kind of database supplies to database.c. */
#pragma once

#include "ledger/prefetch.h"

/* How long a transaction waits for its turn to write. */
enum { OW_LOCK_PATIENCE_MS = 10000 };

enum { OW_SPARES = 64 };

/* The first member of a backend's own struct. */
struct ow_store {
    const struct ow_backend *backend;
    char *name;         /* For messages, and so without a password. */
    int64_t old_format; /* Of a backup that is read as it is; else 0. */
    int64_t worker;
    struct ow_rows *statements; /* A list of all that were used. */
    int64_t writes;
    int64_t stamp;    /* 0 until this transaction has needed it; see changes.h. */
    bool has_company; /* This transaction writes, and so may others. */
    struct ow_prefetch prefetch;
    _Atomic(struct ow_operation *) spares[OW_SPARES]; /* See ow_ledger_recycle(). */
    struct ow_error failure;                          /* What spoiled the transaction, or OW_OK. */
};

struct ow_rows {
    struct ow_rows *next;
    struct ow_store *store;
    const char *sql;   /* For an insert, only its table. */
    const char *table; /* The only one that it touches; NULL if that is not known. */
    void *statement;   /* The backend's; NULL at first. */
};

enum ow_statement_kind { OW_SQL_QUERY, OW_SQL_WRITE, OW_SQL_WRITE_ONE, OW_SQL_INSERT };

/* A call that fails spoils the transaction. Once it is spoiled, neither `start` nor `next` is
 * called. */
struct ow_backend {
    void (*close)(struct ow_store *store); /* With each `statement`, but nothing else of `store`. */
    void (*begin)(struct ow_store *store, enum ow_access access, struct ow_group *group);
    void (*end)(struct ow_store *store); /* Commits, unless the transaction is spoiled. */
    int64_t (*changes)(struct ow_store *store);
    /* Above that of each operation that was committed before this transaction had its locks. */
    int64_t (*next_serial)(struct ow_store *store);
    bool (*worker_lives)(struct ow_store *store, int64_t worker);
    bool is_remote; /* Queries cost round trips, and a worker that is gone may only be cut off. */
    /* Each is NULL where the database's own tools do that. */
    void (*examine)(struct ow_store *store); /* Checks its files, inside a transaction. */
    void (*shrink)(struct ow_store *store);  /* Gives free space back, between transactions. */

    void (*start)(struct ow_rows *rows, enum ow_statement_kind kind, const struct ow_value *values,
                  size_t count);
    bool (*next)(struct ow_rows *rows);
    int64_t (*number)(struct ow_rows *rows, int column);
    const char *(*text)(struct ow_rows *rows, int column);
    void (*add_bytes)(struct ow_rows *rows, int column, struct ow_text *out);
    void (*reset)(struct ow_rows *rows);
};

/* Each returns a store, which is spoiled if it could not be opened. */
struct ow_store *ow_sqlite_open(const char *path, unsigned opening);
struct ow_store *ow_postgres_open(const char *url, unsigned opening);

/* Spoils a store that was to be opened, and not made. */
void ow_store_refuse_missing(struct ow_store *store);

/* What spoiled the transaction, or OW_OK. */
enum ow_code ow_store_outcome(const struct ow_store *store, struct ow_error *err);

/* "?1, ?2, ..." for so many values. The caller frees it. */
char *ow_sql_placeholders(size_t count);

/* The first column of the first row, or 0. A failure only spoils the transaction. */
int64_t ow_sql_number(struct ow_store *store, const char *sql);
