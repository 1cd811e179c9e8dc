/* People's actions on an operation: who may, what they must say, and what holds them back. */
#include "base/json.h"
#include "base/log.h"
#include "base/words.h"
#include "core/action.h"
#include "core/hold.h"
#include "core/revision.h"
#include "engine/calls.h"
#include "engine/driver.h"
#include "engine/input.h"
#include "engine/subject.h"
#include "engine/turn.h"

enum { NOTE_BYTES_MAX = 2000 };

/* clang-format off */
#define NOTE {"note", JSON_STRING, false}
#define REVISION {"revision", JSON_INTEGER, false}
/* clang-format on */

static const struct {
    bool owner_may;
    enum ow_role role;
    struct ow_member body[6];
} actions[] = {
    [OW_ACTION_RESUME] = {true, OW_ROLE_OPERATOR, {NOTE, REVISION}},
    [OW_ACTION_RECHECK] = {true, OW_ROLE_OPERATOR, {REVISION}},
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
                            REVISION}},
    [OW_ACTION_ACKNOWLEDGE] = {false, OW_ROLE_OPERATOR, {NOTE, REVISION}},
    [OW_ACTION_RETRY] = {false, OW_ROLE_OPERATOR, {NOTE, REVISION}},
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

static enum ow_code check_body(const struct ow_job *job, struct ow_error *err)
{
    if (ow_input_check(job->input, actions[job->action].body, err) != OW_OK)
        return err->code;
    size_t note_bytes = json_string_length(json_object_get(job->input, "note"));
    if (note_bytes > NOTE_BYTES_MAX)
        return ow_fail(err, OW_INVALID, "a note has at most %d bytes", NOTE_BYTES_MAX);
    if (job->action != OW_ACTION_RESOLVE)
        return OW_OK;
    if (ow_word_index(ow_resolution_names, ow_json_text(job->input, "outcome")) < 0)
        return ow_fail(err, OW_INVALID, "the outcome is applied, not_applied or abandon");
    if (note_bytes == 0)
        return ow_fail(err, OW_INVALID, "the note must say what you saw at the destination");
    return OW_OK;
}

static enum ow_code check_revision(const struct ow_job *job, struct ow_error *err)
{
    const json_t *seen = json_object_get(job->input, "revision");
    if (!json_is_integer(seen) ||
        json_integer_value(seen) == (json_int_t)ow_revision_of(job->operation))
        return OW_OK;
    return ow_fail(err, OW_WRONG_STATE, "cannot %s %s: it has changed since you saw it; look again",
                   ow_action_names[job->action], job->id);
}

static enum ow_code apply(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_action action = {
        .kind = job->action,
        .by = job->actor,
        .note = ow_json_text(job->input, "note"),
        .version = ow_json_text(job->input, "version"),
    };
    const struct ow_step_facts *step = ow_step_to_resolve(&job->operation->facts);
    if (action.kind == OW_ACTION_RESOLVE && step) {
        action.resolution = (enum ow_resolution)ow_word_index(ow_resolution_names,
                                                              ow_json_text(job->input, "outcome"));
        action.attempts_seen = (size_t)json_integer_value(json_object_get(job->input, "attempt"));
        if (ow_turn_complete_result(job, store, step->name, ow_input_member(job->input, "result"),
                                    &action.result, err) != OW_OK)
            return err->code;
    }
    enum ow_code code = ow_act(job->operation, job->intent, &action, ow_now(), err);
    json_decref(action.result);
    return code;
}

/* An approval or a retry lets the operation send, so it faces the holds as a new one would. */
static enum ow_code readmit(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    if (job->action == OW_ACTION_RETRY &&
        ow_subject_allows_retry(store, job->operation, job->intent, err) != OW_OK)
        return err->code;
    if (ow_subject_admit(store, job->operation, job->intent, &job->answer, err) != OW_OK)
        return err->code;
    return ow_subject_supersede(store, job->operation, job->intent, err);
}

static enum ow_code plan_recheck(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_operation *newer = NULL;
    enum ow_code code = ow_subject_replacement(store, job->operation, job->intent, &newer, err);
    if (newer) {
        char *name = ow_name_for(job->roles ? newer->identity.caller : job->actor, newer);
        code =
            ow_fail(err, OW_WRONG_STATE,
                    "cannot recheck %s: it was replaced by a newer version, %s. Recheck that one",
                    job->id, name);
        free(name);
    }
    ow_operation_free(newer);
    job->is_recheck = job->intent->check.kind != OW_CHECK_NONE;
    return code;
}

static enum ow_code act(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    if (ow_job_find(job, store, err) != OW_OK)
        return err->code;
    const struct ow_facts *facts = &job->operation->facts;
    ow_write_off_lost_attempt(job->operation, job->intent, store);
    size_t length = facts->length;
    if (check_revision(job, err) != OW_OK || apply(job, store, err) != OW_OK)
        return err->code;

    bool lets_it_send = job->action == OW_ACTION_APPROVE || job->action == OW_ACTION_RETRY;
    if (lets_it_send && facts->length > length && readmit(job, store, err) != OW_OK)
        return err->code;
    job->replayed = true;
    if ((job->action == OW_ACTION_RECHECK && plan_recheck(job, store, err) != OW_OK) ||
        (job->action == OW_ACTION_RESUME && ow_turn_recheck_if_lapsed(job, store, err) != OW_OK) ||
        ow_turn_take(job, store, err) != OW_OK)
        return err->code;
    return ow_calls_join(job, store, err);
}

static void log_decision(const struct ow_job *job)
{
    const struct ow_identity *identity = &job->operation->identity;
    const char *action = ow_action_names[job->action];
    json_t *fields =
        json_pack("{ss ss ss ss ss ss*}", "id", identity->id, "caller", identity->caller,
                  "destination", identity->destination, "by", job->actor, "action", action,
                  "outcome", ow_json_text(job->input, "outcome"));
    ow_log_event(OW_LOG_INFO, "decision", fields, "%s chose to %s %s", job->actor, action,
                 identity->id);
    json_decref(fields);
}

static void finish(struct ow_job *job, const struct ow_error *err)
{
    bool is_decision = job->action != OW_ACTION_RESUME && job->action != OW_ACTION_RECHECK;
    if (err->code == OW_OK && is_decision && job->engine->keeps_running &&
        job->operation->facts.length > job->length_before)
        log_decision(job);
    ow_driver_take_request(job, err);
}

void ow_engine_act(struct ow_engine *engine, const struct ow_actor *actor,
                   const struct ow_reference *reference, const char *action, const json_t *body,
                   const struct ow_listener *listener)
{
    struct ow_job *job = ow_job_new(engine, actor, listener, act);
    int kind = ow_word_index(ow_action_names, action);
    job->finish = finish;
    job->input = body ? json_deep_copy(body) : json_object();
    ow_job_refer(job, reference);
    if (kind < 0) {
        ow_fail(&job->refusal, OW_NOT_FOUND, "there is no action \"%.40s\"", action);
    } else if (ow_actor_check_access(actor, reference->caller, action, &job->refusal) == OW_OK) {
        job->action = (enum ow_action_kind)kind;
        check_body(job, &job->refusal);
    }
    ow_secrets_hide_in(&engine->config->secrets, json_object_get(job->input, "note"));
    ow_job_run(job, OW_WRITES);
}
