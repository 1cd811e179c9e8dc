/* The job of a request that only reads. */
#include "engine/loop/counts.h"
#include "engine/loop/job.h"

struct view_job {
    struct ow_job job;
    ow_view *view;
    struct ow_query query;
};

static enum ow_code show(struct ow_job *job, struct ow_error *err)
{
    struct view_job *own = (struct view_job *)job;
    own->query.call_serial = job->turn.call_serial;
    enum ow_code code = own->view(&job->tx, &own->query, err);
    job->turn = (struct ow_turn){
        .operation = own->query.operation, .intent = own->query.intent, .is_replay = true};
    return code;
}

static void finish_view(struct ow_job *job, const struct ow_error *err)
{
    if (((struct view_job *)job)->view == ow_view_census && job->tx.document)
        ow_counts_add_to(job->engine, job->tx.document);
    ow_job_reply(job, err);
}

void ow_engine_read(struct ow_engine *engine, const struct ow_actor *actor, ow_view *view,
                    const struct ow_reference *reference, const json_t *filter,
                    const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct view_job), show, finish_view, NULL};
    struct view_job *own = ow_job_new(engine, &kind, listener);
    own->view = view;
    own->job.kept = filter ? json_deep_copy(filter) : json_object();
    own->query =
        (struct ow_query){.actor = ow_job_actor(&own->job, actor), .filter = own->job.kept};
    if (reference && reference->id)
        own->query.reference = ow_job_refer(&own->job, actor, reference);
    ow_job_run(&own->job, OW_READS);
}
