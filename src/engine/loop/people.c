/* The jobs of what people ask for: views, actions, and adopting or releasing a subject. */
#include <string.h>

#include "article/source/front_matter.h"
#include "base/json.h"
#include "base/log.h"
#include "engine/loop/claim.h"
#include "engine/loop/counts.h"
#include "engine/loop/driver.h"
#include "engine/loop/preliminaries.h"

enum { TITLE_BYTES_MAX = 200 };
#define READING_MS (2 * OW_MINUTE_MS)

static struct ow_actor copy_actor(struct ow_job *job, const struct ow_actor *actor)
{
    return (struct ow_actor){ow_job_copy(job, actor->caller), actor->roles};
}

/* Refuses the job unless the actor may see that caller's operations. */
static struct ow_reference refer(struct ow_job *job, const struct ow_actor *actor,
                                 const struct ow_reference *reference)
{
    (void)ow_actor_check_access(actor, reference->caller, NULL, &job->refusal);
    job->hint.id = ow_job_copy(job, reference->id);
    return (struct ow_reference){ow_job_copy(job, reference->caller), job->hint.id};
}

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
    own->query = (struct ow_query){.actor = copy_actor(&own->job, actor), .filter = own->job.kept};
    if (reference && reference->id)
        own->query.reference = refer(&own->job, actor, reference);
    ow_job_run(&own->job, OW_READS);
}

struct action_job {
    struct ow_job job;
    struct ow_action_request request;

    /* A result that is entered takes a first trip, which only reads, and is then checked. */
    bool is_rehearsal;
    struct ow_turn rehearsed;
    const struct ow_step *step;
    struct ow_claim *claim;
    bool is_unconfirmed;
};

static enum ow_code act(struct ow_job *job, struct ow_error *err)
{
    struct action_job *own = (struct action_job *)job;
    return own->is_rehearsal
               ? ow_action_rehearse(&job->tx, &own->request, &own->rehearsed, &own->step, err)
               : ow_action_run(&job->tx, &own->request, &job->turn, err);
}

static void claim_checked(void *context, const char *objection)
{
    struct action_job *own = context;
    own->is_unconfirmed = objection != NULL;
    if (objection)
        ow_fail(&own->job.refusal, OW_INVALID,
                "nothing was recorded, since the destination does not confirm this result: %s. "
                "Mend the result, or if you are sure of it, give it as `unchecked`",
                objection);
    ow_job_run(&own->job, OW_WRITES);
}

static void check_claim(struct action_job *own)
{
    own->is_rehearsal = false;
    own->job.is_suspended = true;
    if (!own->step) {
        claim_checked(own, NULL);
        return;
    }
    own->claim = ow_claim_new(own->job.engine, &own->rehearsed, own->step,
                              json_object_get(own->job.kept, "result"));
    ow_claim_check(own->claim, claim_checked, own);
}

static void free_action(struct ow_job *job)
{
    struct action_job *own = (struct action_job *)job;
    ow_claim_free(own->claim);
    ow_turn_free(&own->rehearsed);
}

static void log_decision(const struct ow_action_request *request,
                         const struct ow_identity *identity)
{
    const char *action = ow_action_names[request->kind];
    json_t *fields =
        json_pack("{ss ss ss ss ss ss*}", "id", identity->id, "caller", identity->caller,
                  "destination", identity->destination, "by", request->actor.caller, "action",
                  action, "outcome", ow_json_text(request->body, "outcome"));
    ow_log_event(OW_LOG_INFO, "decision", fields, "%s chose to %s %s", request->actor.caller,
                 action, identity->id);
    json_decref(fields);
}

static void finish_action(struct ow_job *job, const struct ow_error *err)
{
    struct action_job *own = (struct action_job *)job;
    const struct ow_action_request *request = &own->request;
    bool is_decision = request->kind != OW_ACTION_RESUME && request->kind != OW_ACTION_RECHECK;
    if (own->is_unconfirmed)
        job->tx.document = json_pack("{sb}", "unconfirmed", true);
    if (err->code != OW_OK) {
        ow_job_reply(job, err);
        return;
    }
    if (own->is_rehearsal) {
        check_claim(own);
        return;
    }
    if (is_decision && job->engine->keeps_running &&
        job->turn.operation->facts.length > job->turn.length_before)
        log_decision(request, &job->turn.operation->identity);
    ow_driver_take_over(job->engine, &job->turn, &job->listener);
}

void ow_engine_act(struct ow_engine *engine, const struct ow_actor *actor,
                   const struct ow_reference *reference, const char *action, const json_t *body,
                   const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct action_job), act, finish_action,
                                            free_action};
    struct action_job *own = ow_job_new(engine, &kind, listener);
    struct ow_job *job = &own->job;
    job->kept = body ? json_deep_copy(body) : json_object();
    own->request = (struct ow_action_request){
        .actor = copy_actor(job, actor), .body = job->kept, .waits = listener->wait_ms > 0};
    own->request.reference = refer(job, actor, reference);
    (void)ow_action_read(action, &own->request, &job->refusal);
    ow_secrets_hide_in(&engine->config->secrets, json_object_get(job->kept, "note"));
    own->is_rehearsal = ow_action_has_claim(&own->request);
    ow_job_run(job, own->is_rehearsal ? OW_READS : OW_WRITES);
}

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
        .deadline_at = ow_now() + READING_MS,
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
        .actor = copy_actor(&own->job, actor), .request = own->job.kept, .adopts = adopts};
    (void)ow_reset_read(engine->config, &own->reset, &own->job.refusal);
    ow_job_run(&own->job, OW_WRITES);
}
