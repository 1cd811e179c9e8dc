/* The job of adopting or releasing a subject. */
#include <string.h>

#include "article/source/front_matter.h"
#include "base/json.h"
#include "engine/loop/job.h"
#include "engine/loop/preliminaries.h"

enum { TITLE_BYTES_MAX = 200 };

struct reset_job {
    struct ow_job job;
    struct ow_reset reset;
    struct ow_identity identity; /* For the templates of the intent's `adopt`. */
    struct ow_preliminary_run *reading;
};

static enum ow_code reset(struct ow_job *job, struct ow_error *err)
{
    return ow_reset_run(&job->tx, &((struct reset_job *)job)->reset, err);
}

static struct ow_values values_of(const void *context)
{
    const struct reset_job *own = context;
    return (struct ow_values){.identity = &own->identity,
                              .created_at = ow_now(),
                              .key = OW_HARMLESS_WORD,
                              .result = json_object_get(own->reset.request, "result"),
                              .last = own->reset.known};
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
    struct reset_job *own = context;
    own->reset.was_read = true;
    if (outcome->verdict == OW_VERDICT_APPLIED)
        own->reset.title = title_in(outcome->result);
    else
        ow_fail(&own->job.refusal,
                outcome->verdict == OW_VERDICT_NOT_SENT ? OW_UNAVAILABLE : OW_INVALID,
                "nothing was adopted: %s", outcome->detail);
    ow_job_run(&own->job, OW_WRITES);
}

static void finish_reset(struct ow_job *job, const struct ow_error *err)
{
    struct reset_job *own = (struct reset_job *)job;
    const struct ow_intent *intent = own->reset.intent;
    if (err->code != OW_OK || job->tx.document) {
        ow_job_reply(job, err);
        return;
    }
    job->is_suspended = true;
    own->identity = (struct ow_identity){own->reset.actor.caller,
                                         "adopt",
                                         intent->destination,
                                         intent->name,
                                         ow_json_text(job->kept, "subject"),
                                         ""};
    own->reading = ow_preliminaries_new(&(struct ow_preliminary_terms){
        .routes = job->engine->routes,
        .secrets = &job->engine->config->secrets,
        .preliminaries = &intent->adopt,
        .values = values_of,
        .done = was_read,
        .context = own,
    });
    ow_preliminaries_run(own->reading);
}

static void free_reset(struct ow_job *job)
{
    struct reset_job *own = (struct reset_job *)job;
    ow_preliminaries_free(own->reading);
    json_decref(own->reset.known);
    free(own->reset.title);
}

void ow_engine_reset(struct ow_engine *engine, const struct ow_actor *actor, bool adopts,
                     const json_t *request, const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct reset_job), reset, finish_reset,
                                            free_reset};
    struct reset_job *own = ow_job_new(engine, &kind, listener);
    own->job.kept = json_deep_copy(request);
    own->reset = (struct ow_reset){
        .actor = ow_job_actor(&own->job, actor), .request = own->job.kept, .adopts = adopts};
    (void)ow_reset_read(engine->config, &own->reset, &own->job.refusal);
    ow_job_run(&own->job, OW_WRITES);
}
