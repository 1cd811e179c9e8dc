#include "engine/job.h"

#include "base/text.h"
#include "core/relay.h"
#include "engine/article/files.h"
#include "engine/lane.h"
#include "engine/news.h"
#include "engine/notices.h"

struct ow_job *ow_job_new(struct ow_engine *engine, const struct ow_actor *actor,
                          const struct ow_listener *listener, ow_job_work *work)
{
    struct ow_job *job = ow_alloc(1, sizeof *job);
    job->engine = engine;
    job->work = work;
    job->finish = ow_job_reply;
    job->may_start = !engine->stopping;
    if (listener)
        job->listener = *listener;
    if (actor) {
        job->actor = ow_copy(actor->caller);
        job->roles = actor->roles;
    }
    return job;
}

void ow_job_refer(struct ow_job *job, const struct ow_reference *reference)
{
    job->caller = ow_copy(reference->caller ? reference->caller : job->actor);
    job->id = ow_copy(reference->id);
    job->names_caller = reference->caller != NULL;
    ow_actor_check_access(&(struct ow_actor){job->actor, job->roles}, job->caller, NULL,
                          &job->refusal);
}

static enum ow_code work(struct ow_store *store, void *context, struct ow_error *err)
{
    struct ow_job *job = context;
    return job->refusal.code == OW_OK ? job->work(job, store, err) : OW_OK;
}

static void done(void *context, const struct ow_error *err)
{
    struct ow_job *job = context;
    struct ow_engine *engine = job->engine;
    job->is_suspended = false;
    if (job->concerns && err->code == OW_OK)
        ow_job_tell(job);
    job->finish(job, job->refusal.code == OW_OK ? err : &job->refusal);
    if (job->is_suspended)
        return;
    ow_job_free(job);
    ow_engine_work_ended(engine);
}

static struct ow_hint hint_of(const struct ow_job *job)
{
    if (job->operation)
        return (struct ow_hint){job->operation->serial, job->operation->identity.id};
    return (struct ow_hint){.id = job->id};
}

static void queue(struct ow_job *job, enum ow_access access)
{
    /* A refusal takes the trip too, so that no reply comes before its call has returned. */
    ow_ledger_run(job->engine->ledger, job->refusal.code == OW_OK ? access : OW_READS, hint_of(job),
                  work, done, job);
}

void ow_job_run(struct ow_job *job, enum ow_access access)
{
    LIST_INSERT_HEAD(&job->engine->jobs, job, link);
    queue(job, access);
}

void ow_job_suspend(struct ow_job *job)
{
    job->is_suspended = true;
}

void ow_job_resume(struct ow_job *job)
{
    job->may_start = !job->engine->stopping;
    queue(job, OW_WRITES);
}

void ow_job_free(struct ow_job *job)
{
    LIST_REMOVE(job, link);
    if (job->free_context)
        job->free_context(job->context);
    ow_lane_leave(job->place);
    job->engine->tickets_promised -= job->is_promised_ticket;
    free(job->actor);
    free(job->caller);
    free(job->id);
    json_decref(job->input);
    ow_news_free(job->news);
    json_decref(job->answer);
    json_decref(job->content);
    json_decref(job->previous);
    ow_spool_free(job->spool);
    json_decref(job->last_result);
    json_decref(job->concerns);
    ow_operation_free(job->operation);
    free(job);
}

void ow_job_hold(struct ow_job *job, struct ow_operation *operation)
{
    job->operation = operation;
    job->intent = ow_is_relayed(&operation->facts)
                      ? NULL
                      : ow_intent_of(job->engine->config, &operation->identity);
    job->length_before = operation->stored_length;
}

/* Nobody chose the name of a proxy's caller, so its key alone is enough, if only one has it. */
static enum ow_code find_relayed(const struct ow_job *job, struct ow_store *store,
                                 struct ow_operation **out, struct ow_error *err)
{
    const struct ow_identity sought = {.caller = job->caller, .id = job->id};
    struct ow_namesakes namesakes = {0};
    enum ow_code code = ow_store_namesakes(store, &sought, &namesakes, err);
    if (code == OW_OK && namesakes.others.count > 1)
        code = ow_fail(err, OW_NOT_FOUND,
                       "several other callers have an operation \"%.200s\"; name the caller, as "
                       "`onceward list` shows it",
                       job->id);
    if (code == OW_OK && namesakes.others.count == 1)
        code = ow_store_load(store, namesakes.others.values[0], out, err);
    free(namesakes.others.values);
    if (*out && !ow_is_relayed(&(*out)->facts)) {
        code = ow_fail(
            err, OW_NOT_FOUND,
            "the caller %.100s has no operation \"%.200s\", but %.100s has; to mean that one, "
            "name its caller with --caller, or ?caller= in a URL",
            job->caller, job->id, (*out)->identity.caller);
        ow_operation_free(*out);
        *out = NULL;
    }
    return code;
}

enum ow_code ow_job_find(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    if (ow_store_find(store, job->caller, job->id, &operation, err) != OW_OK)
        return err->code;
    if (!operation && job->roles && !job->names_caller &&
        find_relayed(job, store, &operation, err) != OW_OK)
        return err->code;
    if (!operation)
        return ow_fail(err, OW_NOT_FOUND,
                       "this ledger has no operation \"%.200s\" of the caller %.100s, so nothing "
                       "was sent under that id from here",
                       job->id, job->caller);
    ow_job_hold(job, operation);
    return OW_OK;
}

void ow_job_reply(struct ow_job *job, const struct ow_error *err)
{
    if (err->code == OW_OK)
        job->listener.reply(job->listener.context, &(struct ow_reply){OW_OK, job->answer});
    else
        ow_reply_problem(&job->listener, err, err->code == OW_UNAVAILABLE ? NULL : job->answer);
}

void ow_reply_problem(const struct ow_listener *listener, const struct ow_error *err,
                      json_t *members)
{
    json_t *problem = json_pack("{ssss}", "code", ow_code_name(err->code), "detail", err->message);
    if (members)
        json_object_update(problem, members);
    listener->reply(listener->context, &(struct ow_reply){err->code, problem});
    json_decref(problem);
}
