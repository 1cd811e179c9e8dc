/* People's actions on an operation: who may, what they must say, and what holds them back. */
#include "base/json.h"
#include "base/words.h"
#include "core/hold.h"
#include "core/subject.h"
#include "engine/transactions/input.h"
#include "engine/transactions/requests.h"
#include "engine/transactions/restoration.h"
#include "engine/transactions/review.h"
#include "engine/transactions/subject.h"
#include "engine/transactions/subject_memory.h"
#include "engine/transactions/tool_calls.h"

enum { NOTE_BYTES_MAX = 2000 };

/* clang-format off */
#define NOTE {"note", JSON_STRING, false}
#define REVISION {"revision", JSON_INTEGER, false}
#define UNCHECKED {"unchecked", JSON_TRUE, false}
/* clang-format on */

static const struct {
    bool owner_may;
    enum ow_role role;
    struct ow_member body[7];
} actions[] = {
    [OW_ACTION_RESUME] = {true, OW_ROLE_OPERATOR, {NOTE, REVISION}},
    [OW_ACTION_RECHECK] = {true, OW_ROLE_OPERATOR, {{"audit", JSON_TRUE, false}, REVISION}},
    [OW_ACTION_CANCEL] = {true, OW_ROLE_OPERATOR, {NOTE, REVISION}},
    [OW_ACTION_APPROVE] = {false,
                           OW_ROLE_APPROVER,
                           {{"version", JSON_STRING, true}, NOTE, REVISION}},
    [OW_ACTION_REJECT] = {false, OW_ROLE_APPROVER, {NOTE, REVISION}},
    [OW_ACTION_RESOLVE] = {false,
                           OW_ROLE_OPERATOR,
                           {{"outcome", JSON_STRING, true},
                            {"attempt", JSON_INTEGER, true},
                            {"note", JSON_STRING, true},
                            {"result", JSON_OBJECT, false},
                            UNCHECKED,
                            REVISION}},
    [OW_ACTION_CORRECT] = {false,
                           OW_ROLE_OPERATOR,
                           {{"result", JSON_OBJECT, true}, NOTE, UNCHECKED, REVISION}},
    [OW_ACTION_ACKNOWLEDGE] = {false, OW_ROLE_OPERATOR, {NOTE, REVISION}},
    [OW_ACTION_RETRY] = {false, OW_ROLE_OPERATOR, {{"in_bulk", JSON_TRUE, false}, NOTE, REVISION}},
};

enum ow_code ow_actor_check_access(const struct ow_actor *actor, const char *caller,
                                   const char *action, struct ow_error *err)
{
    bool is_owner = !caller || ow_same(actor->caller, caller);
    if (!is_owner && actor->roles == 0)
        return ow_fail(err, OW_FORBIDDEN,
                       "only an approver or an operator may name another caller's operation");
    int kind = ow_word_index(ow_action_names, action);
    if (kind < 0)
        return OW_OK;
    enum ow_role role = actions[kind].role;
    if (!(actor->roles & role) && !(is_owner && actions[kind].owner_may))
        return ow_fail(err, OW_FORBIDDEN, "only an %s may %s this operation",
                       role == OW_ROLE_APPROVER ? "approver" : "operator", action);
    if (kind == OW_ACTION_APPROVE && is_owner && !ow_same(actor->caller, OW_LOCAL_CALLER))
        return ow_fail(err, OW_FORBIDDEN,
                       "nobody approves with the token that submitted; another approver must. To "
                       "approve another caller's operation, name that caller");
    return OW_OK;
}

enum ow_code ow_action_read(const char *name, struct ow_action_request *request,
                            struct ow_error *err)
{
    int kind = ow_word_index(ow_action_names, name);
    if (kind < 0)
        return ow_fail(err, OW_NOT_FOUND, "there is no action \"%.40s\"", name);
    request->kind = (enum ow_action_kind)kind;
    if (ow_actor_check_access(&request->actor, request->reference.caller, name, err) != OW_OK ||
        ow_input_check(request->body, actions[kind].body, err) != OW_OK)
        return err->code;
    size_t note_bytes = json_string_length(json_object_get(request->body, "note"));
    if (note_bytes > NOTE_BYTES_MAX)
        return ow_fail(err, OW_INVALID, "a note has at most %d bytes", NOTE_BYTES_MAX);
    if (kind != OW_ACTION_RESOLVE)
        return OW_OK;
    if (ow_word_index(ow_resolution_names, ow_json_text(request->body, "outcome")) < 0)
        return ow_fail(err, OW_INVALID, "the outcome is applied, not_applied or abandon");
    if (note_bytes == 0)
        return ow_fail(err, OW_INVALID, "the note must say what you saw at the destination");
    return OW_OK;
}

/* The step whose result the action enters, or NULL. */
static const struct ow_step_facts *step_named(enum ow_action_kind kind,
                                              const struct ow_facts *facts)
{
    if (kind == OW_ACTION_CORRECT)
        return ow_step_to_correct(facts);
    return kind == OW_ACTION_RESOLVE ? ow_step_to_resolve(facts) : NULL;
}

static enum ow_code apply(struct ow_transaction *tx, const struct ow_action_request *request,
                          struct ow_turn *turn, struct ow_error *err)
{
    const json_t *body = request->body;
    struct ow_action action = {.kind = request->kind,
                               .by = request->actor.caller,
                               .note = ow_json_text(body, "note"),
                               .version = ow_json_text(body, "version")};
    if (action.kind == OW_ACTION_RESOLVE) {
        action.resolution =
            (enum ow_resolution)ow_word_index(ow_resolution_names, ow_json_text(body, "outcome"));
        action.attempts_seen = (size_t)json_integer_value(json_object_get(body, "attempt"));
    }
    const struct ow_step_facts *step = step_named(action.kind, &turn->operation->facts);
    if (step && ow_turn_complete_result(tx, turn, step->name, ow_input_member(body, "result"),
                                        &action.result, err) != OW_OK)
        return err->code;
    enum ow_code code = ow_act(turn->operation, turn->intent, &action, tx->now, err);
    json_decref(action.result);
    return code;
}

static enum ow_code check_current(struct ow_transaction *tx, const struct ow_actor *actor,
                                  const struct ow_operation *operation,
                                  const struct ow_intent *intent, struct ow_error *err)
{
    struct ow_operation *newer = NULL;
    enum ow_code code = ow_subject_replacement(tx->store, operation, intent, &newer, err);
    if (newer) {
        char *name = ow_name_for(actor->roles ? newer->identity.caller : actor->caller, newer);
        code =
            ow_fail(err, OW_WRONG_STATE,
                    "cannot recheck %s: it was replaced by a newer version, %s. Recheck that one",
                    operation->identity.id, name);
        free(name);
    }
    ow_operation_free(newer);
    return code;
}

/* An approval or a retry lets the operation send, so it faces the holds as a new one would. */
static bool lets_it_send(enum ow_action_kind kind)
{
    return kind == OW_ACTION_APPROVE || kind == OW_ACTION_RETRY;
}

enum ow_code ow_action_check_others(struct ow_transaction *tx, const struct ow_actor *actor,
                                    enum ow_action_kind kind, const struct ow_operation *operation,
                                    const struct ow_intent *intent, struct ow_error *err)
{
    if (kind == OW_ACTION_RECHECK)
        return check_current(tx, actor, operation, intent, err);
    if (kind == OW_ACTION_RETRY && (ow_gap_check(tx, err) != OW_OK ||
                                    ow_subject_allows_retry(tx, operation, intent, err) != OW_OK))
        return err->code;
    return lets_it_send(kind) ? ow_subject_admit(tx, operation, intent, err) : OW_OK;
}

/* Nobody has looked at this one, so it is retried only where no person could have meant otherwise.
 */
static enum ow_code check_fit_for_bulk(struct ow_transaction *tx,
                                       const struct ow_operation *operation, struct ow_error *err)
{
    const struct ow_entry *end = &operation->evidence[operation->facts.length - 1];
    while (end > operation->evidence && end->kind != OW_ENTRY_ENDED)
        end--;
    if (ow_facts_state(&operation->facts) != OW_STATE_DENIED)
        return ow_fail(err, OW_WRONG_STATE, "it is not denied");
    if (end->by)
        return ow_fail(err, OW_WRONG_STATE, "it was rejected by %s", end->by);
    struct ow_selection later = ow_on_subject(&operation->identity, 0);
    struct ow_operation *repeat = NULL;
    later.version = operation->identity.version;
    later.after_serial = operation->serial;
    enum ow_code code = ow_store_newest(tx->store, later, &repeat, err);
    if (repeat)
        code = ow_fail(err, OW_WRONG_STATE, "the same was asked for again, as %s",
                       repeat->identity.id);
    ow_operation_free(repeat);
    return code;
}

static enum ow_code decide(struct ow_transaction *tx, const struct ow_action_request *request,
                           struct ow_turn *turn, struct ow_error *err)
{
    enum ow_action_kind kind = request->kind;
    const struct ow_operation *operation = turn->operation;
    const struct ow_step_facts *by_hand = ow_step_to_correct(&operation->facts);
    const json_t *mistake = by_hand ? by_hand->result : NULL;
    size_t length = operation->facts.length;
    turn->is_audit = json_is_true(json_object_get(request->body, "audit"));
    if ((json_is_true(json_object_get(request->body, "in_bulk")) &&
         check_fit_for_bulk(tx, operation, err) != OW_OK) ||
        apply(tx, request, turn, err) != OW_OK)
        return err->code;
    bool has_effect = operation->facts.length > length || kind == OW_ACTION_RECHECK;
    if (has_effect &&
        (ow_action_check_others(tx, &request->actor, kind, operation, turn->intent, err) != OW_OK ||
         (lets_it_send(kind) && ow_subject_supersede(tx, operation, turn->intent, err) != OW_OK) ||
         (kind == OW_ACTION_CORRECT && ow_subject_correct(tx, operation, mistake, err) != OW_OK)))
        return err->code;
    if (kind == OW_ACTION_RECHECK)
        turn->is_recheck = turn->intent->check.kind != OW_CHECK_NONE;
    return ow_turn_take(tx, turn, err);
}

static enum ow_code hold(struct ow_transaction *tx, const struct ow_action_request *request,
                         struct ow_turn *turn, struct ow_error *err)
{
    const json_t *seen = json_object_get(request->body, "revision");
    struct ow_operation *operation = NULL;
    if (ow_operation_find(tx, &request->actor, &request->reference, &operation, err) != OW_OK)
        return err->code;
    ow_turn_hold(tx, turn, operation);
    /* With no caller named, a relayed operation may turn out to be another's. */
    if (ow_actor_check_access(&request->actor, operation->identity.caller,
                              ow_action_names[request->kind], err) != OW_OK)
        return err->code;
    return ow_review_check(tx->store, operation, turn->intent, request->kind, seen, err);
}

enum ow_code ow_action_run(struct ow_transaction *tx, const struct ow_action_request *request,
                           struct ow_turn *turn, struct ow_error *err)
{
    const char *by = request->actor.caller;
    if (hold(tx, request, turn, err) != OW_OK)
        return err->code;
    enum ow_code code =
        request->kind == OW_ACTION_RESUME
            ? ow_turn_resume(tx, turn, by, ow_json_text(request->body, "note"), request->waits, err)
            : decide(tx, request, turn, err);
    return code == OW_OK ? ow_tool_call_join(tx, turn, by, err) : code;
}

bool ow_action_has_claim(const struct ow_action_request *request)
{
    const json_t *body = request->body;
    return json_object_size(json_object_get(body, "result")) > 0 &&
           !json_is_true(json_object_get(body, "unchecked")) &&
           (request->kind == OW_ACTION_CORRECT ||
            ow_same(ow_json_text(body, "outcome"), "applied"));
}

enum ow_code ow_action_rehearse(struct ow_transaction *tx, const struct ow_action_request *request,
                                struct ow_turn *turn, const struct ow_step **step,
                                struct ow_error *err)
{
    if (hold(tx, request, turn, err) != OW_OK)
        return err->code;
    struct ow_operation *operation = turn->operation;
    const struct ow_step_facts *known = step_named(request->kind, &operation->facts);
    size_t length = operation->facts.length;
    *step = known && turn->intent && !turn->intent->is_relayed
                ? ow_intent_step(turn->intent, known->name)
                : NULL;
    if (apply(tx, request, turn, err) != OW_OK)
        return err->code;
    ow_operation_rewind(operation, length);
    if (!turn->content &&
        ow_store_content(tx->store, operation->serial, &turn->content, err) != OW_OK)
        return err->code;
    return ow_subject_last_result(tx->store, operation, &turn->last_result, err);
}
