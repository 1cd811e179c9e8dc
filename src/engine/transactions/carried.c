#include "engine/transactions/carried.h"

#include "engine/transactions/input.h"

enum { ALIASES_MAX = 64 };

enum ow_code ow_carried_check(const struct ow_config *config, const char *caller,
                              const struct ow_carried_call *call, struct ow_error *err)
{
    if (!ow_caller_may(config, caller, call->destination, call->name))
        return ow_fail(err, OW_FORBIDDEN, "the caller %s may not use %s.%.100s", caller,
                       call->destination, call->name);
    if (ow_id_check(call->name, err) != OW_OK)
        return ow_fail(err, OW_INVALID, "the name is spelled as an id: %s", err->message);
    if (call->origin && ow_id_check(call->origin, err) != OW_OK)
        return ow_fail(err, OW_INVALID, "the origin is spelled as an id: %s", err->message);
    if (json_array_size(call->aliases) > ALIASES_MAX)
        return ow_fail(err, OW_INVALID, "a call has at most %d aliases", ALIASES_MAX);
    if ((call->id && ow_id_check(call->id, err) != OW_OK) ||
        ow_input_check_distinct_from(call->distinct_from, err) != OW_OK)
        return err->code;
    return ow_input_check_size(call->arguments, &config->limits, err);
}

enum ow_code ow_carried_survey(struct ow_transaction *tx, const struct ow_keyed_request *request,
                               const json_t *content, struct ow_survey *survey,
                               struct ow_error *err)
{
    *survey = (struct ow_survey){.identity = &request->identity,
                                 .content = content,
                                 .distinct_from = request->distinct_from,
                                 .rules.hold_window_ms = OW_HOUR_MS,
                                 .is_wrapped = true,
                                 .is_carried = true,
                                 .holds_rewordings = request->repeat_window_ms > 0};
    if (ow_survey_take(tx, survey, err) != OW_OK)
        return err->code;
    if (!survey->decisive || survey->decisive->ruling < OW_RULING_HELD)
        return OW_OK;
    const struct ow_operation *holder = survey->decisive->operation;
    ow_name_holder(tx, request->identity.caller, holder);
    return ow_fail(err, OW_HELD,
                   "held, and nothing was run: %s has the same content, and may have been applied. "
                   "Settle that one, or name it in distinct_from if this is another action",
                   holder->identity.id);
}

json_t *ow_carried_about(const struct ow_config *config, const struct ow_identity *identity,
                         const json_t *content)
{
    json_t *about =
        ow_wrapped_call_about(config, &(struct ow_wrapped_call){.identity = *identity}, content);
    json_object_set_new(about, "carried", json_true());
    return about;
}

enum ow_code ow_carried_report(struct ow_transaction *tx, const char *caller, const char *id,
                               const struct ow_news *news, struct ow_turn *turn,
                               struct ow_error *err)
{
    if (ow_operation_find(tx, &(struct ow_actor){.caller = caller},
                          &(struct ow_reference){.id = id}, &turn->operation, err) != OW_OK)
        return err->code;
    const struct ow_facts *facts = &turn->operation->facts;
    const struct ow_entry *verdict = &news->entry;
    /* Or a caller could talk a doubt away that is not its own to settle. */
    if (!json_object_get(facts->about, "carried") || verdict->attempt < 1 ||
        verdict->attempt > facts->attempt_count)
        return ow_fail(err, OW_WRONG_STATE,
                       "%s has no attempt %zu that its caller was told to make", id,
                       verdict->attempt);
    const struct ow_attempt *attempt = &facts->attempts[verdict->attempt - 1];
    bool is_known = !attempt->is_out && attempt->verdict == verdict->verdict;
    if (!is_known && !attempt->is_out && attempt->verdict != OW_VERDICT_UNKNOWN)
        return ow_fail(err, OW_WRONG_STATE, "attempt %zu of %s was reported as %s before",
                       verdict->attempt, id, ow_verdict_names[attempt->verdict]);
    return ow_news_record(tx, turn, turn->operation->serial, is_known ? NULL : news, err);
}
