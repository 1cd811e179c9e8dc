/* The counts of all operations. */
#include "base/clock.h"
#include "engine/views/views.h"

/* Doubt begins no earlier than its operation, so the search ends at the first that is too young. */
static enum ow_code find_oldest_doubt(struct ow_store *store, int64_t *since_at,
                                      struct ow_error *err)
{
    const struct ow_selection unknown = {.states = 1U << OW_STATE_UNKNOWN, .marks = OW_MARK_OPEN};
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
    struct ow_census census = {0};
    int64_t doubt_since_at = tx->now;
    if (ow_store_census(tx->store, &census, err) != OW_OK ||
        find_oldest_doubt(tx->store, &doubt_since_at, err) != OW_OK)
        return err->code;
    json_t *open = json_object();
    for (size_t state = 0; state <= OW_STATE_DELIVERY_STARTED; state++)
        json_object_set_new(open, ow_state_names[state],
                            json_integer((json_int_t)census.open[state]));
    tx->document =
        json_pack("{so sI sI sI sf}", "open", open, "need_operator",
                  (json_int_t)census.need_operator, "duplicated", (json_int_t)census.duplicated,
                  "denied_routes", (json_int_t)census.denied_routes, "oldest_unknown_seconds",
                  (double)(tx->now - doubt_since_at) / (double)OW_SECOND_MS);
    return OW_OK;
}
