/* What the files of this folder share. */
#pragma once

#include <sqlite3.h>

#include "ledger/backend.h"
#include "ledger/sqlite/lock.h"

struct ow_sqlite {
    struct ow_store store; /* Its name is the file's path. */
    sqlite3 *database;
    struct ow_lock *lock;
    bool only_reads; /* Then `lock` is NULL. */
    bool has_lock;
    bool has_migrated;
    bool trusts_log;
    bool skips_fsync;
    int64_t last_serial;     /* 0 until this transaction has needed it. */
    struct ow_text gathered; /* See gather.c. */
};

static inline struct ow_sqlite *ow_sqlite_of(struct ow_store *store)
{
    return (struct ow_sqlite *)store;
}

/* statements.c */

/* Spoils the transaction with the connection's last error, put into words for a person. */
void ow_sqlite_spoil(struct ow_store *store);
void ow_sqlite_spoil_with(struct ow_store *store, int result, const char *cause);

/* Runs statements that are needed only once. A failure spoils the transaction. */
void ow_sqlite_script(struct ow_store *store, const char *sql);

void ow_sqlite_start(struct ow_rows *rows, enum ow_statement_kind kind,
                     const struct ow_value *values, size_t count);
bool ow_sqlite_next(struct ow_rows *rows);
int64_t ow_sqlite_number(struct ow_rows *rows, int column);
const char *ow_sqlite_text(struct ow_rows *rows, int column);
void ow_sqlite_add_bytes(struct ow_rows *rows, int column, struct ow_text *out);
void ow_sqlite_reset(struct ow_rows *rows);

/* gather.c: commits, unless the transaction is spoiled. */
void ow_sqlite_commit(struct ow_sqlite *sqlite);

/* log.c */

sqlite3_file *ow_sqlite_log(struct ow_sqlite *sqlite); /* NULL if none is open. */

/* Once, on opening. False if the log may hold commits that are not durable. */
bool ow_sqlite_take_log_on_trust(struct ow_sqlite *sqlite);

/* With the lock, makes all of the log durable. Returns SQLite's code. */
int ow_sqlite_mend_log(struct ow_sqlite *sqlite);

/* schema.c */

/* Inside a transaction, reads the format's version: 0 for an empty file. A file that this release
 * must not touch spoils the transaction. */
int64_t ow_sqlite_version(struct ow_store *store);

/* Inside a transaction that writes, brings the file to the current format. */
void ow_sqlite_migrate(struct ow_store *store);
