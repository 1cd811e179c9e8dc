/* A ledger in a file is a SQLite database in WAL mode. Its `application_id` spells "once", and its
 * `user_version` is the format's. Beside it is LEDGER.lock (see lock.h), which holds no data.
 * Once the ledger has been moved, its `application_id` spells "gone". */
#include <assert.h>
#include <inttypes.h>

#include "ledger/columns.h"
#include "ledger/format.h"
#include "ledger/sqlite/connection.h"
#include "ledger/sqlite/upkeep.h"

enum { APPLICATION_ID = 0x6f6e6365, RETIRED_ID = 0x676f6e65 };

static const char first_format[] =
    "CREATE TABLE operation (serial INTEGER PRIMARY KEY, state INT NOT NULL,"
    " marks INTEGER NOT NULL, entries INTEGER NOT NULL CHECK (entries <= 1 << 24),"
    " closed_at INTEGER NOT NULL, driver INTEGER NOT NULL, lease_end_at INTEGER NOT NULL,"
    " likeness INTEGER NOT NULL, caller TEXT NOT NULL, id TEXT NOT NULL, destination TEXT NOT NULL,"
    " intent TEXT NOT NULL, subject TEXT NOT NULL, version TEXT NOT NULL);"
    "CREATE UNIQUE INDEX operation_id ON operation (id, caller);"
    "CREATE INDEX open_operation ON operation (likeness) WHERE " OW_IS_OPEN ";"
    "CREATE INDEX closed_operation ON operation (likeness, closed_at)"
    " WHERE " OW_IS_CLOSED " AND " OW_HAS_LIKENESS ";"
    "CREATE INDEX outcome ON operation (destination, intent, state, serial)"
    " WHERE " OW_IS_CLOSED ";"
    "CREATE INDEX caller_outcome ON operation (caller, destination, intent, state, serial)"
    " WHERE " OW_IS_CLOSED " AND " OW_HAS_CALLER ";"
    "CREATE INDEX unheard_call ON operation (destination, intent) WHERE " OW_IS_UNHEARD ";"
    "CREATE INDEX needy_operation ON operation (serial) WHERE " OW_NEEDS_OPERATOR ";"
    "CREATE INDEX operation_subject ON operation (subject)"
    " WHERE " OW_HAS_SUBJECT ";"
    "CREATE INDEX unsettled_subject ON operation (subject)"
    " WHERE " OW_IS_UNSETTLED " AND " OW_HAS_SUBJECT ";"

    "CREATE TABLE evidence (place INTEGER PRIMARY KEY, entry TEXT NOT NULL);"
    "CREATE TABLE content (serial INTEGER PRIMARY KEY, body TEXT NOT NULL);"
    "CREATE TABLE answer (serial INTEGER PRIMARY KEY, attempt INTEGER NOT NULL,"
    " is_final INTEGER NOT NULL, body BLOB NOT NULL);"
    "CREATE TABLE denial (destination TEXT, intent TEXT, step TEXT, route TEXT, scope TEXT,"
    " PRIMARY KEY (destination, intent, step, route, scope)) WITHOUT ROWID;"
    "CREATE TABLE subject (destination TEXT NOT NULL, intent TEXT NOT NULL, name TEXT NOT NULL,"
    " memory TEXT NOT NULL, UNIQUE (destination, intent, name));"
    "CREATE TABLE destination (name TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;";

static const char second_format[] =
    "CREATE TABLE part (digest TEXT PRIMARY KEY, stored_at INTEGER NOT NULL, bytes BLOB NOT NULL);"
    "CREATE TABLE part_use (serial INTEGER, digest TEXT, PRIMARY KEY (serial, digest))"
    " WITHOUT ROWID;"
    "CREATE INDEX subject_version ON operation (version) WHERE " OW_HAS_SUBJECT ";"
    "CREATE INDEX running_operation ON operation (serial) WHERE " OW_IS_RUNNING ";"
    "CREATE INDEX awaited_call ON operation (likeness) WHERE " OW_IS_AWAITED ";"
    "CREATE INDEX abandoned_operation ON operation (likeness) WHERE " OW_IS_ABANDONED ";"
    "ALTER TABLE denial ADD COLUMN place INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX denial_scope ON denial (destination, intent, scope);"
    "DROP INDEX unheard_call;"
    "CREATE INDEX contested_operation ON operation (" OW_UNEXPLAINED ", serial)"
    " WHERE " OW_IS_CONTESTED ";"
    "CREATE INDEX unheard_call ON operation (" OW_AWAITING_WORKER ")"
    " WHERE " OW_IS_UNHEARD ";";

/* No row is rewritten, and the index starts empty. */
static const char third_format[] =
    "ALTER TABLE operation ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX changed_operation ON operation (changed) WHERE " OW_IS_STAMPED ";"
    "CREATE TABLE era (number INTEGER NOT NULL, unstamped INTEGER NOT NULL);"
    "INSERT INTO era SELECT random() & 0xffffffffff, coalesce(max(serial), 0) FROM operation;";

static const char fourth_format[] = ""; /* Only its serials may have gaps. */

static const char *const migrations[] = {first_format, second_format, third_format, fourth_format};
static_assert(OW_COUNT(migrations) == OW_FORMAT_VERSION, "each version has its migration");

/* Only the header is read, since a newer schema may be past this SQLite's understanding. */
int64_t ow_sqlite_version(struct ow_store *store)
{
    int64_t application = ow_sql_number(store, "PRAGMA application_id");
    int64_t version = ow_sql_number(store, "PRAGMA user_version");
    bool is_empty = !application && !version && !ow_sql_number(store, "PRAGMA schema_version");
    if (is_empty || ow_store_is_spoiled(store))
        return 0;
    if (application == RETIRED_ID && !ow_sqlite_of(store)->only_reads)
        ow_fail(&store->failure, OW_INVALID,
                "the ledger %s was moved elsewhere with `onceward move`; use it there",
                store->name);
    else if ((application != APPLICATION_ID && application != RETIRED_ID) || version < 1)
        ow_fail(&store->failure, OW_INVALID,
                "%s is another program's database, not a ledger; give the ledger another path",
                store->name);
    ow_format_check(store, version);
    return version;
}

void ow_sqlite_migrate(struct ow_store *store)
{
    int64_t version = ow_sqlite_version(store);
    for (; version < OW_FORMAT_VERSION && !ow_store_is_spoiled(store); version++) {
        char *script = ow_format("%s PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                                 migrations[version], APPLICATION_ID, version + 1);
        ow_sqlite_script(store, script);
        free(script);
    }
}

void ow_sqlite_retire(struct ow_store *store)
{
    char *script = ow_format("PRAGMA application_id = %d", RETIRED_ID);
    ow_sqlite_script(store, script);
    free(script);
}
