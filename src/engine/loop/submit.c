/* A submission's job, and the inspection of an article between its two transactions. */
#include "base/json.h"
#include "engine/loop/article/task.h"
#include "engine/loop/counts.h"
#include "engine/loop/driver.h"
#include "engine/transactions/article/admission.h"
#include "engine/transactions/article/files.h"
#include "engine/transactions/locks.h"
#include "engine/views/dry_run.h"

enum { INSPECTIONS_MAX = 8 };

struct submission_job {
    struct ow_job job;
    struct ow_submission submission;
    unsigned roles;
    STAILQ_ENTRY(submission_job) link;
};

static struct ow_submission *submission_of(struct ow_job *job)
{
    return &((struct submission_job *)job)->submission;
}

static void start_inspections(struct ow_engine *engine);

static void inspected(void *context, json_t *output, const char *detail)
{
    struct ow_job *job = context;
    char *failure = ow_task_fault("could not read its Markdown", output, detail);
    (void)ow_admission_inspected(submission_of(job)->article, output, failure, &job->refusal);
    free(failure);
    job->engine->inspections--;
    start_inspections(job->engine);
    ow_job_run(job, submission_of(job)->is_dry ? OW_READS : OW_WRITES);
}

static void start_inspections(struct ow_engine *engine)
{
    for (; engine->inspections < INSPECTIONS_MAX && !STAILQ_EMPTY(&engine->uninspected);
         engine->inspections++) {
        struct submission_job *own = STAILQ_FIRST(&engine->uninspected);
        STAILQ_REMOVE_HEAD(&engine->uninspected, link);
        ow_task_run(engine, own->submission.article->task, inspected, own);
    }
}

static enum ow_code submit(struct ow_job *job, struct ow_error *err)
{
    return ow_submission_run(&job->tx, submission_of(job), &job->turn, err);
}

static void finish(struct ow_job *job, const struct ow_error *err)
{
    if (err->code != OW_OK || (submission_of(job)->is_dry && job->tx.document)) {
        ow_job_reply(job, err);
    } else if (job->turn.operation) {
        if (job->turn.is_replay)
            ow_count(job->engine, job->turn.operation->identity.destination, "replayed", NULL);
        ow_driver_take_over(job->engine, &job->turn, &job->listener);
    } else {
        job->is_suspended = true;
        STAILQ_INSERT_TAIL(&job->engine->uninspected, (struct submission_job *)job, link);
        start_inspections(job->engine);
    }
}

static void free_submission(struct ow_job *job)
{
    ow_submission_free(submission_of(job));
}

static void name_locks(struct ow_job *job)
{
    const struct ow_submission *submission = submission_of(job);
    const char *subject = ow_json_text(submission->request, "subject");
    const struct ow_identity identity = {.id = submission->id,
                                         .destination = job->turn.intent->destination,
                                         .subject = subject ? subject : "",
                                         .version = submission->version.text};
    job->hint.locks = ow_locks_for(job->engine->config, job->turn.intent, &identity);
    if (job->hint.locks.count > 0 && job->listener.client)
        ow_lock_tool_calls(&job->hint.locks);
}

static void run(struct ow_job *job, const struct ow_actor *actor, const char *id,
                const json_t *request, enum ow_access access)
{
    job->kept = json_copy((json_t *)request);
    *submission_of(job) = (struct ow_submission){.caller = ow_job_copy(job, actor->caller),
                                                 .id = ow_copy(id),
                                                 .request = job->kept,
                                                 .is_dry = submission_of(job)->is_dry,
                                                 .waits = job->listener.wait_ms > 0};
    job->hint.id = submission_of(job)->id;
    if (ow_submission_read(job->engine->config, submission_of(job), &job->turn, &job->refusal) ==
        OW_OK)
        name_locks(job);
    ow_job_run(job, access);
}

void ow_engine_submit(struct ow_engine *engine, const struct ow_actor *actor, const char *id,
                      const json_t *request, const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct submission_job), submit, finish,
                                            free_submission};
    run(ow_job_new(engine, &kind, listener), actor, id, request, OW_WRITES);
}

static enum ow_code run_dry(struct ow_job *job, struct ow_error *err)
{
    return ow_view_dry_run(&job->tx, submission_of(job), ((struct submission_job *)job)->roles,
                           &job->turn, err);
}

void ow_engine_dry_run(struct ow_engine *engine, const struct ow_actor *actor, const char *id,
                       const json_t *request, const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct submission_job), run_dry, finish,
                                            free_submission};
    struct submission_job *own = ow_job_new(engine, &kind, listener);
    own->roles = actor->roles;
    own->submission.is_dry = true;
    run(&own->job, actor, id, request, OW_READS);
}

static enum ow_code identify(struct ow_job *job, struct ow_error *err)
{
    if (ow_submission_identify(&job->tx, submission_of(job), &job->turn, err) != OW_OK)
        return err->code;
    job->tx.document = json_pack("{ss}", "id", submission_of(job)->id);
    return OW_OK;
}

void ow_engine_choose_id(struct ow_engine *engine, const struct ow_actor *actor,
                         const json_t *request, const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct submission_job), identify, ow_job_reply,
                                            free_submission};
    run(ow_job_new(engine, &kind, listener), actor, NULL, request, OW_READS);
}
