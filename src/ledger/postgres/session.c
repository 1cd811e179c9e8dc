/* Opening and closing a ledger in PostgreSQL, and connecting again. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "ledger/postgres/session.h"

enum {
    SERVER_VERSION_MIN = 140000,
    RECONNECT_PAUSE_MS = 100,
    CLOSE_PATIENCE_MS = 1000,
    WORKER_DIGITS = 13, /* So that an id is exact in any reader of JSON. */
};

static const char settings[] =
    "SET search_path = onceward; SET client_min_messages = warning;"
    /* A lost commit means a second send. Only one setting is stronger than `on`. */
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') <> 'remote_apply';"
    "SET statement_timeout = 0; SET idle_session_timeout = 0;"
    /* A process that is stopped must not keep the write lock, */
    "SET idle_in_transaction_session_timeout = '5s';"
    /* nor a machine that has vanished its sign of life. */
    "SET tcp_keepalives_idle = 3; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 4;"
    "SET tcp_user_timeout = '7s';"
    /* Each statement is planned once, perhaps while its table is empty, and has an index. */
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"
    "SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
    "SET enable_material = off; SET jit = off; SET max_parallel_workers_per_gather = 0";

/* If its wait for the standby is cancelled, a COMMIT succeeds with no more than a warning. */
static void take_notice(void *context, const PGresult *notice)
{
    struct ow_postgres *pg = context;
    if (pg->is_committing &&
        ow_same(PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED), "WARNING"))
        ow_pg_spoil(
            pg, "did not confirm a commit", PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY),
            "a failover could lose it, so nothing is sent on it. Check the standby, and ask again");
}

static void check_server(struct ow_postgres *pg)
{
    const char *encoding = PQparameterStatus(pg->connection, "server_encoding");
    if (PQserverVersion(pg->connection) < SERVER_VERSION_MIN)
        ow_fail(&pg->store.failure, OW_INVALID, "the ledger %s needs PostgreSQL 14 or later",
                pg->store.name);
    else if (!ow_same(encoding, "UTF8") && !ow_same(encoding, "SQL_ASCII"))
        ow_fail(&pg->store.failure, OW_INVALID,
                "the database of the ledger %s has the encoding %s; make one with UTF8",
                pg->store.name, encoding);
}

static void start_session(struct ow_postgres *pg)
{
    /* What comes before the URL is a default, and what comes after it is not. */
    const char *const keys[] = {"connect_timeout",           "target_session_attrs",
                                "fallback_application_name", "dbname",
                                "client_encoding",           NULL};
    const char *const values[] = {"5", "read-write", "onceward", pg->url, "UTF8", NULL};
    pg->connection = ow_must(PQconnectdbParams(keys, values, true));
    if (PQstatus(pg->connection) != CONNECTION_OK || PQsetnonblocking(pg->connection, true) != 0 ||
        !PQenterPipelineMode(pg->connection)) {
        ow_pg_spoil(pg, "cannot be reached", PQerrorMessage(pg->connection),
                    "nothing is sent without it. Check the server and the URL, and ask again");
        return;
    }
    PQsetNoticeReceiver(pg->connection, take_notice, pg);
    check_server(pg);
    /* The lock is shared, since the server may not yet know that our last session is over. */
    char *script =
        ow_format("%s; SET lock_timeout = %d; SELECT pg_advisory_lock_shared(%" PRId64 ")",
                  settings, OW_LOCK_PATIENCE_MS, pg->store.worker);
    ow_pg_script(pg, script);
    ow_pg_round_trip(pg);
    free(script);
}

void ow_pg_connect(struct ow_postgres *pg)
{
    /* So that a queue of requests does not wait for one failure after another. */
    if (llabs(ow_now() - pg->refused_at) < RECONNECT_PAUSE_MS) {
        pg->store.failure = pg->refusal;
        return;
    }
    start_session(pg);
    if (ow_store_outcome(&pg->store, &pg->refusal) == OW_OK) {
        pg->connected_again_at = ow_now();
    } else {
        pg->refused_at = ow_now();
        ow_pg_disconnect(pg);
    }
}

/* Along with this worker's receipt go those that killed processes left long ago. */
static void drop_receipts(struct ow_postgres *pg)
{
    char *script =
        ow_format("SET synchronous_commit = off; DELETE FROM receipt WHERE worker = %" PRId64
                  " OR (at < now() - interval '7d' AND worker NOT IN (" OW_PG_LIVING_WORKERS "))",
                  pg->store.worker);
    ow_pg_script(pg, script);
    free(script);
}

static void close_session(struct ow_store *store)
{
    struct ow_postgres *pg = ow_postgres_of(store);
    pg->silence_ms = CLOSE_PATIENCE_MS;
    if (pg->last_receipt > 0)
        drop_receipts(pg);
    /* The server would do that too, but only some time after this process has gone on. */
    ow_pg_script(pg, "SELECT pg_advisory_unlock_all()");
    ow_pg_round_trip(pg);
    ow_pg_disconnect(pg);
    for (struct ow_rows *rows = store->statements; rows; rows = rows->next) {
        struct ow_pg_statement *statement = rows->statement;
        ow_pg_batch_free(statement ? statement->batch : NULL);
        free(statement);
    }
    free(pg->url);
}

static int64_t count_changes(struct ow_store *store)
{
    struct ow_postgres *pg = ow_postgres_of(store);
    ow_pg_send_batches(pg, NULL);
    ow_pg_round_trip(pg);
    return pg->changes;
}

static const struct ow_backend backend = {
    .close = close_session,
    .begin = ow_pg_begin,
    .end = ow_pg_end,
    .changes = count_changes,
    .next_serial = ow_pg_next_serial,
    .worker_lives = ow_pg_worker_lives,
    .is_remote = true,
    .start = ow_pg_start,
    .next = ow_pg_next,
    .number = ow_pg_number,
    .text = ow_pg_text,
    .add_bytes = ow_pg_add_bytes,
    .reset = ow_pg_reset,
};

static const char *option_in(const PQconninfoOption *options, const char *key)
{
    while (!ow_same(options->keyword, key))
        options++;
    return options->val ? options->val : "";
}

/* NULL if the URL is malformed. What libpq says of that quotes the password. */
static char *name_of(const char *url)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    if (!options)
        return NULL;
    const char *host = option_in(options, "host");
    const char *port = option_in(options, "port");
    const char *database = option_in(options, "dbname");
    char *name = ow_format("postgresql://%s%s%s/%s", host, *port ? ":" : "", port, database);
    PQconninfoFree(options);
    if (!strchr(name, '@')) /* Else part of a password was taken for the host or the database. */
        return name;
    free(name);
    return NULL;
}

struct ow_store *ow_postgres_open(const char *url, unsigned opening)
{
    struct ow_postgres *pg = ow_alloc(1, sizeof *pg);
    pg->store = (struct ow_store){
        .backend = &backend,
        .name = name_of(url),
        .worker = 1 + strtoll(ow_random_hex(WORKER_DIGITS).text, NULL, 16),
    };
    pg->url = ow_copy(url);
    pg->silence_ms = OW_PG_SILENCE_MS;
    if (!pg->store.name) {
        ow_fail(&pg->store.failure, OW_INVALID,
                "the ledger's URL is malformed, or has an unknown parameter. Write "
                "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? %% in the "
                "password as %%40 %%2F %%3F %%25");
        return &pg->store;
    }
    start_session(pg);
    ow_pg_make_current(pg, opening & OW_OPEN_OR_MAKE);
    return &pg->store;
}
