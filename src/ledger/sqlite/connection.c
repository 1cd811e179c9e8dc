/* Opening and closing the database, and its transactions. Only SQLite ever opens its files: closing
 * any other descriptor to one would drop the locks that this whole process has on it. */
#include "ledger/sqlite/connection.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ledger/format.h"
#include "ledger/sqlite/upkeep.h"

enum { FILE_MODE = 0600, BRIEF_PATIENCE_MS = 1000 };

static const char settings[] =
    "PRAGMA synchronous = FULL;"        /* A commit lost in a power cut means a second send. */
    "PRAGMA temp_store = MEMORY;"       /* Only a VACUUM puts its data in another file. */
    "PRAGMA cache_size = -2048;"        /* In KiB. */
    "PRAGMA wal_autocheckpoint = 8000;" /* In pages. */
    "PRAGMA journal_size_limit = 33554432" /* A WAL that one large commit swelled shrinks again. */;

static bool worker_lives(struct ow_store *store, int64_t worker)
{
    const struct ow_lock *lock = ow_sqlite_of(store)->lock; /* A mere reader has none. */
    return !lock || ow_lock_worker_lives(lock, worker);
}

static int64_t count_changes(struct ow_store *store)
{
    return sqlite3_total_changes64(ow_sqlite_of(store)->database);
}

/* True if it may write: it has the lock, and the log that it would add to is durable. */
static bool take_lock(struct ow_sqlite *sqlite, int64_t patience_ms)
{
    sqlite->has_lock = ow_lock_take(sqlite->lock, patience_ms, &sqlite->store.failure) == OW_OK;
    int result = sqlite->has_lock && !sqlite->trusts_log ? ow_sqlite_mend_log(sqlite) : SQLITE_OK;
    if (result != SQLITE_OK)
        ow_sqlite_spoil_with(&sqlite->store, result, sqlite3_errstr(result));
    return sqlite->has_lock && sqlite->trusts_log;
}

static void release_lock(struct ow_sqlite *sqlite)
{
    if (sqlite->has_lock)
        ow_lock_release(sqlite->lock);
    sqlite->has_lock = false;
}

/* While this process ran, the file may have been deleted, or migrated by a newer release. */
static void check_still_ours(struct ow_store *store)
{
    int has_moved = 0;
    sqlite3_file_control(ow_sqlite_of(store)->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved && !ow_store_is_spoiled(store))
        ow_fail(&store->failure, OW_UNAVAILABLE,
                "the ledger %s was moved or deleted while in use; put it back, or restart onceward",
                store->name);
    ow_sqlite_version(store);
}

/* The log is only appended to, so the next commit that is synced makes these durable too. */
static void choose_durability(struct ow_sqlite *sqlite, bool skips_fsync)
{
    if (sqlite->skips_fsync == skips_fsync)
        return;
    ow_sqlite_script(&sqlite->store,
                     skips_fsync ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL");
    if (!ow_store_is_spoiled(&sqlite->store))
        sqlite->skips_fsync = skips_fsync;
}

static void refuse_read_only(struct ow_store *store)
{
    ow_fail(&store->failure, OW_UNAVAILABLE,
            "the ledger %s is read-only; allow writing to it and to its folder", store->name);
}

static void begin(struct ow_store *store, enum ow_access access, struct ow_group *group)
{
    (void)group;
    struct ow_sqlite *sqlite = ow_sqlite_of(store);
    sqlite->last_serial = 0;
    if (access == OW_READS) {
        ow_sql_number(store, "BEGIN");
    } else if (sqlite->only_reads) {
        refuse_read_only(store);
    } else if (take_lock(sqlite, OW_LOCK_PATIENCE_MS)) {
        choose_durability(sqlite, access == OW_NOTES);
        ow_sql_number(store, "BEGIN IMMEDIATE");
        check_still_ours(store);
    }
}

/* A transaction that writes is alone, so it need ask only once. */
static int64_t next_serial(struct ow_store *store)
{
    struct ow_sqlite *sqlite = ow_sqlite_of(store);
    if (sqlite->last_serial == 0)
        sqlite->last_serial = ow_store_last_serial(store);
    return ++sqlite->last_serial;
}

static void end(struct ow_store *store)
{
    struct ow_sqlite *sqlite = ow_sqlite_of(store);
    ow_sqlite_commit(sqlite);
    if (!sqlite3_get_autocommit(sqlite->database))
        sqlite3_exec(sqlite->database, "ROLLBACK", NULL, NULL, NULL);
    if (sqlite->has_lock && !sqlite->trusts_log) /* Before another process adds to it. */
        ow_sqlite_mend_log(sqlite);
    release_lock(sqlite);
}

static enum ow_code check_or_make_file(const char *path, struct ow_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return ow_fail(err, OW_INVALID,
                           "the ledger %s is a folder; name a file, such as onceward.db in it",
                           path);
        /* SQLite takes a file of one byte for an empty one, and would write over it. */
        if (!S_ISREG(status.st_mode) || status.st_size == 1)
            return ow_fail(err, OW_INVALID, "%s is not a ledger; give the ledger another path",
                           path);
        return OW_OK;
    }
    char *folder = ow_path_folder(path);
    enum ow_code code = ow_folder_make(folder, err);
    free(folder);
    /* Unlike open(), this takes no descriptor. SQLite gives its other files the same mode. */
    if (code == OW_OK && mknod(path, S_IFREG | FILE_MODE, 0) != 0 && errno != EEXIST)
        code = ow_fail(err, OW_UNAVAILABLE, "%s", strerror(errno));
    if (code != OW_OK)
        ow_fail(err, code, "cannot make the ledger %s: %s; choose a folder that you may write to",
                path, err->message);
    return code;
}

/* Counting takes a lock at each allocation. */
static void stop_counting_memory(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

/* To read a ledger that has no log beside it, SQLite would make one, which it may not be able to
 * and the ledger's owner could not write. With no log, nobody has the ledger open. */
static char *uri_to_read(const char *path)
{
    char *real = realpath(path, NULL);
    char *log = ow_format("%s-wal", real ? real : path);
    struct ow_text uri = {0};
    ow_text_add(&uri, "file:");
    ow_text_add_percent_encoded(&uri, path, strlen(path));
    ow_text_add(&uri, access(log, F_OK) == 0 ? "" : "?immutable=1");
    free(log);
    free(real);
    return ow_text_take(&uri);
}

static void connect_to_file(struct ow_sqlite *sqlite)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, stop_counting_memory);
    struct ow_store *store = &sqlite->store;
    /* With a folder before it, no name means anything special to SQLite, as ":memory:" does. */
    char *name = ow_path_from(".", store->name);
    char *uri = sqlite->only_reads ? uri_to_read(name) : NULL;
    int mode =
        uri ? SQLITE_OPEN_READONLY | SQLITE_OPEN_URI : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    int result =
        sqlite3_open_v2(uri ? uri : name, &sqlite->database, mode | SQLITE_OPEN_NOMUTEX, NULL);
    free(uri);
    free(name);
    ow_must(sqlite->database);
    if (result != SQLITE_OK) {
        ow_sqlite_spoil(store);
        return;
    }
    sqlite3_busy_timeout(sqlite->database, OW_LOCK_PATIENCE_MS);
    sqlite3_db_config(sqlite->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (!sqlite->only_reads && sqlite3_db_readonly(sqlite->database, "main"))
        refuse_read_only(store);
}

/* Under the lock, the first of several processes does it and the others find it done. */
static void make_current(struct ow_sqlite *sqlite, int64_t version)
{
    struct ow_store *store = &sqlite->store;
    /* An empty file that was there before, or one behind a link, has whatever mode it was given. */
    if (version == 0 && chmod(store->name, FILE_MODE) != 0) {
        ow_fail(&store->failure, OW_UNAVAILABLE,
                "cannot make the ledger %s private: %s; use a file of your own", store->name,
                strerror(errno));
        return;
    }
    take_lock(sqlite, OW_LOCK_PATIENCE_MS);
    /* A commit changes a row or two on each of nine pages, so small ones are quicker to sync. */
    ow_sqlite_script(store, "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
    ow_sqlite_migrate(store);
    end(store);
    sqlite->has_migrated = !ow_store_is_spoiled(store);
}

/* A backup that was copied into place has none. */
static bool has_log(struct ow_store *store)
{
    return ow_sql_number(store, "SELECT journal_mode = 'wal' FROM pragma_journal_mode");
}

static void open_file(struct ow_sqlite *sqlite, bool may_make)
{
    struct ow_store *store = &sqlite->store;
    struct stat status;
    /* Before SQLite sees it, which would delete the log of an empty file. */
    if (!may_make && (stat(store->name, &status) == 0 ? status.st_size == 0 : errno == ENOENT))
        ow_store_refuse_missing(store);
    if (ow_store_is_spoiled(store) || check_or_make_file(store->name, &store->failure) != OW_OK)
        return;
    connect_to_file(sqlite);
    begin(store, OW_READS, NULL);
    int64_t version = ow_sqlite_version(store);
    end(store);
    if (version == 0 && !may_make)
        ow_store_refuse_missing(store);
    ow_sqlite_script(store, settings);

    /* SQLite's name for the file is absolute and free of links, so every process finds one lock. */
    if (ow_store_is_spoiled(store) || ow_lock_open(sqlite3_db_filename(sqlite->database, "main"),
                                                   &sqlite->lock, &store->failure) != OW_OK)
        return;
    store->worker = ow_lock_worker(sqlite->lock);
    if (!ow_sqlite_take_log_on_trust(sqlite)) {
        take_lock(sqlite, BRIEF_PATIENCE_MS);
        release_lock(sqlite);
        store->failure.code = OW_OK; /* It can still be read, and each write tries again. */
    }
    if (version != OW_FORMAT_VERSION || !has_log(store))
        make_current(sqlite, version);
}

static void close_file(struct ow_store *store)
{
    struct ow_sqlite *sqlite = ow_sqlite_of(store);
    /* The last connection to close folds the WAL into the file, which needs the lock and an fsync.
     * One that only read leaves that to the next writer. */
    bool has_written = sqlite->has_migrated || (sqlite->lock && count_changes(store) > 0);
    if (has_written && take_lock(sqlite, BRIEF_PATIENCE_MS))
        sqlite3_db_config(sqlite->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    for (struct ow_rows *rows = store->statements; rows; rows = rows->next)
        sqlite3_finalize(rows->statement);
    if (sqlite->lock)
        ow_lock_vouch(sqlite->lock, false);
    sqlite3_close(sqlite->database);
    release_lock(sqlite);
    ow_lock_close(sqlite->lock);
    ow_text_free(&sqlite->gathered);
}

static const struct ow_backend backend = {
    .close = close_file,
    .begin = begin,
    .end = end,
    .changes = count_changes,
    .next_serial = next_serial,
    .worker_lives = worker_lives,
    .examine = ow_sqlite_examine,
    .shrink = ow_sqlite_shrink,
    .start = ow_sqlite_start,
    .next = ow_sqlite_next,
    .number = ow_sqlite_number,
    .text = ow_sqlite_text,
    .add_bytes = ow_sqlite_add_bytes,
    .reset = ow_sqlite_reset,
};

static bool is_read_only(const char *path)
{
    char *folder = ow_path_folder(path);
    bool is_writable = access(path, W_OK) == 0 && access(folder, W_OK) == 0;
    free(folder);
    return !is_writable && access(path, R_OK) == 0;
}

struct ow_store *ow_sqlite_open(const char *path, unsigned opening)
{
    if ((opening & OW_OPEN_TO_READ) && is_read_only(path))
        return ow_sqlite_open_to_read(path);
    struct ow_sqlite *sqlite = ow_alloc(1, sizeof *sqlite);
    sqlite->store = (struct ow_store){.backend = &backend, .name = ow_copy(path)};
    open_file(sqlite, opening & OW_OPEN_OR_MAKE);
    return &sqlite->store;
}

struct ow_store *ow_sqlite_open_to_read(const char *path)
{
    struct ow_sqlite *sqlite = ow_alloc(1, sizeof *sqlite);
    struct ow_store *store = &sqlite->store;
    *store = (struct ow_store){.backend = &backend, .name = ow_copy(path)};
    sqlite->only_reads = true;
    struct stat status;
    if (stat(path, &status) != 0)
        ow_fail(&store->failure, OW_INVALID, "cannot read %s: %s", path, strerror(errno));
    else if (S_ISREG(status.st_mode))
        connect_to_file(sqlite);
    int64_t version = sqlite->database ? ow_sqlite_version(store) : 0;
    if (version == 0 && !ow_store_is_spoiled(store))
        ow_fail(&store->failure, OW_INVALID, "%s is not a ledger, or a backup of one", path);
    store->old_format = version < OW_FORMAT_VERSION ? version : 0;
    return store;
}
