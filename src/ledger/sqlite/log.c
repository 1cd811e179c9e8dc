/* SQLite believes that every commit which it reads in its log (LEDGER-wal) is on the disk. That is
 * false after a writer has died before its sync. It is also false after a sync has failed: Linux
 * keeps those pages in its cache but never writes them, and after a power cut that hole loses all
 * later commits too, synced or not. Either way the cure is to write the log over itself. */
#include "base/clock.h"
#include "ledger/sqlite/connection.h"

enum { CHUNK_BYTES = 64 * 1024 };

sqlite3_file *ow_sqlite_log(struct ow_sqlite *sqlite)
{
    sqlite3_file *log = NULL;
    sqlite3_file_control(sqlite->database, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    return log && log->pMethods ? log : NULL;
}

static sqlite3_file *log_of(struct ow_sqlite *sqlite, sqlite3_int64 *size, int *result)
{
    sqlite3_file *log = ow_sqlite_log(sqlite);
    *size = 0;
    *result = log ? log->pMethods->xFileSize(log, size) : SQLITE_OK;
    return log;
}

static int rewrite(struct ow_sqlite *sqlite)
{
    sqlite3_int64 size = 0;
    int result = SQLITE_OK;
    sqlite3_file *log = log_of(sqlite, &size, &result);
    char *chunk = ow_alloc(CHUNK_BYTES, 1);
    for (sqlite3_int64 at = 0; result == SQLITE_OK && at < size; at += CHUNK_BYTES) {
        int length = (int)ow_earlier(size - at, CHUNK_BYTES);
        result = log->pMethods->xRead(log, chunk, length, at);
        if (result == SQLITE_OK)
            result = log->pMethods->xWrite(log, chunk, length, at);
    }
    free(chunk);
    return result == SQLITE_OK && size > 0 ? log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) : result;
}

static void trust(struct ow_sqlite *sqlite, bool is_trusted)
{
    sqlite->trusts_log = is_trusted;
    ow_lock_vouch(sqlite->lock, is_trusted);
}

bool ow_sqlite_take_log_on_trust(struct ow_sqlite *sqlite)
{
    sqlite3_int64 size = 0;
    int result = SQLITE_OK;
    log_of(sqlite, &size, &result);
    trust(sqlite, (result == SQLITE_OK && size == 0) || ow_lock_others_vouch(sqlite->lock));
    return sqlite->trusts_log;
}

int ow_sqlite_mend_log(struct ow_sqlite *sqlite)
{
    int result = rewrite(sqlite);
    trust(sqlite, result == SQLITE_OK);
    return result;
}
