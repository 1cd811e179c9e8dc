#include "ledger/prefetch.h"

#include "base/json_write.h"
#include "ledger/backend.h"

/* Only PostgreSQL is asked, so this is its SQL. */
#define LISTED(type) "ANY(ARRAY(SELECT json_array_elements_text(?1::json)::" type "))"

bool ow_store_wants_hints(const struct ow_store *store)
{
    return store->backend->is_remote;
}

static void prefetch_ids(struct ow_store *store, const json_t *ids)
{
    json_t *new_ids = store->prefetch.new_ids;
    for (size_t i = 0; i < json_array_size(ids); i++)
        json_object_set(new_ids, json_string_value(json_array_get(ids, i)), json_true());
    char *list = ow_json_write(ids);
    struct ow_rows *rows = ow_sql_query(
        store, "SELECT id FROM operation WHERE id = " LISTED("text"), OW_VALUES(OW_TEXT(list)));
    while (ow_rows_next(rows))
        json_object_del(new_ids, ow_rows_text(rows, 0));
    if (ow_rows_end(rows, &(struct ow_error){0}) != OW_OK)
        json_object_clear(new_ids);
    free(list);
}

static void prefetch_heads(struct ow_store *store, const json_t *serials)
{
    static const char sql[] = "SELECT serial, entries, driver, lease_end_at FROM operation "
                              "WHERE serial = " LISTED("bigint");
    char *list = ow_json_write(serials);
    struct ow_rows *rows = ow_sql_query(store, sql, OW_VALUES(OW_TEXT(list)));
    while (ow_rows_next(rows)) {
        int64_t serial = ow_rows_number(rows, 0);
        json_object_setn_new_nocheck(store->prefetch.heads, (const char *)&serial, sizeof serial,
                                     json_pack("[III]", (json_int_t)ow_rows_number(rows, 1),
                                               (json_int_t)ow_rows_number(rows, 2),
                                               (json_int_t)ow_rows_number(rows, 3)));
    }
    ow_rows_end(rows, &(struct ow_error){0});
    free(list);
}

void ow_store_prefetch(struct ow_store *store, const struct ow_hint *hints, size_t count)
{
    json_t *ids = json_array();
    json_t *serials = json_array();
    for (size_t i = 0; i < count; i++) {
        if (hints[i].serial)
            json_array_append_new(serials, json_integer(hints[i].serial));
        else if (hints[i].id) /* One that is no UTF-8 is left out. */
            json_array_append_new(ids, json_string(hints[i].id));
    }
    ow_prefetch_clear(store);
    store->prefetch = (struct ow_prefetch){json_object(), json_object()};
    if (json_array_size(ids) > 1)
        prefetch_ids(store, ids);
    if (json_array_size(serials) > 1)
        prefetch_heads(store, serials);
    json_decref(ids);
    json_decref(serials);
}

bool ow_prefetched_new(const struct ow_store *store, const char *id)
{
    return json_object_get(store->prefetch.new_ids, id) != NULL;
}

bool ow_prefetched_current(const struct ow_store *store, struct ow_operation *operation)
{
    const json_t *head = json_object_getn(store->prefetch.heads, (const char *)&operation->serial,
                                          sizeof operation->serial);
    if (!head || (size_t)json_integer_value(json_array_get(head, 0)) != operation->stored_length)
        return false;
    operation->driver = json_integer_value(json_array_get(head, 1));
    operation->lease_end_at = json_integer_value(json_array_get(head, 2));
    return true;
}

void ow_prefetch_forget(struct ow_store *store, const struct ow_operation *operation)
{
    json_object_del(store->prefetch.new_ids, operation->identity.id);
    json_object_deln(store->prefetch.heads, (const char *)&operation->serial,
                     sizeof operation->serial);
}

void ow_prefetch_clear(struct ow_store *store)
{
    json_decref(store->prefetch.new_ids);
    json_decref(store->prefetch.heads);
    store->prefetch = (struct ow_prefetch){0};
}
