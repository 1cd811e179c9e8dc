/* All that a person needs to decide on one operation, read in one transaction. */
#include "base/diff.h"
#include "base/json_write.h"
#include "core/record.h"
#include "core/revision.h"
#include "engine/outline.h"
#include "engine/query.h"
#include "engine/subject.h"

/* Each search for the shortest difference is bounded, but all other work waits for their sum. */
enum { FIELDS_SEARCHED_MAX = 32 };

/* `as_json` keeps "1" apart from 1, and "" from no field at all. */
static json_t *text_of(json_t *value, bool as_json)
{
    if (!value)
        return json_string("");
    if (!as_json)
        return json_incref(value);
    struct ow_text text = {0};
    ow_text_add_canonical_json(&text, value);
    json_t *string = json_stringn(text.bytes, text.length);
    ow_text_free(&text);
    return string;
}

static bool is_prose(const json_t *value)
{
    return !value || json_string_length(value) > 0;
}

static json_t *difference_of(json_t *before, json_t *after)
{
    json_t *names = json_copy(after);
    json_object_update_missing(names, before);
    json_t *fields = json_array();
    for (void *each = json_object_iter(names); each; each = json_object_iter_next(names, each)) {
        const char *name = json_object_iter_key(each);
        json_t *old = json_object_get(before, name);
        json_t *new = json_object_get(after, name);
        if (json_equal(old, new))
            continue;
        bool as_json = !is_prose(old) || !is_prose(new);
        json_t *old_text = text_of(old, as_json);
        json_t *new_text = text_of(new, as_json);
        json_t *runs = json_array_size(fields) < FIELDS_SEARCHED_MAX
                           ? ow_diff(old_text, new_text)
                           : ow_diff_whole(old_text, new_text);
        json_array_append_new(fields, json_pack("{ss so}", "field", name, "runs", runs));
        json_decref(old_text);
        json_decref(new_text);
    }
    json_decref(names);
    return fields;
}

static enum ow_code add_previous(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_operation *published = NULL;
    json_t *content = NULL;
    struct ow_selection earlier = ow_subject_selection(&job->operation->identity, 0);
    earlier.caller = job->roles ? NULL : job->actor;
    earlier.before_serial = job->operation->serial;
    enum ow_code code = ow_subject_newest_published(store, earlier, &published, err);
    if (code == OW_OK && published)
        code = ow_store_content(store, published->serial, &content, err);
    if (code == OW_OK && published) {
        bool has_both = json_is_object(content) && json_is_object(job->content);
        json_object_set_new(
            job->answer, "previous",
            json_pack("{ss ss ss ss so*}", "id", published->identity.id, "caller",
                      published->identity.caller, "version", published->identity.version,
                      "created_at", ow_time_format(published->facts.created_at).text, "difference",
                      has_both ? difference_of(content, job->content) : NULL));
    }
    json_decref(content);
    ow_operation_free(published);
    return code;
}

/* Tries the action in memory, so that core alone says what a state admits. */
static bool would_take_effect(const struct ow_job *job, enum ow_action_kind kind)
{
    struct ow_operation *operation = job->operation;
    size_t length = operation->facts.length;
    const struct ow_action action = {.kind = kind,
                                     .by = job->actor,
                                     .version = operation->identity.version,
                                     .resolution = OW_RESOLVE_ABANDON,
                                     .attempts_seen = operation->facts.attempt_count};
    if (ow_act(operation, job->intent, &action, ow_now(), &(struct ow_error){0}) != OW_OK)
        return false;
    if (operation->facts.length == length)
        return kind == OW_ACTION_RECHECK && job->intent && job->intent->check.kind != OW_CHECK_NONE;
    ow_operation_rewind(operation, length);
    return true;
}

static json_t *actions_of(const struct ow_job *job)
{
    const struct ow_actor actor = {job->actor, job->roles};
    json_t *actions = json_object();
    for (size_t kind = 0; ow_action_names[kind]; kind++) {
        struct ow_error refusal;
        if (!would_take_effect(job, (enum ow_action_kind)kind))
            continue;
        bool is_allowed = ow_actor_check_access(&actor, job->operation->identity.caller,
                                                ow_action_names[kind], &refusal) == OW_OK;
        json_object_set_new(actions, ow_action_names[kind],
                            json_pack("{sb ss*}", "allowed", is_allowed, "reason",
                                      is_allowed ? NULL : refusal.message));
    }
    return actions;
}

/* A mere caller sees no target and no request: with a webhook's address, it could go round us. */
static enum ow_code read_review(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    if (ow_job_find_current(job, store, err) != OW_OK ||
        ow_store_content(store, job->operation->serial, &job->content, err) != OW_OK)
        return err->code;
    const struct ow_config *config = job->engine->config;
    const struct ow_operation *operation = job->operation;
    const struct ow_destination *destination =
        job->intent && job->roles ? ow_config_destination(config, job->intent->destination) : NULL;
    json_t *actions = actions_of(job);
    const struct ow_step_facts *doubtful = ow_step_to_resolve(&operation->facts);
    job->answer = json_pack(
        "{so sI sO? ss* so ss* so}", "operation", ow_record_of(operation, job->intent, true),
        "revision", (json_int_t)ow_revision_of(operation), "content", job->content, "target",
        destination ? destination->target : NULL, "actions", actions, "step_in_doubt",
        doubtful ? doubtful->name : NULL, "evidence", ow_operation_evidence(operation));
    if (job->intent) {
        json_t *plan =
            ow_outline_operation(config, job->intent, operation, job->roles ? job->content : NULL);
        if (!ow_same(operation->facts.plan, job->intent->plan.text))
            json_object_set_new(plan, "has_changed", json_true());
        json_object_set_new(job->answer, "plan", plan);
    }
    return add_previous(job, store, err);
}

void ow_engine_review(struct ow_engine *engine, const struct ow_actor *actor,
                      const struct ow_reference *reference, const struct ow_listener *listener)
{
    struct ow_job *job = ow_job_new(engine, actor, listener, read_review);
    ow_job_refer(job, reference);
    ow_job_run(job, OW_READS);
}
