/* The job of a preview: its pictures are gathered on the reading thread, and a task makes the page.
 */
#include "article/preview/request.h"
#include "base/json.h"
#include "engine/loop/article/task.h"
#include "engine/loop/job.h"
#include "engine/transactions/requests.h"

enum { PREVIEWS_MAX = 4 }; /* Each holds its pictures in memory. */

struct preview_job {
    struct ow_job job;
    struct ow_actor actor;
    struct ow_reference reference;
    json_t *task;
    bool is_rendered;
};

static enum ow_code read_stored(void *store, const char *digest, struct ow_text *bytes,
                                struct ow_error *err)
{
    int64_t size = -1;
    enum ow_code code = ow_store_has_part(store, digest, &size, err);
    return code == OW_OK && size >= 0 ? ow_store_part(store, digest, bytes, err) : code;
}

/* Only the files that it was admitted with are read, whatever else its content names. */
static enum ow_code gather_stored(struct preview_job *own, struct ow_error *err)
{
    struct ow_transaction *tx = &own->job.tx;
    struct ow_operation *operation = NULL;
    json_t *content = NULL;
    if (ow_operation_find(tx, &own->actor, &own->reference, &operation, err) != OW_OK)
        return err->code;
    json_t *names = json_array();
    json_array_extend(names, json_object_get(operation->facts.about, "files"));
    enum ow_code code = ow_store_content(tx->store, operation->serial, &content, err);
    if (code == OW_OK)
        code = ow_preview_request(content, names, read_stored, tx->store, &own->task, err);
    json_decref(names);
    json_decref(content);
    ow_operation_free(operation);
    return code;
}

static enum ow_code gather(struct ow_job *job, struct ow_error *err)
{
    struct preview_job *own = (struct preview_job *)job;
    return own->is_rendered ? OW_OK : gather_stored(own, err);
}

static void rendered(void *context, json_t *output, const char *detail)
{
    struct preview_job *own = context;
    own->is_rendered = true;
    if (ow_json_text(output, "html")) {
        own->job.tx.document = json_incref(output);
    } else {
        char *fault = ow_task_fault("could not render the article", output, detail);
        ow_fail(&own->job.refusal, OW_TOO_LARGE, "%s", fault);
        free(fault);
    }
    ow_job_run(&own->job, OW_READS);
}

static void finish(struct ow_job *job, const struct ow_error *err)
{
    struct preview_job *own = (struct preview_job *)job;
    job->is_suspended = err->code == OW_OK && !own->is_rendered;
    if (job->is_suspended)
        ow_task_run(job->engine, own->task, rendered, own);
    else
        ow_job_reply(job, err);
}

static void free_preview(struct ow_job *job)
{
    job->engine->previews--;
    json_decref(((struct preview_job *)job)->task);
}

void ow_engine_preview(struct ow_engine *engine, const struct ow_actor *actor,
                       const struct ow_reference *reference, const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct preview_job), gather, finish,
                                            free_preview};
    struct preview_job *own = ow_job_new(engine, &kind, listener);
    struct ow_job *job = &own->job;
    if (++engine->previews > PREVIEWS_MAX)
        ow_fail(&job->refusal, OW_UNAVAILABLE, "too many articles are being rendered; ask again");
    own->actor = ow_job_actor(job, actor);
    own->reference = ow_job_refer(job, actor, reference);
    ow_job_run(job, OW_READS);
}
