/* Talking to the server: many statements in one round trip, and never a wait without an end. */
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "ledger/postgres/session.h"

enum { PIPELINE_BYTES_MAX = 1 << 20, CAUSE_BYTES_MAX = 400 };

#define LOCKED_OUT "55P03"
#define COMES_BACK "nothing is sent until it is back; then ask again"

/* By the first characters of the SQLSTATE. */
static const struct {
    const char *state;
    const char *trouble;
    const char *advice;
} explanations[] = {
    {LOCKED_OUT, "is locked by another process", "try again"},
    {"40P01", "is locked by another process", "try again"},
    {"22012", "has a record that has changed meanwhile", "ask again"}, /* See statements.c. */
    {"25P03", "dropped this process, which had stalled", "ask again"},
    {"25006", "is read-only", "connect to the primary server"},
    {"42501", "denies this user", "let it create and own the schema onceward"},
    {"53100", "is full", "free some space on the database's disk"},
    {"57", "went away", COMES_BACK},
    {"XX", "is damaged", "restore it from a backup"},
    {"", "cannot be used", "if it was edited, restore it from a backup"},
};

void ow_pg_spoil(struct ow_postgres *pg, const char *trouble, const char *cause, const char *advice)
{
    if (ow_store_is_spoiled(&pg->store))
        return;
    char *line = ow_excerpt(cause, strcspn(cause, "\n"), CAUSE_BYTES_MAX);
    ow_fail(&pg->store.failure, OW_UNAVAILABLE, "the ledger %s %s (%s); %s", pg->store.name,
            trouble, line, advice);
    free(line);
}

void ow_pg_disconnect(struct ow_postgres *pg)
{
    PQfinish(pg->connection);
    pg->connection = NULL;
    pg->pending_count = pg->pending_bytes = 0;
    for (struct ow_rows *rows = pg->store.statements; rows; rows = rows->next) {
        struct ow_pg_statement *statement = rows->statement;
        if (statement)
            statement->is_prepared = false;
    }
}

static void lose_connection(struct ow_postgres *pg, const char *cause)
{
    ow_pg_spoil(pg, "went away", cause, COMES_BACK);
    ow_pg_disconnect(pg);
}

static void exchange_bytes(struct ow_postgres *pg)
{
    int unsent = PQflush(pg->connection);
    struct pollfd socket = {.fd = PQsocket(pg->connection),
                            .events = unsent > 0 ? POLLIN | POLLOUT : POLLIN};
    /* A flush that has to wait reads too, and may have read all that there is. */
    if (unsent >= 0 && !PQisBusy(pg->connection))
        return;
    int ready = unsent < 0 ? -1 : poll(&socket, 1, pg->silence_ms);
    if (ready == 0) {
        char *cause = ow_format("no answer in %s", ow_duration_format(pg->silence_ms).text);
        lose_connection(pg, cause);
        free(cause);
    } else if (unsent < 0 || !PQconsumeInput(pg->connection)) {
        lose_connection(pg, PQerrorMessage(pg->connection));
    }
}

/* NULL after each statement's results, and when the connection is lost. */
static PGresult *next_result(struct ow_postgres *pg)
{
    while (pg->connection && PQisBusy(pg->connection))
        exchange_bytes(pg);
    if (pg->connection && PQstatus(pg->connection) != CONNECTION_OK)
        lose_connection(pg, PQerrorMessage(pg->connection));
    return pg->connection ? PQgetResult(pg->connection) : NULL;
}

static bool has_succeeded(struct ow_postgres *pg, const PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return true;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    size_t i = 0;
    while (!ow_starts_with(state ? state : "", explanations[i].state))
        i++;
    pg->was_locked_out = pg->was_locked_out || ow_same(state, LOCKED_OUT);
    ow_pg_spoil(pg, explanations[i].trouble, cause ? cause : PQresultErrorMessage(result),
                explanations[i].advice);
    return false;
}

static void read_result(struct ow_postgres *pg, struct ow_pg_pending pending)
{
    PGresult *result = next_result(pg);
    bool succeeded = has_succeeded(pg, result);
    if (pending.is_preparation) {
        pending.statement->is_prepared = succeeded;
    } else if (succeeded && pending.statement && pending.kind == OW_SQL_QUERY) {
        pending.statement->result = result;
        result = NULL;
    } else if (succeeded && pending.statement) {
        pg->changes += strtoll(PQcmdTuples(result), NULL, 10);
    }
    PQclear(result);
    PQclear(next_result(pg));
}

void ow_pg_round_trip(struct ow_postgres *pg)
{
    if (pg->pending_count == 0)
        return;
    if (!PQpipelineSync(pg->connection))
        lose_connection(pg, PQerrorMessage(pg->connection));
    for (size_t i = 0; i < pg->pending_count; i++)
        read_result(pg, pg->pending[i]);
    pg->pending_count = pg->pending_bytes = 0;
    PQclear(next_result(pg)); /* That of the sync. */
}

void ow_pg_expect(struct ow_postgres *pg, int is_sent, struct ow_pg_pending pending)
{
    if (!is_sent) {
        lose_connection(pg, PQerrorMessage(pg->connection));
        return;
    }
    pg->pending[pg->pending_count++] = pending;
    if (pg->pending_count == OW_PG_PIPELINE_MAX || pg->pending_bytes >= PIPELINE_BYTES_MAX)
        ow_pg_round_trip(pg);
}

void ow_pg_command(struct ow_postgres *pg, const char *sql)
{
    if (pg->connection)
        ow_pg_expect(pg, PQsendQueryParams(pg->connection, sql, 0, NULL, NULL, NULL, NULL, 0),
                     (struct ow_pg_pending){0});
}

void ow_pg_script(struct ow_postgres *pg, const char *sql)
{
    char *script = ow_copy(sql);
    char *rest = NULL;
    for (char *each = strtok_r(script, ";", &rest); each && !ow_store_is_spoiled(&pg->store);
         each = strtok_r(NULL, ";", &rest))
        ow_pg_command(pg, each);
    free(script);
}
