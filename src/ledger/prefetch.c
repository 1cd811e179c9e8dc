#include "ledger/prefetch.h"

#include "ledger/backend.h"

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
