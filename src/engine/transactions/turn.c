#include "engine/transactions/turn.h"

#include "base/json.h"
#include "config/hiding.h"
#include "core/action.h"
#include "core/watch.h"
#include "engine/transactions/article/files.h"
#include "engine/transactions/article/revising.h"
#include "engine/transactions/article/succession.h"
#include "engine/transactions/bindings.h"
#include "engine/transactions/denials.h"
#include "engine/transactions/notices.h"
#include "engine/transactions/pacing.h"
#include "engine/transactions/subject.h"
#include "engine/transactions/subject_memory.h"
#include "engine/transactions/target.h"

/* A lease only saves effort, so it need not be exact. */
#define LEASE_MS OW_MINUTE_MS
/* Time for another process to take up an operation that only it can look for. */
#define HANDOVER_MS (3 * OW_SECOND_MS)

void ow_turn_free(struct ow_turn *turn)
{
    ow_operation_free(turn->operation);
    json_decref(turn->content);
    json_decref(turn->previous);
    ow_spool_free(turn->spool);
    json_decref(turn->last_result);
    json_decref(turn->credentials);
    ow_text_free(&turn->answer);
}

void ow_turn_hold(const struct ow_transaction *tx, struct ow_turn *turn,
                  struct ow_operation *operation)
{
    turn->operation = operation;
    turn->intent = ow_intent_of(tx->config, operation);
    turn->length_before = operation->stored_length;
    turn->is_replay = true;
    ow_write_off_lost_attempt(tx, operation);
}

void ow_turn_accept(const struct ow_transaction *tx, struct ow_turn *turn,
                    const struct ow_identity *identity, struct ow_entry accepted)
{
    accepted.kind = OW_ENTRY_ACCEPTED;
    accepted.at = tx->now;
    accepted.plan = turn->intent->plan.text;
    accepted.steps = ow_intent_step_count(turn->intent, accepted.items);
    turn->operation = ow_operation_new(identity);
    turn->is_new = true;
    json_t *about = json_incref(accepted.about);
    if (*turn->trace.text) {
        accepted.about = about = about ? about : json_object();
        ow_json_set_text(about, "traceparent", turn->trace.text);
    }
    ow_operation_append(turn->operation, &accepted);
    json_decref(about);
}

static enum ow_code load_content(struct ow_transaction *tx, struct ow_turn *turn,
                                 struct ow_error *err)
{
    return turn->content
               ? OW_OK
               : ow_store_content(tx->store, turn->operation->serial, &turn->content, err);
}

enum ow_code ow_turn_complete_result(struct ow_transaction *tx, struct ow_turn *turn,
                                     const char *step, json_t *result, json_t **out,
                                     struct ow_error *err)
{
    const struct ow_operation *operation = turn->operation;
    const struct ow_step *planned = turn->intent ? ow_intent_step(turn->intent, step) : NULL;
    *out = NULL;
    if (planned && planned->provides) {
        if (load_content(tx, turn, err) != OW_OK)
            return err->code;
        struct ow_hex key = ow_key_of(&operation->identity, ow_step_key_name(planned));
        struct ow_bindings bindings;
        struct ow_error ignored;
        /* The step was applied, and that must be recorded even if these fields cannot be made. */
        if (ow_bindings_make(turn->intent, operation, turn->content, NULL, &bindings, &ignored) ==
            OW_OK) {
            json_object_update(bindings.result, result);
            struct ow_values values = ow_bindings_values(&bindings, operation, planned);
            values.key = key.text;
            (void)ow_template_render(planned->provides, &values, out, &ignored);
        }
        ow_bindings_free(&bindings);
    }
    if (!*out)
        *out = json_object();
    json_object_update(*out, result);
    if (!turn->credentials)
        turn->credentials = json_object();
    ow_credentials_take_from_result(*out, turn->intent ? turn->intent->used_results : *out,
                                    turn->credentials);
    return OW_OK;
}

static bool asks_destination(enum ow_move move)
{
    return move == OW_MOVE_SEND || move == OW_MOVE_LOOK || move == OW_MOVE_CHECK;
}

static bool is_for_another_process(const struct ow_transaction *tx, const struct ow_turn *turn)
{
    const struct ow_operation *operation = turn->operation;
    const struct ow_lookup *lookup = turn->intent->steps[0].lookup;
    bool needs_server = ow_facts_all_applied(&operation->facts)
                            ? turn->intent->check.needs_wrapped_server
                            : lookup && lookup->needs_wrapped_server;
    return needs_server && !ow_same(turn->wrapped_server, operation->identity.destination) &&
           tx->now < operation->facts.patient_from_at + HANDOVER_MS;
}

/* Puts off a move that cannot be made now. */
static void make_room(const struct ow_transaction *tx, struct ow_turn *turn)
{
    struct ow_decision *decision = &turn->decision;
    if (!turn->may_start && decision->move != OW_MOVE_STOP && decision->move != OW_MOVE_RECORD)
        decision->move = OW_MOVE_AWAIT_VERDICT;
    if ((decision->move == OW_MOVE_LOOK || decision->move == OW_MOVE_CHECK) &&
        is_for_another_process(tx, turn))
        *decision = (struct ow_decision){.move = OW_MOVE_WAIT, .until_at = tx->now + OW_SECOND_MS};
    if (!asks_destination(decision->move) || turn->has_slot)
        return;
    struct ow_slots *slots = ow_slots_of(tx, turn->intent);
    turn->has_slot = ow_slots_take(slots);
    turn->needs_slot = !turn->has_slot;
    if (turn->has_slot)
        turn->slot = slots;
    else
        *decision = (struct ow_decision){.move = OW_MOVE_WAIT};
}

static enum ow_code decide_once(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_error *err)
{
    struct ow_operation *operation = turn->operation;
    const struct ow_intent *intent = turn->intent;
    const struct ow_facts *facts = &operation->facts;
    struct ow_surroundings around = {
        .now = tx->now,
        .clock = tx->clock,
        .is_ledger_new = tx->now < tx->age.is_new_until_at && !intent->base,
        .worker = ow_store_worker(tx->store),
        .permitted = intent->is_relayed || ow_caller_may(tx->config, operation->identity.caller,
                                                         intent->destination, intent->name),
        .client_route = turn->client_route};
    bool is_idle = ow_facts_open(facts) && !facts->pause && !ow_facts_attempt_out(facts);
    const struct ow_step *step = is_idle ? ow_next_step(facts, intent) : NULL;

    enum ow_code code = OW_OK;
    if (step)
        code = ow_subject_survey(tx, operation, intent, step, &around, err);
    if (step && code == OW_OK)
        code = ow_denials_read(tx, &operation->identity, intent, step, &around.denials, err);
    if (!step && (is_idle || ow_is_watched(facts)))
        code = ow_subject_survey_for_watch(tx, operation, intent, &around, err);
    if (code == OW_OK) {
        turn->decision = ow_decide(facts, intent, &around);
        make_room(tx, turn);
        code = asks_destination(turn->decision.move) ? ow_pace_turn(tx, turn, err) : OW_OK;
    }
    enum ow_move move = turn->decision.move;
    struct ow_entry entry = turn->decision.entry;
    if (code == OW_OK && move == OW_MOVE_SEND && entry.attempt == 1 && intent->article)
        code = ow_succession_describe(tx->store, operation, &entry.about, err);
    if (code == OW_OK && (move == OW_MOVE_RECORD || move == OW_MOVE_SEND))
        ow_operation_append(operation, &entry);
    json_decref(entry.about);
    json_decref(around.created);
    return code;
}

static bool is_driven_elsewhere(const struct ow_transaction *tx,
                                const struct ow_operation *operation)
{
    bool has_news = operation->facts.length > operation->stored_length;
    return !has_news && (ow_operation_standing(operation).marks & OW_MARK_RUNNING) &&
           operation->driver != 0 && operation->driver != ow_store_worker(tx->store) &&
           tx->now < operation->lease_end_at && ow_store_worker_lives(tx->store, operation->driver);
}

/* A resume that only ran into the same pause leaves no trace, so that a caller who keeps asking
 * costs no writes. */
static void forget_idle_resume(struct ow_operation *operation)
{
    size_t stored = operation->stored_length;
    if (stored == 0 || operation->facts.length != stored + 2)
        return;
    const struct ow_entry *entries = &operation->evidence[stored - 1];
    if (entries[0].kind == OW_ENTRY_PAUSED && entries[1].kind == OW_ENTRY_RESUMED &&
        entries[2].kind == OW_ENTRY_PAUSED && entries[0].pause == entries[2].pause)
        ow_operation_rewind(operation, stored);
}

/* Whether the running operation has changed hands. */
static bool claim(const struct ow_transaction *tx, struct ow_turn *turn)
{
    struct ow_operation *operation = turn->operation;
    const struct ow_decision *decision = &turn->decision;
    int64_t before = operation->driver;
    if (decision->move == OW_MOVE_AWAIT_VERDICT)
        return false;
    if (decision->move == OW_MOVE_STOP ||
        (decision->move == OW_MOVE_WAIT && is_for_another_process(tx, turn))) {
        operation->driver = operation->lease_end_at = 0;
        return false;
    }
    operation->driver = ow_store_worker(tx->store);
    operation->lease_end_at = decision->move == OW_MOVE_SEND
                                  ? decision->entry.until_at + OW_VERDICT_GRACE_MS
                                  : ow_later(tx->now, decision->until_at) + LEASE_MS;
    return before != operation->driver;
}

static enum ow_code save(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err)
{
    struct ow_operation *operation = turn->operation;
    if (!claim(tx, turn) && operation->facts.length == operation->stored_length)
        return OW_OK;
    if (ow_subject_remember(tx->store, operation, turn->intent, err) != OW_OK ||
        ow_revising_remember(tx, operation, err) != OW_OK)
        return err->code;
    return ow_store_with_notices(tx, operation, turn->content, err);
}

/* Reads what the loop needs for the move. A client that carries the send has that itself. */
static enum ow_code equip(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err)
{
    const struct ow_intent *intent = turn->intent;
    enum ow_move move = turn->decision.move;
    if (!asks_destination(move) || !intent || (move == OW_MOVE_SEND && turn->client_route))
        return OW_OK;
    /* The target may have been mended since the operation was accepted. */
    if (move == OW_MOVE_SEND && !turn->is_new &&
        ow_target_bind(tx, intent->destination, err) != OW_OK)
        return err->code;
    if (load_content(tx, turn, err) != OW_OK)
        return err->code;
    if (intent->uses_last_result &&
        ow_subject_last_result(tx->store, turn->operation, &turn->last_result, err) != OW_OK)
        return err->code;
    if (move == OW_MOVE_CHECK && intent->check.reads_previous)
        return ow_subject_previous(tx, turn->operation, &turn->previous, err);
    return move == OW_MOVE_SEND && intent->article ? ow_spool_make(turn, tx->store, err) : OW_OK;
}

enum ow_code ow_turn_take(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err)
{
    if (turn->is_recheck) {
        turn->decision.move = OW_MOVE_CHECK;
        return equip(tx, turn, err);
    }
    if (!turn->intent) {
        turn->decision.move = OW_MOVE_STOP;
    } else if (is_driven_elsewhere(tx, turn->operation)) {
        turn->decision.move = OW_MOVE_AWAIT_VERDICT;
    } else {
        do {
            if (decide_once(tx, turn, err) != OW_OK)
                return err->code;
        } while (turn->decision.move == OW_MOVE_RECORD);
        forget_idle_resume(turn->operation);
    }
    if (equip(tx, turn, err) != OW_OK || save(tx, turn, err) != OW_OK)
        return err->code;
    return turn->decision.move == OW_MOVE_SEND ? ow_pace_count_send(tx, turn, err) : OW_OK;
}

enum ow_code ow_turn_resume(struct ow_transaction *tx, struct ow_turn *turn, const char *by,
                            const char *note, bool waits, struct ow_error *err)
{
    const struct ow_action resume = {.kind = OW_ACTION_RESUME, .by = by, .note = note};
    const struct ow_facts *facts = &turn->operation->facts;
    enum ow_code code = ow_act(turn->operation, turn->intent, &resume, tx->now, err);
    if (code == OW_OK && waits && facts->has_lapsed && !facts->is_pruned && turn->intent &&
        turn->intent->check.kind != OW_CHECK_NONE) {
        struct ow_operation *newer = NULL;
        code = ow_subject_replacement(tx->store, turn->operation, turn->intent, &newer, err);
        turn->is_recheck = !newer;
        ow_operation_free(newer);
    }
    return code == OW_OK ? ow_turn_take(tx, turn, err) : code;
}
