/* An operator says that a subject was made without onceward, or is gone. */
#include <string.h>

#include "article/source/front_matter.h"
#include "base/json.h"
#include "engine/input.h"
#include "engine/job.h"
#include "engine/prelude.h"
#include "engine/subject.h"
#include "engine/target.h"

enum { TITLE_BYTES_MAX = 200 };
#define READING_MS (2 * OW_MINUTE_MS)

/* The intent's `adopt` is asked between two trips to the ledger. This is then the job's context. */
struct reading {
    struct ow_identity identity;
    json_t *known; /* The result that the subject has so far; may be NULL. */
    struct ow_prelude *prelude;
    char *title; /* May be NULL. */
};

static const struct ow_member adopt_members[] = {
    {"result", JSON_OBJECT, true},  {"destination", JSON_STRING, true},
    {"intent", JSON_STRING, false}, {"subject", JSON_STRING, true},
    {NULL, JSON_NULL, false},
};
static const struct ow_member *const release_members = adopt_members + 1;

/* Gives `result` to each step that creates; with none, it stands for the subject's last result. */
static enum ow_code assign(const struct ow_intent *intent, json_t *result, json_t *memory,
                           struct ow_error *err)
{
    json_t *created = json_object_get(memory, "created");
    for (size_t i = 0; i < intent->step_count; i++) {
        const struct ow_step *step = &intent->steps[i];
        if (!step->creates)
            continue;
        if (ow_result_check(step, result, err) != OW_OK)
            return err->code;
        json_object_set(created, step->name, result);
    }
    if (json_object_size(created) > 0)
        return OW_OK;
    if (!intent->uses_last_result)
        return ow_fail(err, OW_INVALID,
                       "%s.%s has no step with `creates: true`, so there is nothing to adopt",
                       intent->destination, intent->name);
    json_object_set(memory, "last", result);
    return ow_result_check(&intent->steps[intent->step_count - 1], result, err);
}

static void reading_free(void *context)
{
    struct reading *reading = context;
    json_decref(reading->known);
    ow_prelude_free(reading->prelude);
    free(reading->title);
    free(reading);
}

static enum ow_code plan_reading(struct ow_job *job, struct ow_store *store,
                                 const struct ow_subject *subject, struct ow_error *err)
{
    struct reading *reading = job->context = ow_alloc(1, sizeof *reading);
    job->free_context = reading_free;
    reading->identity = (struct ow_identity){job->actor,      "adopt",       subject->destination,
                                             subject->intent, subject->name, ""};
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(store, subject, &memory, err);
    json_t *created = json_object_iter_value(json_object_iter(json_object_get(memory, "created")));
    reading->known = json_incref(created ? created : json_object_get(memory, "last"));
    json_decref(memory);
    return code;
}

static struct ow_values values_of(const void *context)
{
    const struct ow_job *job = context;
    const struct reading *reading = job->context;
    return (struct ow_values){.identity = &reading->identity,
                              .created_at = ow_now(),
                              .key = OW_HARMLESS_WORD,
                              .result = json_object_get(job->input, "result"),
                              .last = reading->known};
}

/* It was read as `title`, or is in the front matter of a `source`. */
static char *title_in(const json_t *read)
{
    struct ow_front_matter front = {0};
    const char *title = ow_json_text(read, "title");
    if (!title && ow_json_text(read, "source") &&
        ow_front_matter_read(ow_json_text(read, "source"), "", &front, &(struct ow_error){0}) ==
            OW_OK)
        title = ow_json_text(front.fields, "title");
    char *shown = title ? ow_excerpt(title, strlen(title), TITLE_BYTES_MAX) : NULL;
    ow_front_matter_free(&front);
    return shown;
}

static void was_read(void *context, const struct ow_outcome *outcome)
{
    struct ow_job *job = context;
    struct reading *reading = job->context;
    if (outcome->verdict == OW_VERDICT_APPLIED)
        reading->title = title_in(outcome->result);
    else
        ow_fail(&job->refusal,
                outcome->verdict == OW_VERDICT_NOT_SENT ? OW_UNAVAILABLE : OW_INVALID,
                "nothing was adopted: %s", outcome->detail);
    ow_job_resume(job);
}

static void finish(struct ow_job *job, const struct ow_error *err)
{
    struct reading *reading = job->context;
    if (err->code != OW_OK || job->answer) {
        ow_job_reply(job, err);
        return;
    }
    ow_job_suspend(job);
    reading->prelude = ow_prelude_new(&(struct ow_prelude_terms){
        .routes = job->engine->routes,
        .secrets = &job->engine->config->secrets,
        .preliminaries = &job->intent->adopt,
        .deadline_at = ow_now() + READING_MS,
        .values = values_of,
        .done = was_read,
        .context = job,
    });
    ow_prelude_run(reading->prelude);
}

static enum ow_code replace_memory(struct ow_job *job, struct ow_store *store,
                                   const struct ow_subject *subject, json_t *memory,
                                   struct ow_error *err)
{
    const struct reading *reading = job->context;
    const char *title = reading ? reading->title : NULL;
    json_t *result = ow_input_member(job->input, "result");
    const struct ow_entry release = {
        .kind = OW_ENTRY_RELEASED,
        .at = ow_now(),
        .by = job->actor,
        .detail = result ? "the subject was adopted" : "the subject is gone",
    };
    ow_json_set_text(memory, "title", title);
    if (ow_target_bind(store, ow_config_destination(job->engine->config, subject->destination),
                       err) != OW_OK ||
        ow_subject_reset(store, subject, memory, &release, err) != OW_OK)
        return err->code;
    json_t *summary =
        !result ? json_string("Released. The next operation on this subject starts afresh.")
        : title
            ? json_sprintf("Adopted \"%s\". The next operation on this subject overwrites it and "
                           "creates nothing.",
                           title)
            : json_string(
                  "Adopted. The next operation on this subject takes it over and creates nothing.");
    job->answer = json_pack("{ss ss ss sO* ss* so}", "destination", subject->destination, "intent",
                            subject->intent, "subject", subject->name, "result", result, "title",
                            title, "summary", summary);
    return OW_OK;
}

static enum ow_code reset(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    const struct ow_intent *intent = job->intent;
    const struct ow_subject subject = {intent->destination, intent->name,
                                       ow_json_text(job->input, "subject")};
    json_t *result = ow_input_member(job->input, "result");
    json_t *memory = json_pack("{s{}}", "created");
    enum ow_code code = result ? assign(intent, result, memory, err) : OW_OK;
    if (code == OW_OK && result && intent->adopt.count > 0 && !job->context)
        code = plan_reading(job, store, &subject, err);
    else if (code == OW_OK)
        code = replace_memory(job, store, &subject, memory, err);
    json_decref(memory);
    return code;
}

static enum ow_code check_request(struct ow_job *job, const struct ow_member *members,
                                  struct ow_error *err)
{
    if (!(job->roles & OW_ROLE_OPERATOR))
        return ow_fail(err, OW_FORBIDDEN, "only an operator may adopt or release a subject");
    if (ow_input_check(job->input, members, err) != OW_OK ||
        ow_config_intent(job->engine->config, ow_json_text(job->input, "destination"),
                         ow_json_text(job->input, "intent"), &job->intent, err) != OW_OK)
        return err->code;
    const char *subject = ow_json_text(job->input, "subject");
    return *subject ? ow_subject_check(subject, err)
                    : ow_fail(err, OW_INVALID, "the subject is empty");
}

static void run(struct ow_job *job, const json_t *request, const struct ow_member *members)
{
    job->finish = finish;
    job->input = json_deep_copy(request);
    check_request(job, members, &job->refusal);
    ow_job_run(job, OW_WRITES);
}

void ow_engine_adopt(struct ow_engine *engine, const struct ow_actor *actor, const json_t *request,
                     const struct ow_listener *listener)
{
    run(ow_job_new(engine, actor, listener, reset), request, adopt_members);
}

void ow_engine_release(struct ow_engine *engine, const struct ow_actor *actor,
                       const json_t *request, const struct ow_listener *listener)
{
    run(ow_job_new(engine, actor, listener, reset), request, release_members);
}
