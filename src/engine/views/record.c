/* Reading one operation. */
#include "config/hiding.h"
#include "core/decide.h"
#include "engine/transactions/tool_calls.h"
#include "engine/views/views.h"

void ow_view_catch_up(const struct ow_transaction *tx, struct ow_operation *operation)
{
    const struct ow_intent *intent = ow_intent_of(tx->config, operation);
    ow_write_off_lost_attempt(tx, operation);
    if (!intent || !ow_facts_first_doubt(&operation->facts))
        return;
    /* If even the best surroundings leave nothing to do but ask a person, so will the real ones. */
    const struct ow_decision decision = ow_decide(
        &operation->facts, intent, &(struct ow_surroundings){.now = tx->now, .permitted = true});
    if (decision.move == OW_MOVE_RECORD && decision.entry.pause == OW_PAUSE_DOUBT)
        ow_operation_append(operation, &decision.entry);
}

enum ow_code ow_view_record(struct ow_transaction *tx, struct ow_query *query, struct ow_error *err)
{
    if (ow_operation_find(tx, &query->actor, &query->reference, &query->operation, err) != OW_OK)
        return err->code;
    query->intent = ow_intent_of(tx->config, query->operation);
    ow_view_catch_up(tx, query->operation);
    if (ow_tool_call_is_heard_by_record(query->operation, query->actor.caller))
        ow_tool_call_attach(query->call_serial, query->operation);
    return OW_OK;
}

enum ow_code ow_view_evidence(struct ow_transaction *tx, struct ow_query *query,
                              struct ow_error *err)
{
    if (ow_operation_find(tx, &query->actor, &query->reference, &query->operation, err) != OW_OK)
        return err->code;
    tx->document = json_pack("{so}", "evidence", ow_evidence_to_show(query->operation));
    return OW_OK;
}

enum ow_code ow_view_health(struct ow_transaction *tx, struct ow_query *query, struct ow_error *err)
{
    tx->document = json_pack("{ss}", "status", "ok");
    return ow_store_load(tx->store, 0, &query->operation, err);
}

json_t *ow_evidence_to_show(const struct ow_operation *operation)
{
    json_t *evidence = ow_operation_evidence(operation);
    for (size_t i = 0; i < json_array_size(evidence); i++) {
        const json_t *matches = json_object_get(json_array_get(evidence, i), "matches");
        ow_credentials_take_from_result(json_object_get(json_array_get(evidence, i), "result"),
                                        NULL, NULL);
        for (size_t j = 0; j < json_array_size(matches); j++)
            ow_credentials_take_from_result(json_array_get(matches, j), NULL, NULL);
    }
    return evidence;
}
