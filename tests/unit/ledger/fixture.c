#include "ledger/fixture.h"

#include <libpq-fe.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "ledger/sqlite/connection.h"

int fixture_setup(void **state)
{
    struct fixture *fixture = ow_alloc(1, sizeof *fixture);
    struct ow_error err;
    ASSERT_OK(ow_folder_make_temporary(&fixture->folder, &err));
    const char *url = getenv("ONCEWARD_TEST_POSTGRES");
    fixture->path = url ? ow_copy(url) : ow_format("%s/ledger.db", fixture->folder);
    if (url)
        outside_sql(url, "DROP SCHEMA IF EXISTS onceward CASCADE");
    fixture->loop = event_base_new();
    *state = fixture;
    return 0;
}

int fixture_teardown(void **state)
{
    struct fixture *fixture = *state;
    ow_folder_remove(fixture->folder);
    event_base_free(fixture->loop);
    free(fixture->path);
    free(fixture->folder);
    free(fixture);
    return 0;
}

void assert_mentions(const char *message, const char *words)
{
    if (!strstr(message, words))
        fail_msg("\"%s\" does not say \"%s\"", message, words);
}

char *spell_serials(struct ow_serials serials)
{
    struct ow_text text = {0};
    for (size_t i = 0; i < serials.count; i++)
        ow_text_printf(&text, "%s%d", i ? " " : "", (int)serials.values[i]);
    free(serials.values);
    return ow_text_take(&text);
}

void assert_serials(const char *name, struct ow_serials serials, const char *want)
{
    char *got = spell_serials(serials);
    if (!ow_same(got, want))
        fail_msg("%s: got \"%s\", want \"%s\"", name, got, want);
    free(got);
}

struct ow_ledger *open_ledger(const struct fixture *fixture)
{
    struct ow_error err;
    struct ow_ledger *ledger = NULL;
    ASSERT_OK(ow_ledger_open(fixture->loop, fixture->path, OW_OPEN_OR_MAKE, &ledger, &err));
    return ledger;
}

struct ow_store *open_and_begin(const struct fixture *fixture)
{
    struct ow_error err;
    struct ow_store *store = NULL;
    ASSERT_OK(ow_store_open(fixture->path, OW_OPEN_OR_MAKE, &store, &err));
    ASSERT_OK(ow_store_begin(store, OW_WRITES, &err));
    return store;
}

void commit_and_close(struct ow_store *store)
{
    struct ow_error err;
    ASSERT_OK(ow_store_end(store, &err));
    ow_store_close(store);
}

struct ow_operation *new_operation(const char *id, const char *subject, const char *version)
{
    struct ow_operation *operation =
        ow_operation_new(&(struct ow_identity){"local", id, "blog", "publish", subject, version});
    ow_operation_append(
        operation, &(struct ow_entry){.kind = OW_ENTRY_ACCEPTED, .at = 1, .plan = "p", .steps = 1});
    return operation;
}

enum ow_code insert_id(struct ow_store *store, void *context, struct ow_error *err)
{
    struct ow_operation *operation = new_operation(context, "", context);
    enum ow_code code = ow_store_insert(store, operation, json_null(), err);
    ow_operation_free(operation);
    return code;
}

bool ledger_has(const struct fixture *fixture, const char *id)
{
    struct ow_error err;
    struct ow_store *store = NULL;
    struct ow_operation *operation = NULL;
    ASSERT_OK(ow_store_open(fixture->path, OW_OPEN_OR_MAKE, &store, &err));
    ASSERT_OK(ow_store_begin(store, OW_READS, &err));
    ASSERT_OK(ow_store_find(store, "local", id, &operation, &err));
    commit_and_close(store);
    bool found = operation != NULL;
    ow_operation_free(operation);
    return found;
}

static int keep_first_value(void *context, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    *(int64_t *)context = strtoll(values[0], NULL, 10);
    return 0;
}

static int64_t outside_postgres(const char *url, const char *sql)
{
    PGconn *connection = PQconnectdb(url);
    PQclear(PQexec(connection, "SET search_path = onceward; SET client_min_messages = error"));
    PGresult *result = PQexec(connection, sql);
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        fail_msg("%s: %s", sql, PQerrorMessage(connection));
    int rows = PQntuples(result);
    int64_t value = rows > 0 ? strtoll(PQgetvalue(result, rows - 1, 0), NULL, 10) : 0;
    PQclear(result);
    PQfinish(connection);
    return value;
}

int64_t outside_sql(const char *path, const char *sql)
{
    if (strstr(path, "://"))
        return outside_postgres(path, sql);
    sqlite3 *database = NULL;
    int64_t value = 0;
    if (sqlite3_open(path, &database) != SQLITE_OK ||
        sqlite3_exec(database, sql, keep_first_value, &value, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(database));
    sqlite3_close(database);
    return value;
}

int steps_taken(struct ow_store *store)
{
    static int64_t rows_before;
    if (strstr(store->name, "://")) {
        int64_t before = rows_before;
        rows_before = ow_sql_number(store, "SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int8"
                                           " FROM pg_class WHERE"
                                           " relnamespace = 'onceward'::regnamespace");
        return (int)(rows_before - before);
    }
    int steps = 0;
    for (sqlite3_stmt *each = NULL;
         (each = sqlite3_next_stmt(ow_sqlite_of(store)->database, each));)
        steps += sqlite3_stmt_status(each, SQLITE_STMTSTATUS_VM_STEP, true);
    return steps;
}

pid_t start_child(int (*body)(const struct fixture *), const struct fixture *fixture)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* A failed assertion must end the child, not go on to the next test in it. */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        struct fixture own = *fixture;
        own.loop = event_base_new();
        _exit(body(&own));
    }
    return child;
}

int await_child(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}
