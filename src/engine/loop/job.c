#include "engine/loop/job.h"

#include <assert.h>

#include "config/witness.h"
#include "engine/loop/counts.h"
#include "engine/loop/slots.h"
#include "engine/transactions/locks.h"
#include "report/report.h"

void *ow_job_new(struct ow_engine *engine, const struct ow_job_kind *kind,
                 const struct ow_listener *listener)
{
    struct ow_job *job = ow_alloc(1, kind->size);
    job->engine = engine;
    job->kind = kind;
    job->tx = engine->blank;
    job->turn.may_start = true;
    if (listener)
        job->listener = *listener;
    LIST_INSERT_HEAD(&engine->jobs, job, link);
    return job;
}

const char *ow_job_copy(struct ow_job *job, const char *string)
{
    assert(job->string_count < OW_COUNT(job->strings));
    return job->strings[job->string_count++] = ow_copy(string);
}

static enum ow_code work(struct ow_store *store, void *context, struct ow_error *err)
{
    struct ow_job *job = context;
    job->tx.store = store;
    job->tx.now = ow_now();
    job->tx.clock = ow_clock_now();
    return job->refusal.code == OW_OK ? job->kind->work(job, err) : OW_OK;
}

static void take_note(const struct ow_job *job)
{
    struct ow_engine *engine = job->engine;
    struct ow_tool_client *client = job->listener.client;
    const struct ow_operation *operation = job->turn.operation;
    if (job->turn.is_new) {
        ow_count(engine, operation->identity.destination, "accepted", NULL);
        if (engine->blank.age.is_empty && !engine->is_witnessed)
            ow_witness_note(engine->config);
        engine->is_witnessed = true;
    }
    ow_concerns_tell(engine, job->tx.concerns);
    if (client && operation && client->serial == operation->serial)
        client->locks = ow_locks_of(engine->config, job->turn.intent, operation);
}

static void done(void *context, const struct ow_error *err)
{
    struct ow_job *job = context;
    struct ow_engine *engine = job->engine;
    if (err->code == OW_OK)
        take_note(job);
    json_decref(job->tx.concerns);
    job->tx.concerns = NULL;
    job->is_suspended = false;
    job->kind->finish(job, job->refusal.code == OW_OK ? err : &job->refusal);
    if (job->is_suspended)
        return;
    ow_slot_give_back(engine, job->turn.slot);
    if (err->code == OW_OK)
        ow_ledger_recycle(engine->ledger, &job->turn.operation);
    ow_job_free(job);
    if (engine->stopped)
        event_active(engine->wind_down, EV_TIMEOUT, 0);
}

void ow_job_run(struct ow_job *job, enum ow_access access)
{
    struct ow_engine *engine = job->engine;
    job->turn.may_start &= !engine->stopping;
    job->turn.trace = job->listener.trace;
    job->turn.wrapped_server = engine->wrapped_server;
    job->turn.call_serial = job->listener.client ? &job->listener.client->serial : NULL;
    /* A refusal takes the trip too, so that no reply comes before its call has returned. */
    if (job->refusal.code != OW_OK)
        access = OW_READS;
    ow_ledger_run(access == OW_READS ? engine->reader : engine->ledger, access, job->hint, work,
                  done, job);
}

void ow_job_free(struct ow_job *job)
{
    LIST_REMOVE(job, link);
    if (job->kind->free)
        job->kind->free(job);
    ow_turn_free(&job->turn);
    json_decref(job->tx.document);
    json_decref(job->tx.concerns);
    json_decref(job->kept);
    while (job->string_count > 0)
        free(job->strings[--job->string_count]);
    free(job);
}

struct ow_reply ow_job_outcome(const struct ow_job *job, const struct ow_error *err)
{
    const struct ow_turn *turn = &job->turn;
    if (err->code == OW_UNAVAILABLE) /* All that the transaction found may have been undone. */
        return (struct ow_reply){.err = err};
    return (struct ow_reply){.err = err,
                             .document = job->tx.document,
                             .operation =
                                 err->code == OW_OK || turn->is_shown ? turn->operation : NULL,
                             .intent = turn->intent,
                             .replayed = turn->is_replay,
                             .answer = &turn->answer};
}

void ow_job_reply(struct ow_job *job, const struct ow_error *err)
{
    const struct ow_reply reply = ow_job_outcome(job, err);
    if (job->listener.reply)
        job->listener.reply(job->listener.context, &reply);
}

json_t *ow_reply_to_json(const struct ow_reply *reply)
{
    if (reply->err->code != OW_OK)
        return json_pack("{ss ss}", "code", ow_code_name(reply->err->code), "detail",
                         reply->err->message);
    if (reply->document)
        return json_incref(reply->document);
    json_t *record = ow_record_of(reply->operation, reply->intent, reply->replayed);
    json_object_update_existing(json_object_get(record, "result"), reply->credentials);
    return record;
}

struct ow_actor ow_job_actor(struct ow_job *job, const struct ow_actor *actor)
{
    return (struct ow_actor){ow_job_copy(job, actor->caller), actor->roles};
}

struct ow_reference ow_job_refer(struct ow_job *job, const struct ow_actor *actor,
                                 const struct ow_reference *reference)
{
    (void)ow_actor_check_access(actor, reference->caller, NULL, &job->refusal);
    job->hint.id = ow_job_copy(job, reference->id);
    return (struct ow_reference){ow_job_copy(job, reference->caller), job->hint.id};
}
