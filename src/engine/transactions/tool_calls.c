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

bool ow_tool_call_is_orphan(const struct ow_transaction *tx, const struct ow_operation *operation)
{
    return operation->facts.hearing != OW_HEARING_HEARD &&
           !ow_store_worker_lives(tx->store, operation->facts.listener);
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

enum ow_code ow_has_tool_error(struct ow_transaction *tx, const struct ow_operation *operation,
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
    json_t *holders = ow_survey_holders(survey);
    char *ids = ow_json_write(holders);
    ow_name_holder(tx, survey->identity->caller, holder);
    const char *id = ow_json_text(tx->document, "held_by");
    if (survey->decisive->ruling == OW_RULING_HELD_ONCE && !survey->decisive->is_foreign) {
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
                "words or through another tool, and that may have taken effect. Ask for its "
                "outcome first. Only if this "
                "is another action, call again with distinct_from %s",
                id, ow_state_names[ow_facts_state(&holder->facts)], ids);
    }
    free(ids);
    json_decref(holders);
    return OW_HELD;
}

enum ow_code ow_tool_call_survey(struct ow_transaction *tx, const struct ow_turn *turn,
                                 const struct ow_identity *identity, const json_t *distinct_from,
                                 struct ow_survey *survey, struct ow_error *err)
{
    *survey =
        (struct ow_survey){.identity = identity,
                           .content = turn->content,
                           .distinct_from = distinct_from,
                           .rules.hold_window_ms = turn->intent->hold_window_ms,
                           .holds_rewordings = !*identity->subject && turn->intent->holds_repeats};
    return turn->call_serial ? ow_survey_take(tx, survey, err) : OW_OK;
}

enum ow_code ow_tool_call_admit(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_survey *survey, struct ow_error *err)
{
    ow_tool_call_await(tx, turn->operation);
    return survey->decisive ? refuse_held(tx, turn, survey, err)
                            : ow_survey_set_apart(tx, survey, err);
}

enum ow_code ow_tool_call_join(struct ow_transaction *tx, struct ow_turn *turn, const char *caller,
                               struct ow_error *err)
{
    struct ow_operation *operation = turn->operation;
    if (!turn->call_serial || !ow_tool_call_is_heard_by_record(operation, caller))
        return OW_OK;
    bool is_running = ow_facts_open(&operation->facts) && !operation->facts.pause;
    if ((is_running && !ow_facts_first_doubt(&operation->facts)) ||
        (operation->facts.hearing != OW_HEARING_NO_CALL && ow_tool_call_is_orphan(tx, operation)))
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
        code = ow_has_tool_error(tx, call, &is_error, err);
    if (call && code == OW_OK && call->facts.hearing != OW_HEARING_NO_CALL) {
        enum ow_hearing hearing =
            told ? ow_hearing_after(&call->facts, *told, is_error) : OW_HEARING_UNHEARD;
        int64_t worker = ow_store_worker(tx->store);
        bool is_own = worker == call->facts.listener;
        const struct ow_entry entry = {.kind = hearing != OW_HEARING_HEARD ? OW_ENTRY_UNHEARD
                                               : is_own                    ? OW_ENTRY_HEARD
                                                                           : OW_ENTRY_SHOWN,
                                       .at = tx->now,
                                       .worker = is_own ? 0 : worker};
        if (is_own ? hearing != call->facts.hearing
                   : hearing == OW_HEARING_HEARD && !ow_call_was_shown(&call->facts, worker)) {
            ow_operation_append(call, &entry);
            code = ow_store_append(tx->store, call, err);
        }
    }
    ow_operation_free(call);
    return code;
}
