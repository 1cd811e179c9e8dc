/* Making and migrating the schema. */
#include <assert.h>
#include <inttypes.h>

#include "ledger/columns.h"
#include "ledger/format.h"
#include "ledger/postgres/session.h"

#define OWN_TABLES "SELECT count(*) FROM pg_tables WHERE schemaname = 'onceward'"

static const char own_tables[] =
    "CREATE TABLE format (version bigint NOT NULL);"
    "INSERT INTO format VALUES (0);"
    "CREATE TABLE receipt (worker bigint PRIMARY KEY, number bigint NOT NULL,"
    " at timestamptz NOT NULL)";

#define NAME "text COLLATE \"C\"" /* Ordered by its bytes, as in SQLite. */

static const char first_format[] =
    "CREATE TABLE operation (serial bigint PRIMARY KEY, state int NOT NULL,"
    " marks bigint NOT NULL, entries bigint NOT NULL CHECK (entries <= 1 << 24),"
    " closed_at bigint NOT NULL, driver bigint NOT NULL, lease_end_at bigint NOT NULL,"
    " likeness bigint NOT NULL, caller " NAME " NOT NULL, id " NAME " NOT NULL, destination " NAME
    " NOT NULL,"
    " intent " NAME " NOT NULL, subject " NAME " NOT NULL, version " NAME " NOT NULL);"
    "CREATE UNIQUE INDEX operation_id ON operation (id, caller);"
    "CREATE INDEX open_operation ON operation (likeness) WHERE " OW_IS_OPEN ";"
    "CREATE INDEX closed_operation ON operation (likeness, closed_at)"
    " WHERE " OW_IS_CLOSED " AND " OW_HAS_LIKENESS ";"
    "CREATE INDEX outcome ON operation (destination, intent, state, (serial + 0))"
    " WHERE " OW_IS_CLOSED ";"
    "CREATE INDEX caller_outcome ON operation (caller, destination, intent, state, (serial + 0))"
    " WHERE " OW_IS_CLOSED " AND " OW_HAS_CALLER ";"
    "CREATE INDEX unheard_call ON operation (destination, intent) WHERE " OW_IS_UNHEARD ";"
    "CREATE INDEX needy_operation ON operation ((serial + 0)) WHERE " OW_NEEDS_OPERATOR ";"
    "CREATE INDEX operation_subject ON operation (subject, (serial + 0))"
    " WHERE " OW_HAS_SUBJECT ";"
    "CREATE INDEX unsettled_subject ON operation ((subject || ''))"
    " WHERE " OW_IS_UNSETTLED " AND " OW_HAS_SUBJECT ";"

    "CREATE TABLE evidence (place bigint PRIMARY KEY, entry " NAME " NOT NULL);"
    "CREATE TABLE content (serial bigint PRIMARY KEY, body " NAME " NOT NULL);"
    "CREATE TABLE answer (serial bigint PRIMARY KEY, attempt bigint NOT NULL,"
    " is_final bigint NOT NULL, body bytea NOT NULL);"
    "CREATE TABLE denial (destination " NAME ", intent " NAME ", step " NAME ", route " NAME
    ", scope " NAME ","
    " PRIMARY KEY (destination, intent, step, route, scope));"
    "CREATE TABLE subject (destination " NAME " NOT NULL, intent " NAME " NOT NULL, name " NAME
    " NOT NULL,"
    " memory " NAME " NOT NULL, UNIQUE (destination, intent, name));"
    "CREATE TABLE destination (name " NAME " PRIMARY KEY, target " NAME " NOT NULL);";

static const char second_format[] =
    "CREATE TABLE part (digest " NAME
    " PRIMARY KEY, stored_at bigint NOT NULL, bytes bytea NOT NULL);"
    "CREATE TABLE part_use (serial bigint, digest " NAME ", PRIMARY KEY (serial, digest));"
    "CREATE INDEX subject_version ON operation (version) WHERE " OW_HAS_SUBJECT ";"
    "CREATE INDEX running_operation ON operation ((serial + 0)) WHERE " OW_IS_RUNNING ";"
    "CREATE INDEX awaited_call ON operation (likeness) WHERE " OW_IS_AWAITED ";"
    "CREATE INDEX abandoned_operation ON operation (likeness) WHERE " OW_IS_ABANDONED ";"
    "ALTER TABLE denial ADD COLUMN place bigint NOT NULL DEFAULT 0;"
    "CREATE INDEX denial_scope ON denial (destination, intent, scope);"
    "DROP INDEX unheard_call;"
    "CREATE INDEX contested_operation ON operation (" OW_UNEXPLAINED ", (serial + 0))"
    " WHERE " OW_IS_CONTESTED ";"
    "CREATE INDEX unheard_call ON operation (" OW_AWAITING_WORKER ")"
    " WHERE " OW_IS_UNHEARD ";";

/* No row is rewritten, and the index starts empty. */
static const char third_format[] =
    "ALTER TABLE operation ADD COLUMN changed bigint NOT NULL DEFAULT 0;"
    "ALTER TABLE operation ALTER changed SET DEFAULT pg_current_xact_id()::text::bigint;"
    "CREATE INDEX changed_operation ON operation (changed, (serial + 0)) WHERE " OW_IS_STAMPED ";"
    "CREATE TABLE era (number bigint NOT NULL, unstamped bigint NOT NULL);"
    "INSERT INTO era SELECT floor(random() * 2 ^ 40), coalesce(max(serial), 0) FROM operation;";

/* Transactions that run side by side cannot count on from the highest serial. */
static const char fourth_format[] =
    "CREATE SEQUENCE IF NOT EXISTS operation_serial;" OW_PG_PASS_SERIALS ";";

static const char *const migrations[] = {first_format, second_format, third_format, fourth_format};
static_assert(OW_COUNT(migrations) == OW_FORMAT_VERSION, "each version has its migration");

/* 0 if there is no ledger yet. */
static int64_t read_version(struct ow_store *store)
{
    if (!ow_sql_number(store, OWN_TABLES))
        return 0;
    if (!ow_sql_number(store, OWN_TABLES " AND tablename = 'format'") &&
        !ow_store_is_spoiled(store))
        ow_fail(&store->failure, OW_INVALID,
                "the schema onceward in %s has tables, but is not a ledger; use another database",
                store->name);
    /* With the schema's name, so that a lack of rights is reported as that. */
    int64_t version = ow_sql_number(store, "SELECT version FROM onceward.format");
    ow_format_check(store, version);
    return version;
}

static void migrate(struct ow_postgres *pg)
{
    struct ow_store *store = &pg->store;
    int64_t version = read_version(store);
    /* IF NOT EXISTS would need the right to create one, even where it was made for us. */
    if (!ow_sql_number(store, "SELECT count(*) FROM pg_namespace WHERE nspname = 'onceward'"))
        ow_pg_script(pg, "CREATE SCHEMA onceward");
    if (version == 0)
        ow_pg_script(pg, own_tables);
    for (; version < OW_FORMAT_VERSION; version++) {
        char *script =
            ow_format("%s UPDATE format SET version = %" PRId64, migrations[version], version + 1);
        ow_pg_script(pg, script);
        free(script);
    }
    /* Each operation leaves a dead entry in the index of open ones, which is read every second. */
    ow_pg_script(pg, "ALTER TABLE operation SET (autovacuum_vacuum_scale_factor = 0.02)");
}

/* Under the lock, the first of several processes does it and the others find it done. */
void ow_pg_make_current(struct ow_postgres *pg, bool may_make)
{
    int64_t version = read_version(&pg->store);
    if (version == 0 && !may_make)
        ow_store_refuse_missing(&pg->store);
    if (version == OW_FORMAT_VERSION || ow_store_is_spoiled(&pg->store))
        return;
    int usual_ms = pg->silence_ms;
    pg->silence_ms = version > 0 ? -1 : usual_ms; /* An index of a long history takes its time. */
    ow_pg_script(pg, "BEGIN ISOLATION LEVEL READ COMMITTED;"
                     "SELECT pg_advisory_xact_lock(" OW_PG_WRITE_LOCK ")");
    migrate(pg);
    ow_pg_script(pg, "COMMIT");
    ow_pg_round_trip(pg);
    pg->silence_ms = usual_ms;
}
