/* SQLite adds each page to its log with two system calls. During a commit that will be synced, they
 * are gathered into one. Nothing of that commit is visible to anyone before its sync. */
#include "ledger/sqlite/connection.h"

enum { GATHERED_BYTES_MAX = 120 << 10 }; /* SQLite's own writer takes less than 128 KiB at once. */

struct gathering {
    sqlite3_io_methods methods; /* First, so that the file's methods lead here. */
    const sqlite3_io_methods *real;
    struct ow_text *bytes;
    sqlite3_int64 offset;
};

static struct gathering *gathering_of(const sqlite3_file *log)
{
    return (struct gathering *)log->pMethods;
}

/* Writes what is gathered, and gives the file its own methods back. */
static int stop(sqlite3_file *log)
{
    const struct gathering *it = gathering_of(log);
    log->pMethods = it->real;
    return it->bytes->length == 0
               ? SQLITE_OK
               : it->real->xWrite(log, it->bytes->bytes, (int)it->bytes->length, it->offset);
}

static int gather(sqlite3_file *log, const void *bytes, int length, sqlite3_int64 offset)
{
    struct gathering *it = gathering_of(log);
    if (offset != it->offset + (sqlite3_int64)it->bytes->length ||
        it->bytes->length + (size_t)length > GATHERED_BYTES_MAX) {
        int result = stop(log);
        if (result != SQLITE_OK)
            return result;
        log->pMethods = &it->methods;
        it->bytes->length = 0;
        it->offset = offset;
    }
    ow_text_add_bytes(it->bytes, bytes, (size_t)length);
    return SQLITE_OK;
}

static int stop_and_sync(sqlite3_file *log, int flags)
{
    int result = stop(log);
    return result == SQLITE_OK ? log->pMethods->xSync(log, flags) : result;
}

static int stop_and_read(sqlite3_file *log, void *bytes, int length, sqlite3_int64 offset)
{
    int result = stop(log);
    return result == SQLITE_OK ? log->pMethods->xRead(log, bytes, length, offset) : result;
}

void ow_sqlite_commit(struct ow_sqlite *sqlite)
{
    sqlite3_file *log = sqlite->has_lock && !sqlite->skips_fsync ? ow_sqlite_log(sqlite) : NULL;
    struct gathering gathering = {.bytes = &sqlite->gathered};
    if (log) {
        gathering.real = log->pMethods;
        gathering.methods = *log->pMethods;
        gathering.methods.xWrite = gather;
        gathering.methods.xSync = stop_and_sync;
        gathering.methods.xRead = stop_and_read;
        log->pMethods = &gathering.methods;
    }
    sqlite->gathered.length = 0;
    ow_sql_number(&sqlite->store, "COMMIT");
    if (log && log->pMethods == &gathering.methods) /* It wrote nothing, or it failed. */
        log->pMethods = gathering.real;
}
