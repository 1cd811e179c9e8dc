/* What is the same for every kind of database. */
#include <string.h>

#include "ledger/backend.h"

enum ow_code ow_store_open(const char *location, unsigned opening, struct ow_store **out,
                           struct ow_error *err)
{
    *out = NULL;
    bool is_url = ow_is_url(location);
    if (is_url && !ow_starts_with(location, "postgresql://") &&
        !ow_starts_with(location, "postgres://")) /* Not quoted back: it may hold a password. */
        return ow_fail(err, OW_INVALID,
                       "a ledger is the path of a file, or a URL that begins with postgresql://");
    if (!*location)
        return ow_fail(err, OW_INVALID, "the ledger's path is empty; name a file");
    struct ow_store *store =
        is_url ? ow_postgres_open(location, opening) : ow_sqlite_open(location, opening);
    if (ow_store_outcome(store, err) != OW_OK) {
        ow_store_close(store);
        return err->code;
    }
    *out = store;
    return OW_OK;
}

void ow_store_refuse_missing(struct ow_store *store)
{
    if (!ow_store_is_spoiled(store))
        ow_fail(&store->failure, OW_NOT_FOUND, "the ledger %s is missing or empty", store->name);
}

void ow_store_close(struct ow_store *store)
{
    if (!store)
        return;
    store->backend->close(store);
    while (store->statements) {
        struct ow_rows *rows = store->statements;
        store->statements = rows->next;
        free(rows);
    }
    for (size_t i = 0; i < OW_SPARES; i++)
        ow_operation_free(store->spares[i]);
    free(store->name);
    free(store);
}

bool ow_store_wants_hints(const struct ow_store *store)
{
    return store->backend->is_remote;
}

enum ow_code ow_store_begin_for(struct ow_store *store, enum ow_access access,
                                struct ow_group *group, struct ow_error *err)
{
    store->backend->begin(store, access, group);
    return ow_store_is_spoiled(store) ? ow_store_end(store, err) : OW_OK;
}

enum ow_code ow_store_begin(struct ow_store *store, enum ow_access access, struct ow_error *err)
{
    return ow_store_begin_for(store, access, NULL, err);
}

enum ow_code ow_store_end(struct ow_store *store, struct ow_error *err)
{
    store->backend->end(store);
    store->stamp = 0;
    store->has_company = false;
    ow_prefetch_clear(store);
    if (!ow_store_is_spoiled(store))
        return OW_OK;
    /* What would be a wrong setting at the start is, by now, an outage. */
    *err = store->failure;
    store->failure.code = OW_OK;
    return err->code = OW_UNAVAILABLE;
}

void ow_store_spoil(struct ow_store *store, const struct ow_error *cause)
{
    if (!ow_store_is_spoiled(store))
        ow_fail(&store->failure, OW_UNAVAILABLE, "%s", cause->message);
}

bool ow_store_is_spoiled(const struct ow_store *store)
{
    return store->failure.code != OW_OK;
}

enum ow_code ow_store_outcome(const struct ow_store *store, struct ow_error *err)
{
    if (ow_store_is_spoiled(store))
        *err = store->failure;
    return store->failure.code;
}

int64_t ow_store_writes(const struct ow_store *store)
{
    return store->writes;
}

int64_t ow_store_changes(struct ow_store *store)
{
    return store->backend->changes(store);
}

int64_t ow_store_worker(const struct ow_store *store)
{
    return store->worker;
}

bool ow_store_worker_lives(struct ow_store *store, int64_t worker)
{
    return worker == store->worker || store->backend->worker_lives(store, worker);
}

bool ow_store_sees_deaths(const struct ow_store *store)
{
    return !store->backend->is_remote;
}

static struct ow_rows *rows_for(struct ow_store *store, const char *sql)
{
    for (struct ow_rows *rows = store->statements; rows; rows = rows->next) {
        if (rows->sql == sql)
            return rows;
    }
    struct ow_rows *rows = ow_alloc(1, sizeof *rows);
    *rows = (struct ow_rows){.next = store->statements, .store = store, .sql = sql};
    store->statements = rows;
    return rows;
}

static struct ow_rows *start(struct ow_store *store, enum ow_statement_kind kind, const char *table,
                             const char *sql, const struct ow_value *values, size_t count)
{
    struct ow_rows *rows = rows_for(store, sql);
    rows->table = table;
    store->writes += kind != OW_SQL_QUERY;
    if (!ow_store_is_spoiled(store))
        store->backend->start(rows, kind, values, count);
    return rows;
}

struct ow_rows *ow_sql_query(struct ow_store *store, const char *sql, const struct ow_value *values,
                             size_t count)
{
    return start(store, OW_SQL_QUERY, NULL, sql, values, count);
}

enum ow_code ow_sql_run(struct ow_store *store, const char *sql, const struct ow_value *values,
                        size_t count, struct ow_error *err)
{
    return ow_rows_end(start(store, OW_SQL_WRITE, NULL, sql, values, count), err);
}

enum ow_code ow_sql_insert(struct ow_store *store, const char *table, const struct ow_value *values,
                           size_t count, struct ow_error *err)
{
    return ow_rows_end(start(store, OW_SQL_INSERT, table, table, values, count), err);
}

char *ow_sql_placeholders(size_t count)
{
    struct ow_text list = {0};
    for (size_t i = 1; i <= count; i++)
        ow_text_printf(&list, "%s?%zu", i > 1 ? ", " : "", i);
    return ow_text_take(&list);
}

enum ow_code ow_sql_change_one(struct ow_store *store, const char *table, const char *sql,
                               const struct ow_value *values, size_t count, struct ow_error *err)
{
    return ow_rows_end(start(store, OW_SQL_WRITE_ONE, table, sql, values, count), err);
}

int64_t ow_sql_number(struct ow_store *store, const char *sql)
{
    struct ow_rows *rows = ow_sql_query(store, sql, NULL, 0);
    int64_t number = ow_rows_next(rows) ? ow_rows_number(rows, 0) : 0;
    store->backend->reset(rows);
    return number;
}

int64_t ow_store_last_serial(struct ow_store *store)
{
    return ow_sql_number(store, "SELECT max(serial) FROM operation");
}

bool ow_rows_next(struct ow_rows *rows)
{
    /* SQLite may have rolled back already, and would then commit each later statement by itself. */
    return !ow_store_is_spoiled(rows->store) && rows->store->backend->next(rows);
}

int64_t ow_rows_number(struct ow_rows *rows, int column)
{
    return rows->store->backend->number(rows, column);
}

const char *ow_rows_text(struct ow_rows *rows, int column)
{
    return rows->store->backend->text(rows, column);
}

void ow_rows_add_bytes(struct ow_rows *rows, int column, struct ow_text *out)
{
    rows->store->backend->add_bytes(rows, column, out);
}

enum ow_code ow_rows_end(struct ow_rows *rows, struct ow_error *err)
{
    rows->store->backend->reset(rows);
    return ow_store_outcome(rows->store, err);
}
