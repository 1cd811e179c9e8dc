/* The job of what a person does to an operation. */
#include "base/json.h"
#include "base/log.h"
#include "engine/loop/claim.h"
#include "engine/loop/driver.h"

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
        .actor = ow_job_actor(job, actor), .body = job->kept, .waits = listener->wait_ms > 0};
    own->request.reference = ow_job_refer(job, actor, reference);
    (void)ow_action_read(action, &own->request, &job->refusal);
    ow_secrets_hide_in(&engine->config->secrets, json_object_get(job->kept, "note"));
    own->is_rehearsal = ow_action_has_claim(&own->request);
    ow_job_run(job, own->is_rehearsal ? OW_READS : OW_WRITES);
}
