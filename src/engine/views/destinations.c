/* The configured destinations, with what the ledger knows of each intent. */
#include "engine/views/denials.h"
#include "engine/views/outline.h"
#include "engine/views/views.h"

enum { RECENT_MAX = 40 };

static enum ow_code add_outcome(struct ow_store *store, int64_t serial, json_t *outcomes,
                                struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    if (ow_store_load(store, serial, &operation, err) != OW_OK)
        return err->code;
    struct ow_standing standing = ow_operation_standing(operation);
    json_array_append_new(
        outcomes, json_pack("{ss ss ss sb sb ss}", "id", operation->identity.id, "caller",
                            operation->identity.caller, "state", ow_state_names[standing.state],
                            "complete", operation->facts.complete && !operation->facts.has_lapsed,
                            "needs_operator", (standing.marks & OW_MARK_NEEDS_OPERATOR) != 0,
                            "created_at", ow_time_format(standing.created_at).text));
    ow_operation_free(operation);
    return OW_OK;
}

static enum ow_code add_intent(struct ow_transaction *tx, const struct ow_query *query,
                               const struct ow_intent *intent, json_t *intents,
                               struct ow_error *err)
{
    json_t *shown = ow_outline_intent(tx->config, intent, query->actor.roles != 0);
    json_t *outcomes = json_array();
    json_object_set_new(shown, "recent", outcomes);
    json_array_append_new(intents, shown);

    const struct ow_selection recent = {.caller = query->actor.roles ? NULL : query->actor.caller,
                                        .destination = intent->destination,
                                        .intent = intent->name,
                                        .limit = RECENT_MAX};
    struct ow_serials serials = {0};
    enum ow_code code = ow_store_browse(tx->store, &recent, &serials, err);
    for (size_t i = 0; code == OW_OK && i < serials.count; i++)
        code = add_outcome(tx->store, serials.values[i], outcomes, err);
    free(serials.values);

    json_t *denials = json_array();
    json_object_set_new(shown, "denials", denials);
    if (code == OW_OK)
        code = ow_denials_show(tx->store, intent, recent.caller, denials, err);
    return code;
}

enum ow_code ow_view_destinations(struct ow_transaction *tx, struct ow_query *query,
                                  struct ow_error *err)
{
    const struct ow_config *config = tx->config;
    json_t *destinations = json_array();
    tx->document = json_pack("{so}", "destinations", destinations);
    for (size_t i = 0; i < config->destination_count; i++) {
        const struct ow_destination *destination = &config->destinations[i];
        if (!query->actor.roles &&
            !ow_caller_may(config, query->actor.caller, destination->name, NULL))
            continue;
        json_t *intents = json_array();
        json_array_append_new(destinations,
                              json_pack("{ss ss* so}", "name", destination->name, "target",
                                        query->actor.roles ? destination->target : NULL, "intents",
                                        intents));
        for (size_t j = 0; j < destination->intent_count; j++) {
            const struct ow_intent *intent = &destination->intents[j];
            bool is_shown = query->actor.roles || ow_caller_may(config, query->actor.caller,
                                                                destination->name, intent->name);
            if (is_shown && add_intent(tx, query, intent, intents, err) != OW_OK)
                return err->code;
        }
    }
    return OW_OK;
}
