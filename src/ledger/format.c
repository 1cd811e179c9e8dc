/* The ledger's format, which every later release must be able to read. To change it, add a
 * migration; never edit one that was released. Each database keeps the version in its own way.
 *
 *   operation    One row for each id, never deleted, so that serials only rise. `entries` is the
 *                length of its evidence, which an append compares. `state` (enum ow_state), `marks`
 *                (enum ow_mark) and `closed_at` (0 while open) are derived from the evidence, for
 *                queries alone. `likeness` is the first 11 hex digits, as a number, of the SHA-256
 *                of destination, intent, subject and version, each followed by a NUL; or 0 for
 *                an operation that is only ever sought by its id.
 *   evidence     One entry as JSON (core/entry.h) in each row, never changed. `place` is
 *                serial * 2^24 + index, which keeps an operation's entries together with no index.
 *   content      What was asked for, as JSON; apart, so that queries never page through it.
 *   answer       What a relayed operation replays, in the bytes of its door, with the number of the
 *                attempt that it answered. With `is_final`, every repeat gets it.
 *   part         A file, or a part of a large one, under its digest. `stored_at` is when it was
 *                last given. It is kept while an operation that may still send it has a `part_use`.
 *   denial       The denials that stand.
 *   subject      What is remembered of each subject, as JSON.
 *   destination  The real place behind each name.
 *
 * Times are milliseconds since 1970. A complete operation of `local` with no subject is in three
 * indexes only: by id, by likeness and by outcome. */
#include "ledger/format.h"

#include <assert.h>
#include <inttypes.h>

#include "ledger/backend.h"
#include "ledger/columns.h"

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
    "CREATE INDEX outcome ON operation (destination, intent, state, " OW_RANK ")"
    " WHERE " OW_IS_CLOSED ";"
    "CREATE INDEX caller_outcome ON operation (caller, destination, intent, state, " OW_RANK ")"
    " WHERE " OW_IS_CLOSED " AND " OW_HAS_CALLER ";"
    "CREATE INDEX unheard_call ON operation (destination, intent) WHERE " OW_IS_UNHEARD ";"
    "CREATE INDEX needy_operation ON operation (" OW_RANK ") WHERE " OW_NEEDS_OPERATOR ";"
    "CREATE INDEX operation_subject ON operation (subject/*pg, (serial + 0)*/)"
    " WHERE " OW_HAS_SUBJECT ";"
    "CREATE INDEX unsettled_subject ON operation (" OW_UNSETTLED_SUBJECT ")"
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

static const char with_files[] =
    "CREATE TABLE part (digest TEXT PRIMARY KEY, stored_at INTEGER NOT NULL, bytes BLOB NOT NULL);"
    "CREATE TABLE part_use (serial INTEGER, digest TEXT, PRIMARY KEY (serial, digest)) WITHOUT "
    "ROWID;"
    "CREATE INDEX subject_version ON operation (version) WHERE " OW_HAS_SUBJECT ";";

static const char *const migrations[] = {first_format, with_files};

static_assert(OW_COUNT(migrations) == OW_FORMAT_VERSION, "each version has its migration");

const char *ow_format_migration(int64_t version)
{
    return migrations[version];
}

void ow_format_check(struct ow_store *store, int64_t version)
{
    if (version > OW_FORMAT_VERSION && !ow_store_is_spoiled(store))
        ow_fail(&store->failure, OW_INVALID,
                "the ledger %s has format %" PRId64 ", which is newer than this release's %d; "
                "upgrade onceward",
                store->name, version, OW_FORMAT_VERSION);
}
