/* Transactions, among any number of machines.
 *
 * With each durable commit, a worker writes that commit's number to its row of `receipt`. So it can
 * learn whether a commit was made whose answer was lost, and it notices a database that has lost
 * one that it had confirmed. */
#include <time.h>

#include "base/clock.h"
#include "ledger/format.h"
#include "ledger/postgres/session.h"

enum {
    RECEIPT_TRIES = 20,
    RECEIPT_NAP_MS = 150,
    /* After an outage, the others have this long to come back before they count as gone. */
    RETURN_GRACE_MS = 3000,
};

/* The server drops a session that idles with the write lock, but not one that was stopped in the
 * middle of a message. */
static void evict_stalled_writers(struct ow_postgres *pg)
{
    pg->evicted_at = ow_now();
    ow_pg_command(pg, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                      " WHERE usename = current_user AND wait_event_type = 'Client' AND "
                      "state_change < now() - interval '5s'"
                      " AND pid IN (SELECT pid FROM " OW_PG_ADVISORY_LOCKS
                      " AND objsubid = 2 AND (classid, objid) = (" OW_PG_WRITE_LOCK "))");
}

/* Returns the number of this worker's last commit, as the database has it. The wait for the locks
 * comes before any read, and each read then sees all earlier commits. */
static int64_t try_to_begin(struct ow_postgres *pg, struct ow_group *group)
{
    static const char sql[] =
        "SELECT version, floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint,"
        " (SELECT number FROM receipt WHERE worker = ?1) FROM format";
    struct ow_store *store = &pg->store;
    struct ow_pg_questions questions = {0};
    int64_t receipt = 0;
    if (!pg->connection)
        ow_pg_connect(pg);
    int64_t asked_at = ow_now();
    ow_pg_command(pg, pg->access == OW_READS ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                                             : "BEGIN ISOLATION LEVEL READ COMMITTED");
    if (pg->access != OW_READS)
        questions = ow_pg_ask_for(pg, group);
    struct ow_rows *rows = ow_sql_query(store, sql, OW_VALUES(OW_NUMBER(store->worker)));
    if (ow_rows_next(rows)) {
        /* Deadlines and lifetimes are compared across machines, so all keep the database's time. */
        ow_clock_follow(asked_at, ow_rows_number(rows, 1));
        receipt = ow_rows_number(rows, 2);
        ow_format_check(store, ow_rows_number(rows, 0));
    }
    ow_pg_reset(rows);
    if (ow_pg_read_answers(pg, questions, group) && llabs(ow_now() - pg->evicted_at) > OW_SECOND_MS)
        evict_stalled_writers(pg);
    if (receipt < pg->sure_receipt)
        ow_pg_spoil(pg, "has lost commits that it had confirmed",
                    "as after a failover or a restore",
                    "a send may have no record now. Stop every onceward that uses it, and see "
                    "\"After lost commits\" in the manual");
    return receipt;
}

static void roll_back(struct ow_postgres *pg)
{
    ow_pg_round_trip(pg); /* After a failure, the server skips the rest of a round trip. */
    ow_pg_command(pg, "ROLLBACK");
    if (pg->was_locked_out)
        evict_stalled_writers(pg);
    ow_pg_round_trip(pg);
}

void ow_pg_begin(struct ow_store *store, enum ow_access access, struct ow_group *group)
{
    struct ow_postgres *pg = ow_postgres_of(store);
    bool had_connection = pg->connection != NULL;
    pg->access = access;
    pg->writes_before = store->writes;
    pg->was_locked_out = false;
    try_to_begin(pg, group);
    /* That connection may have ended long ago, and the database be back. */
    if (had_connection && !pg->connection) {
        store->failure.code = OW_OK;
        try_to_begin(pg, group);
    }
}

/* The server skips it after a write that failed. False if it is not known to be made. */
static bool commit(struct ow_postgres *pg)
{
    pg->is_committing = !ow_store_is_spoiled(&pg->store);
    if (pg->is_committing) {
        ow_pg_command(pg, "COMMIT");
        ow_pg_round_trip(pg);
    }
    pg->is_committing = false;
    if (ow_store_is_spoiled(&pg->store))
        roll_back(pg);
    return !ow_store_is_spoiled(&pg->store);
}

static bool commit_with_receipt(struct ow_postgres *pg)
{
    static const char sql[] = "INSERT INTO receipt (worker, number, at) VALUES (?1, ?2, now()) "
                              "ON CONFLICT (worker) DO UPDATE SET number = ?2, at = now()";
    struct ow_store *store = &pg->store;
    ow_sql_run(store, sql, OW_VALUES(OW_NUMBER(store->worker), OW_NUMBER(pg->last_receipt)),
               &store->failure);
    bool is_made = commit(pg);
    if (is_made)
        pg->sure_receipt = pg->last_receipt;
    return is_made;
}

/* The whole write lock is had only once the old session's transaction is over, one way or the
 * other. A receipt that is there is committed once more, and so is as durable as any other commit,
 * also on a standby that the first never reached. */
static bool finds_receipt(struct ow_postgres *pg)
{
    struct ow_store *store = &pg->store;
    for (int tries = 0; tries < RECEIPT_TRIES; tries++) {
        int64_t began_at = ow_now();
        store->failure.code = OW_OK;
        if (try_to_begin(pg, NULL) == pg->last_receipt && commit_with_receipt(pg))
            return true;
        roll_back(pg);
        if (pg->connection || ow_now() - began_at > OW_SECOND_MS)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = RECEIPT_NAP_MS * 1000000L}, NULL);
    }
    return false;
}

static void commit_durably(struct ow_postgres *pg)
{
    pg->last_receipt++;
    if (commit_with_receipt(pg) || pg->connection)
        return;
    struct ow_error cause = pg->store.failure;
    if (!finds_receipt(pg))
        pg->store.failure = cause;
}

void ow_pg_end(struct ow_store *store)
{
    struct ow_postgres *pg = ow_postgres_of(store);
    ow_pg_send_batches(pg, NULL);
    if (pg->access == OW_WRITES && store->writes > pg->writes_before &&
        !ow_store_is_spoiled(store)) {
        commit_durably(pg);
    } else {
        /* A cursor may come to rest on a stamp, which a crash must then not free for use again. */
        if (pg->access == OW_NOTES && store->stamp == 0)
            ow_pg_command(pg, "SET LOCAL synchronous_commit = off");
        commit(pg);
    }
    free(pg->living.values);
    free(pg->drawn.values);
    pg->living = pg->drawn = (struct ow_serials){0};
}

/* A worker shows its life before it writes, so one list serves for all that a transaction has
 * locked. */
bool ow_pg_worker_lives(struct ow_store *store, int64_t worker)
{
    struct ow_postgres *pg = ow_postgres_of(store);
    struct ow_serials *living = &pg->living;
    if (living->count == 0) {
        struct ow_rows *rows = ow_sql_query(store, OW_PG_LIVING_WORKERS, NULL, 0);
        while (ow_rows_next(rows))
            ow_serials_add(living, ow_rows_number(rows, 0));
        ow_pg_reset(rows);
    }
    for (size_t i = 0; i < living->count; i++)
        if (living->values[i] == worker)
            return true;
    return llabs(ow_now() - pg->connected_again_at) < RETURN_GRACE_MS;
}
