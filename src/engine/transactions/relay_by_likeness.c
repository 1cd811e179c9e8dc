/* Admits a wrapped call, which has no id, by its likeness to earlier ones. */
#include "core/relay.h"
#include "engine/transactions/relay.h"
#include "engine/transactions/tool_calls.h"

static bool is_worth_a_look(const struct ow_transaction *tx, const struct ow_wrapped_call *call,
                            const struct ow_operation *earlier)
{
    return earlier->serial > call->looked_through && ow_relay_can_be_looked_for(tx, earlier);
}

/* Makes `earlier` the turn's, and looks for it or else reports on it. */
static enum ow_code follow(struct ow_transaction *tx, struct ow_wrapped_call *call,
                           struct ow_operation *earlier, struct ow_turn *turn, struct ow_error *err)
{
    ow_turn_hold(tx, turn, earlier);
    ow_relay_set_client_aside(turn);
    if (call->is_foreign) { /* It is for its own door to drive. */
        turn->decision.move = OW_MOVE_STOP;
        if (call->ruling == OW_RULING_HELD_ONCE)
            ow_tool_call_attach(turn->call_serial, earlier);
        return OW_OK;
    }
    if (is_worth_a_look(tx, call, earlier)) {
        call->looked_through = earlier->serial;
        return ow_relay_look_first(tx, turn, call->identity.caller, err);
    }
    const struct ow_facts *facts = &earlier->facts;
    bool is_retry = call->ruling >= OW_RULING_REPLAYS;
    /* Waiting anew shows how soon this answer came. */
    bool waits_anew = facts->listener == ow_store_worker(tx->store) &&
                      (call->ruling == OW_RULING_JOINS || ow_call_was_slow(facts, &call->rules));
    if (is_retry && (waits_anew || ow_tool_call_is_orphan(tx, earlier)))
        ow_tool_call_await(tx, earlier);
    if (call->ruling == OW_RULING_REPLAYS && turn->call_serial &&
        ow_call_was_slow(facts, &call->rules))
        *turn->call_serial = earlier->serial;
    enum ow_code code = ow_relay_report(tx, turn, err);
    /* A call that is held by one that runs is told nothing of how that ends. */
    if (call->ruling != OW_RULING_HELD || turn->answer.length > 0)
        ow_tool_call_attach(turn->call_serial, earlier);
    return code;
}

/* The oldest holder that is still to be looked for, or else the call that decides. */
static struct ow_operation *take_earlier(const struct ow_transaction *tx,
                                         struct ow_wrapped_call *call, struct ow_survey *survey)
{
    struct ow_earlier *chosen = NULL;
    for (struct ow_earlier *each = survey->calls; each < survey->calls + survey->count; each++)
        if (call->ruling <= OW_RULING_HELD && each->ruling > OW_RULING_GOES_ON &&
            !each->is_foreign && is_worth_a_look(tx, call, each->operation) &&
            (!chosen || each->operation->serial < chosen->operation->serial))
            chosen = each;
    chosen = chosen ? chosen : survey->decisive;
    struct ow_operation *earlier = chosen->operation;
    call->is_foreign = chosen->is_foreign;
    chosen->operation = NULL;
    return earlier;
}

/* The rounds of a call that is asked for input are the attempts of one operation. */
static enum ow_code hold_earlier_round(struct ow_transaction *tx,
                                       const struct ow_wrapped_call *call, struct ow_turn *turn,
                                       struct ow_error *err)
{
    const struct ow_intent within = {.hold_window_ms = call->rules.hold_window_ms};
    struct ow_operation *newest = NULL;
    enum ow_code code = ow_store_newest(
        tx->store, ow_repeatable_calls(&call->identity, &within, tx->now), &newest, err);
    if (newest && ow_tool_call_awaits_input(&newest->facts))
        ow_turn_hold(tx, turn, newest);
    else
        ow_operation_free(newest);
    return code;
}

/* A service that enforces the key then stops a duplicate that no hold has. */
static enum ow_code carry_keys(struct ow_transaction *tx, const struct ow_survey *survey,
                               struct ow_turn *turn, struct ow_error *err)
{
    json_t *first = NULL;
    if (!survey->first_try)
        return OW_OK;
    if (ow_store_content(tx->store, survey->first_try, &first, err) != OW_OK)
        return err->code;
    tx->document = ow_survey_keys(tx->config, survey, first);
    json_t *content = json_copy(turn->content);
    json_object_update(content, tx->document);
    json_decref(turn->content);
    turn->content = content;
    json_decref(first);
    return OW_OK;
}

/* Makes the turn's operation: one that waited for its approval, an earlier round, or a new one. */
static enum ow_code open_call(struct ow_transaction *tx, struct ow_wrapped_call *call,
                              struct ow_survey *survey, struct ow_turn *turn, struct ow_error *err)
{
    if (survey->decisive) {
        survey->first_try = survey->decisive->operation->serial;
        ow_turn_hold(tx, turn, survey->decisive->operation);
        survey->decisive->operation = NULL;
        ow_relay_resume(tx, turn->operation);
        return carry_keys(tx, survey, turn, err);
    }
    if (carry_keys(tx, survey, turn, err) != OW_OK ||
        (call->brings_input && hold_earlier_round(tx, call, turn, err) != OW_OK))
        return err->code;
    json_t *about = ow_wrapped_call_about(tx->config, call, turn->content);
    ow_relay_open(tx, turn, &call->identity,
                  (struct ow_entry){
                      .values = json_array_size(call->distinct_from) ? call->distinct_from : NULL,
                      .account = call->account,
                      .barred_by = survey->barred_by,
                      .is_rerun = survey->is_rerun,
                      .about = about});
    json_decref(about);
    return OW_OK;
}

static enum ow_code admit_by_likeness(struct ow_transaction *tx, struct ow_wrapped_call *call,
                                      struct ow_survey *survey, struct ow_turn *turn,
                                      struct ow_error *err)
{
    if (ow_survey_take(tx, survey, err) != OW_OK)
        return err->code;
    call->ruling = survey->decisive ? survey->decisive->ruling : OW_RULING_NEW;
    if (call->ruling > OW_RULING_GOES_ON) {
        tx->document = ow_survey_holders(survey);
        return follow(tx, call, take_earlier(tx, call, survey), turn, err);
    }
    if (ow_relay_take_slot(tx, turn, err) != OW_OK ||
        ow_survey_set_apart(tx, survey, err) != OW_OK ||
        open_call(tx, call, survey, turn, err) != OW_OK)
        return err->code;
    ow_tool_call_await(tx, turn->operation);
    enum ow_code code = ow_turn_take(tx, turn, err);
    ow_tool_call_attach(turn->call_serial, turn->operation);
    return code;
}

enum ow_code ow_relay_by_likeness(struct ow_transaction *tx, struct ow_wrapped_call *call,
                                  struct ow_turn *turn, struct ow_error *err)
{
    const struct ow_identity *identity = &call->identity;
    turn->looks_first = call->is_foreign = false;
    if (turn->client_route) {
        struct ow_survey survey = {.identity = identity,
                                   .content = turn->content,
                                   .distinct_from = call->distinct_from,
                                   .rules = call->rules,
                                   .is_wrapped = true,
                                   .holds_rewordings = true,
                                   .account = call->account,
                                   .literal_version = call->literal_version};
        enum ow_code code = admit_by_likeness(tx, call, &survey, turn, err);
        ow_survey_free(&survey);
        return code;
    }
    struct ow_operation *known = NULL;
    if (ow_store_find(tx->store, identity->caller, identity->id, &known, err) != OW_OK)
        return err->code;
    call->ruling = OW_RULING_REPLAYS;
    if (!known)
        return ow_fail(err, OW_NOT_FOUND, "this server has had no call with the id \"%.200s\"",
                       identity->id);
    call->is_foreign = !ow_is_relayed(&known->facts) ||
                       !ow_same(known->identity.destination, identity->destination) ||
                       ow_accounts_match(known->facts.account, call->account) != OW_ACCOUNT_SAME;
    return follow(tx, call, known, turn, err);
}
