/* The counts of all operations, as {destinations: {NAME: counts}}. */
#include "base/clock.h"
#include "base/json.h"
#include "engine/views/views.h"

/* Doubt begins no earlier than its operation, so the search ends at the first that is too young. */
static enum ow_code find_oldest_doubt(struct ow_store *store, const char *destination,
                                      int64_t *since_at, struct ow_error *err)
{
    const struct ow_selection unknown = {
        .destination = destination, .states = 1U << OW_STATE_UNKNOWN, .marks = OW_MARK_OPEN};
    struct ow_serials serials = {0};
    enum ow_code code = ow_store_select(store, &unknown, &serials, err);
    bool may_be_older = true;
    for (size_t i = serials.count; code == OW_OK && may_be_older && i > 0; i--) {
        struct ow_operation *operation = NULL;
        code = ow_store_load(store, serials.values[i - 1], &operation, err);
        const struct ow_attempt *doubt = operation ? ow_facts_first_doubt(&operation->facts) : NULL;
        if (doubt && !ow_facts_unexplained(&operation->facts)) {
            may_be_older = operation->facts.created_at < *since_at;
            *since_at = ow_earlier(*since_at, doubt->began_at);
        }
        ow_operation_free(operation);
    }
    free(serials.values);
    return code;
}

enum ow_code ow_view_census(struct ow_transaction *tx, struct ow_query *query, struct ow_error *err)
{
    (void)query;
    json_t *destinations = NULL;
    enum ow_code code = ow_store_census(tx->store, &destinations, err);
    for (size_t i = 0; i < tx->config->destination_count; i++)
        ow_json_branch(destinations, tx->config->destinations[i].name);
    const char *name = NULL;
    json_t *counts = NULL;
    json_object_foreach (destinations, name, counts) {
        int64_t since_at = tx->now;
        if (code == OW_OK && ow_json_pointer(counts, "/open/unknown"))
            code = find_oldest_doubt(tx->store, name, &since_at, err);
        json_object_set_new(counts, "oldest_unknown_seconds",
                            json_real((double)(tx->now - since_at) / (double)OW_SECOND_MS));
    }
    tx->document = json_pack("{so}", "destinations", destinations);
    return code;
}
