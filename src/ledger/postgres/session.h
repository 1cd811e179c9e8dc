/* What the files of this folder share.
 *
 * A ledger in PostgreSQL is the schema `onceward` of one database. Beside the tables of format.c it
 * has `format`, whose one row is the version, and `receipt` (see transaction.c). Advisory locks
 * stand for what LEDGER.lock is to SQLite: a transaction that writes holds the write lock, alone or
 * shared (see group.c), and each session holds a lock whose key is its worker, as a sign of life.
 */
#pragma once

#include <libpq-fe.h>

#include "ledger/backend.h"

/* The two keys of the write lock; the first spells "once". */
#define OW_PG_WRITE_LOCK "1869505381, 1"

#define OW_PG_ADVISORY_LOCKS \
    "pg_locks WHERE locktype = 'advisory' AND granted" \
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
#define OW_PG_LIVING_WORKERS \
    "SELECT classid::bigint << 32 | objid::bigint FROM " OW_PG_ADVISORY_LOCKS " AND objsubid = 1"

/* Longer than the wait for the write lock, which the server itself ends. */
enum { OW_PG_SILENCE_MS = OW_LOCK_PATIENCE_MS + 3000, OW_PG_PIPELINE_MAX = 256 };

enum { OW_PG_VALUES_MAX = 32 };

/* The server's numbers for types, and for arrays of them. */
enum {
    OW_PG_BYTEA = 17,
    OW_PG_BIGINT = 20,
    OW_PG_TEXT = 25,
    OW_PG_BYTEAS = 1001,
    OW_PG_TEXTS = 1009,
    OW_PG_BIGINTS = 1016,
};

struct ow_pg_parameters {
    size_t count;
    Oid types[OW_PG_VALUES_MAX];
    const char *bytes[OW_PG_VALUES_MAX];
    int lengths[OW_PG_VALUES_MAX];
};

struct ow_pg_statement {
    struct ow_pg_batch *batch; /* NULL unless it is an insert. */
    char name[24];
    bool is_prepared; /* In this session, or on its way to being so. */
    bool is_asked;    /* It is a query, whose result may not have come yet. */
    PGresult *result; /* Of a query, until its rows end. */
    int row;
};

/* Something sent, whose result has not been read. */
struct ow_pg_pending {
    struct ow_pg_statement *statement; /* NULL for a command. */
    enum ow_statement_kind kind;
    bool is_preparation;
};

struct ow_postgres {
    struct ow_store store;
    char *url;
    PGconn *connection; /* NULL while there is none. */
    int silence_ms;     /* How long the server may say nothing; -1 for ever. */
    int64_t connected_again_at;
    int64_t refused_at;      /* When connecting last failed, */
    struct ow_error refusal; /* and why. */

    struct ow_pg_pending pending[OW_PG_PIPELINE_MAX];
    size_t pending_count;
    size_t pending_bytes;
    size_t statement_count;
    int64_t changes;

    /* Of this transaction. */
    enum ow_access access;
    int64_t writes_before;
    bool is_committing;
    bool was_locked_out;
    struct ow_serials living; /* Workers; empty until they are needed. */
    struct ow_serials drawn;  /* Serials that no operation has yet, the lowest last. */

    int64_t evicted_at; /* When stalled writers were last looked for. */

    int64_t last_receipt; /* The number of this worker's last commit, made or not, */
    int64_t sure_receipt; /* and of the last that is known to be made. */
};

static inline struct ow_postgres *ow_postgres_of(struct ow_store *store)
{
    return (struct ow_postgres *)store;
}

/* pipeline.c. What is sent waits in a pipeline, and a round trip reads all the results at once. A
 * failure spoils the transaction, and one of the connection also ends the session. */

/* Notes what libpq was just asked to send. `is_sent` is its answer. */
void ow_pg_expect(struct ow_postgres *pg, int is_sent, struct ow_pg_pending pending);

/* Sends one statement, even if the transaction is spoiled. */
void ow_pg_command(struct ow_postgres *pg, const char *sql);

/* Sends statements that are separated by semicolons, and have none inside. */
void ow_pg_script(struct ow_postgres *pg, const char *sql);

void ow_pg_round_trip(struct ow_postgres *pg);
void ow_pg_disconnect(struct ow_postgres *pg);

/* Spoils the transaction. `cause` is libpq's or the server's own words. */
void ow_pg_spoil(struct ow_postgres *pg, const char *trouble, const char *cause,
                 const char *advice);

/* batch.c */

struct ow_pg_batch *ow_pg_batch_new(const char *table, size_t count);
void ow_pg_batch_free(struct ow_pg_batch *batch); /* Accepts NULL. */
void ow_pg_batch_add(struct ow_postgres *pg, struct ow_pg_statement *statement,
                     const struct ow_pg_parameters *row);

/* Sends the rows for `table`; with NULL, all of them. */
void ow_pg_send_batches(struct ow_postgres *pg, const char *table);

/* statements.c */

/* Does nothing if the transaction is spoiled. */
void ow_pg_execute(struct ow_postgres *pg, struct ow_pg_statement *statement, const char *sql,
                   enum ow_statement_kind kind, const struct ow_pg_parameters *parameters);
void ow_pg_start(struct ow_rows *rows, enum ow_statement_kind kind, const struct ow_value *values,
                 size_t count);
bool ow_pg_next(struct ow_rows *rows);
int64_t ow_pg_number(struct ow_rows *rows, int column);
const char *ow_pg_text(struct ow_rows *rows, int column);
void ow_pg_add_bytes(struct ow_rows *rows, int column, struct ow_text *out);
void ow_pg_reset(struct ow_rows *rows);

/* group.c */

struct ow_pg_questions {
    struct ow_rows *refused; /* Each may be NULL. */
    struct ow_rows *new_ids;
    struct ow_rows *heads;
};

/* `group` may be NULL. The second returns whether any of it is blocked. */
struct ow_pg_questions ow_pg_ask_for(struct ow_postgres *pg, const struct ow_group *group);
bool ow_pg_read_answers(struct ow_postgres *pg, struct ow_pg_questions questions,
                        struct ow_group *group);
int64_t ow_pg_next_serial(struct ow_store *store);

/* transaction.c */
void ow_pg_begin(struct ow_store *store, enum ow_access access, struct ow_group *group);
void ow_pg_end(struct ow_store *store);
bool ow_pg_worker_lives(struct ow_store *store, int64_t worker);

/* session.c: starts a session, and with it this worker's sign of life. */
void ow_pg_connect(struct ow_postgres *pg);

/* schema.c: makes or migrates the ledger, if that is needed. */
void ow_pg_make_current(struct ow_postgres *pg, bool may_make);
