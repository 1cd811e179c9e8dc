#include "engine/views/offers.h"

#include "engine/transactions/requests.h"

/* A result with each field that the step needs, which differs from any that it has. */
static json_t *sample_correction(const struct ow_query *query)
{
    const struct ow_step_facts *known = ow_step_to_correct(&query->operation->facts);
    const struct ow_step *step =
        known && query->intent ? ow_intent_step(query->intent, known->name) : NULL;
    json_t *fields = step ? ow_step_result_fields(step) : NULL;
    json_t *sample = json_array_size(fields) > 0 ? json_object() : NULL;
    for (size_t i = 0; i < json_array_size(fields); i++)
        json_object_set_new(sample, json_string_value(json_array_get(fields, i)), json_array());
    json_decref(fields);
    return sample;
}

static bool runs_into_changed_plan(const struct ow_query *query, int64_t now)
{
    const struct ow_decision next =
        ow_decide(&query->operation->facts, query->intent,
                  &(struct ow_surroundings){.now = now, .permitted = true});
    return next.move == OW_MOVE_RECORD && next.entry.pause == OW_PAUSE_PLAN_CHANGED;
}

/* It may leave the action in the operation's evidence. */
static bool takes_effect(const struct ow_query *query, int64_t now, enum ow_action_kind kind)
{
    struct ow_operation *operation = query->operation;
    size_t length = operation->facts.length;
    const struct ow_action action = {.kind = kind,
                                     .by = query->actor.caller,
                                     .version = operation->identity.version,
                                     .resolution = OW_RESOLVE_ABANDON,
                                     .attempts_seen = operation->facts.attempt_count,
                                     .result = kind == OW_ACTION_CORRECT ? sample_correction(query)
                                                                         : NULL};
    bool is_taken = (kind != OW_ACTION_CORRECT || action.result) &&
                    ow_act(operation, query->intent, &action, now, &(struct ow_error){0}) == OW_OK;
    json_decref(action.result);
    if (is_taken && kind == OW_ACTION_RECHECK)
        return query->intent->check.kind != OW_CHECK_NONE;
    return operation->facts.length > length &&
           !(kind == OW_ACTION_RESUME && runs_into_changed_plan(query, now));
}

static json_t *offer(struct ow_transaction *tx, const struct ow_query *query,
                     enum ow_action_kind kind)
{
    struct ow_transaction apart = *tx; /* A hold names its holder in the document. */
    struct ow_error refusal;
    apart.document = NULL;
    bool is_allowed = ow_actor_check_access(&query->actor, query->operation->identity.caller,
                                            ow_action_names[kind], &refusal) == OW_OK &&
                      ow_action_check_others(&apart, &query->actor, kind, query->operation,
                                             query->intent, &refusal) == OW_OK;
    json_decref(apart.document);
    return json_pack("{sb ss* ss*}", "allowed", is_allowed, "reason",
                     is_allowed ? NULL : refusal.message, "code",
                     is_allowed ? NULL : ow_code_name(refusal.code));
}

json_t *ow_offers_of(struct ow_transaction *tx, const struct ow_query *query)
{
    json_t *offers = json_object();
    size_t length = query->operation->facts.length;
    for (size_t kind = 0; ow_action_names[kind]; kind++) {
        if (takes_effect(query, tx->now, (enum ow_action_kind)kind))
            json_object_set_new(offers, ow_action_names[kind],
                                offer(tx, query, (enum ow_action_kind)kind));
        if (query->operation->facts.length > length)
            ow_operation_rewind(query->operation, length);
    }
    return offers;
}
