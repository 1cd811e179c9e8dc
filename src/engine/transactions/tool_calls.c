#include "engine/transactions/tool_calls.h"

#include "base/json.h"
#include "base/json_write.h"
#include "core/relay.h"
#include "report/report.h"

void ow_tool_call_await(const struct ow_transaction *tx, struct ow_operation *operation)
{
    const struct ow_entry awaited = {
        .kind = OW_ENTRY_AWAITED, .at = tx->now, .worker = ow_store_worker(tx->store)};
    if (operation->facts.hearing != OW_HEARING_AWAITED ||
        operation->facts.listener != awaited.worker)
        ow_operation_append(operation, &awaited);
}

void ow_tool_call_attach(_Atomic int64_t *call_serial, const struct ow_operation *operation)
{
    enum ow_hearing hearing = operation->facts.hearing;
    if (call_serial && (hearing == OW_HEARING_AWAITED || hearing == OW_HEARING_UNHEARD))
        *call_serial = operation->serial;
}

enum ow_code ow_standing_answer(struct ow_transaction *tx, const struct ow_operation *operation,
                                struct ow_text *answer, struct ow_error *err)
{
    size_t answered = 0;
    if (!ow_is_relayed(&operation->facts) || ow_facts_attempt_out(&operation->facts))
        return OW_OK;
    enum ow_code code = ow_store_answer(tx->store, operation->serial, &answered, answer, err);
    if (!ow_relay_answer_stands(&operation->facts, answered))
        ow_text_free(answer);
    return code;
}

static enum ow_code has_tool_error(struct ow_transaction *tx, const struct ow_operation *operation,
                                   bool *out, struct ow_error *err)
{
    struct ow_text error = {0};
    enum ow_code code = ow_facts_first_doubt(&operation->facts)
                            ? ow_standing_answer(tx, operation, &error, err)
                            : OW_OK;
    *out = error.length > 0;
    ow_text_free(&error);
    return code;
}

static enum ow_code consider(struct ow_transaction *tx, struct ow_operation **other, void *context,
                             struct ow_error *err)
{
    struct ow_survey *survey = context;
    const struct ow_facts *facts = &(*other)->facts;
    struct ow_earlier_call earlier = {
        .facts = facts,
        .is_identical = ow_same((*other)->identity.version, survey->identity->version),
        .is_named = ow_json_lists(survey->distinct_from, (*other)->identity.id),
        .listener_lives = facts->hearing == OW_HEARING_AWAITED &&
                          ow_store_worker_lives(tx->store, facts->listener),
    };
    if (ow_is_relayed(facts) != survey->is_wrapped || (earlier.is_identical && !survey->is_wrapped))
        return OW_OK;
    for (size_t i = 0; earlier.is_identical && i < survey->count; i++)
        if (survey->calls[i].operation->serial == (*other)->serial)
            return OW_OK; /* It is in another selection too. */
    ow_write_off_lost_attempt(tx, *other);
    if (has_tool_error(tx, *other, &earlier.has_tool_error, err) != OW_OK)
        return err->code;
    enum ow_ruling ruling = ow_hearing_ruling(&earlier, &survey->rules, tx->now);
    if (ruling != OW_RULING_NEW) {
        survey->calls = ow_grow(survey->calls, survey->count, sizeof *survey->calls);
        survey->calls[survey->count++] = (struct ow_earlier){*other, ruling};
        *other = NULL;
    }
    return OW_OK;
}

enum ow_code ow_survey_take(struct ow_transaction *tx, struct ow_survey *survey,
                            struct ow_error *err)
{
    struct ow_selection selections[OW_EARLIER_SELECTIONS];
    ow_earlier_calls(survey->identity, &survey->rules, ow_store_worker(tx->store), tx->now,
                     selections);
    for (size_t i = 0; i < (survey->is_wrapped ? OW_EARLIER_SELECTIONS : 1); i++)
        if (ow_operations_visit(tx, &selections[i], consider, survey, err) != OW_OK)
            return err->code;
    for (struct ow_earlier *call = survey->calls; call && call < survey->calls + survey->count;
         call++)
        if (call->ruling > (survey->decisive ? survey->decisive->ruling : OW_RULING_SET_APART))
            survey->decisive = call;
    return OW_OK;
}

void ow_survey_free(struct ow_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        ow_operation_free(survey->calls[i].operation);
    free(survey->calls);
    *survey = (struct ow_survey){0};
}

json_t *ow_survey_holders(const struct ow_survey *survey)
{
    json_t *ids = json_copy((json_t *)survey->distinct_from);
    if (!json_is_array(ids))
        ids = json_array();
    for (size_t i = 0; i < survey->count; i++) {
        const char *id = survey->calls[i].operation->identity.id;
        if (!ow_json_lists(ids, id))
            json_array_append_new(ids, json_string(id));
    }
    return ids;
}

enum ow_code ow_survey_set_apart(struct ow_transaction *tx, struct ow_survey *survey,
                                 struct ow_error *err)
{
    const struct ow_entry entry = {
        .kind = OW_ENTRY_SET_APART, .at = tx->now, .by = survey->identity->caller};
    for (size_t i = 0; i < survey->count; i++) {
        ow_operation_append(survey->calls[i].operation, &entry);
        if (ow_store_append(tx->store, survey->calls[i].operation, err) != OW_OK)
            return err->code;
    }
    return OW_OK;
}

struct repetition {
    const struct ow_intent *intent;
    const struct ow_identity *identity;
    const json_t *distinct_from;
    char **id;
};

static enum ow_code weigh_repeat(struct ow_transaction *tx, struct ow_operation **other,
                                 void *context, struct ow_error *err)
{
    (void)err;
    const struct repetition *it = context;
    if (!*it->id &&
        ow_tool_call_repeats(*other, it->identity, it->distinct_from, it->intent, tx->now))
        *it->id = ow_copy((*other)->identity.id);
    return OW_OK;
}

enum ow_code ow_tool_call_find_repeat(struct ow_transaction *tx, const struct ow_intent *intent,
                                      const struct ow_identity *identity,
                                      const json_t *distinct_from, char **id, struct ow_error *err)
{
    const struct ow_selection selection = ow_repeatable_calls(identity, intent, tx->now);
    return ow_operations_visit(tx, &selection, weigh_repeat,
                               &(struct repetition){intent, identity, distinct_from, id}, err);
}

static enum ow_code refuse_held(struct ow_transaction *tx, struct ow_turn *turn,
                                const struct ow_survey *survey, struct ow_error *err)
{
    struct ow_operation *holder = survey->decisive->operation;
    const char *id = holder->identity.id;
    json_t *holders = ow_survey_holders(survey);
    char *ids = ow_json_write(holders);
    ow_name_holder(tx, holder->identity.caller, holder);
    if (survey->decisive->ruling == OW_RULING_HELD_ONCE) {
        ow_tool_call_attach(turn->call_serial, holder);
        json_object_set_new(tx->document, "earlier", ow_record_of(holder, turn->intent, true));
        survey->decisive->operation = turn->operation;
        turn->operation = holder;
        turn->is_shown = true;
        ow_fail(err, OW_HELD,
                "held, and nothing was sent: the earlier call %s succeeded, and its outcome has "
                "not reached you until now. If this call was a retry of it, nothing is left to do. "
                "If it is another action, call again",
                id);
    } else {
        ow_fail(err, OW_HELD,
                "held, and nothing was sent: this could be the earlier call %s (%s) in other "
                "words, and that may have taken effect. Ask for its outcome first. Only if this "
                "is another action, call again with distinct_from %s",
                id, ow_state_names[ow_facts_state(&holder->facts)], ids);
    }
    free(ids);
    json_decref(holders);
    return OW_HELD;
}

enum ow_code ow_tool_call_admit(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_error *err)
{
    struct ow_operation *operation = turn->operation;
    struct ow_survey survey = {.identity = &operation->identity,
                               .distinct_from = operation->facts.distinct_from,
                               .rules.hold_window_ms = turn->intent->hold_window_ms};
    ow_tool_call_await(tx, operation);
    enum ow_code code = OW_OK;
    if (!*operation->identity.subject && turn->intent->holds_repeats)
        code = ow_survey_take(tx, &survey, err);
    if (code == OW_OK)
        code = survey.decisive ? refuse_held(tx, turn, &survey, err)
                               : ow_survey_set_apart(tx, &survey, err);
    ow_survey_free(&survey);
    return code;
}

enum ow_code ow_tool_call_join(struct ow_transaction *tx, struct ow_turn *turn, const char *caller,
                               struct ow_error *err)
{
    struct ow_operation *operation = turn->operation;
    if (!turn->call_serial || !ow_tool_call_is_heard_by_record(operation, caller))
        return OW_OK;
    bool is_running = ow_facts_open(&operation->facts) && !operation->facts.pause;
    if (is_running && !ow_facts_first_doubt(&operation->facts))
        ow_tool_call_await(tx, operation);
    ow_tool_call_attach(turn->call_serial, operation);
    return operation->facts.length > operation->stored_length
               ? ow_store_append(tx->store, operation, err)
               : OW_OK;
}

enum ow_code ow_tool_call_note(struct ow_transaction *tx, int64_t serial,
                               const struct ow_told *told, struct ow_error *err)
{
    struct ow_operation *call = NULL;
    bool is_error = false;
    enum ow_code code = serial ? ow_store_load(tx->store, serial, &call, err) : OW_OK;
    if (call)
        code = has_tool_error(tx, call, &is_error, err);
    if (call && code == OW_OK && call->facts.hearing != OW_HEARING_NO_CALL) {
        enum ow_hearing hearing =
            told ? ow_hearing_after(&call->facts, *told, is_error) : OW_HEARING_UNHEARD;
        const struct ow_entry entry = {
            .kind = hearing == OW_HEARING_HEARD ? OW_ENTRY_HEARD : OW_ENTRY_UNHEARD, .at = tx->now};
        if (hearing != call->facts.hearing) {
            ow_operation_append(call, &entry);
            code = ow_store_append(tx->store, call, err);
        }
    }
    ow_operation_free(call);
    return code;
}
