#include "engine/transactions/relay.h"

#include "core/relay.h"
#include "engine/transactions/restoration.h"
#include "engine/transactions/tool_calls.h"

enum ow_code ow_relay_take_slot(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_error *err)
{
    struct ow_slots *slots = ow_slots_of(tx, &ow_relayed_intent);
    if (!turn->may_start)
        return ow_fail(err, OW_UNAVAILABLE, "onceward is stopping, and nothing was sent");
    if (ow_gap_check(tx, err) != OW_OK)
        return err->code;
    turn->has_slot = ow_slots_take(slots);
    if (!turn->has_slot)
        return ow_fail(
            err, OW_UNAVAILABLE,
            "nothing was recorded or sent: %zu earlier calls have no outcome yet, which is "
            "all that `limits.calls` allows. Repeat this one later, unchanged",
            tx->config->limits.calls);
    turn->slot = slots;
    return OW_OK;
}

void ow_relay_open(const struct ow_transaction *tx, struct ow_turn *turn,
                   const struct ow_identity *identity, struct ow_entry accepted)
{
    turn->intent =
        turn->operation ? turn->intent : ow_intent_of_relayed(tx->config, identity, accepted.about);
    if (!turn->operation)
        ow_turn_accept(tx, turn, identity, accepted);
    else
        ow_operation_append(turn->operation, &(struct ow_entry){.kind = OW_ENTRY_RETRIED,
                                                                .at = tx->now,
                                                                .by = identity->caller,
                                                                .plan = turn->intent->plan.text,
                                                                .steps = 1});
}

enum ow_code ow_relay_report(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err)
{
    if (ow_turn_take(tx, turn, err) != OW_OK)
        return err->code;
    return ow_standing_answer(tx, turn->operation, &turn->answer, err);
}

bool ow_relay_can_be_looked_for(const struct ow_transaction *tx, const struct ow_operation *earlier)
{
    const struct ow_facts *facts = &earlier->facts;
    return ow_facts_open(facts) && facts->attempt_count > 0 && !ow_facts_all_applied(facts) &&
           !ow_facts_attempt_out(facts) && ow_intent_of(tx->config, earlier)->steps[0].lookup;
}

void ow_relay_set_client_aside(struct ow_turn *turn)
{
    json_decref(turn->content);
    turn->content = NULL;
    turn->client_route = NULL;
}

enum ow_code ow_relay_look_first(struct ow_transaction *tx, struct ow_turn *turn, const char *by,
                                 struct ow_error *err)
{
    ow_relay_set_client_aside(turn);
    turn->looks_first = true;
    return ow_turn_resume(tx, turn, by, NULL, false, err);
}

void ow_relay_resume(const struct ow_transaction *tx, struct ow_operation *operation)
{
    if (operation->facts.pause == OW_PAUSE_CLIENT)
        ow_operation_append(operation, &(struct ow_entry){.kind = OW_ENTRY_RESUMED,
                                                          .at = tx->now,
                                                          .by = operation->identity.caller});
}
