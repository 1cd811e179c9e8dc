/* The jobs of the calls that their callers carry. */
#include "engine/transactions/carried.h"

#include <string.h>

#include "engine/loop/counts.h"
#include "engine/loop/job.h"
#include "engine/transactions/locks.h"

struct asking {
    struct ow_job job;
    struct ow_keyed_request request;
    struct ow_route route;
};

static enum ow_code ask(struct ow_job *job, struct ow_error *err)
{
    return ow_relay_by_id(&job->tx, &((struct asking *)job)->request, &job->turn, err);
}

static void finish_asking(struct ow_job *job, const struct ow_error *err)
{
    const struct ow_turn *turn = &job->turn;
    struct ow_reply reply = ow_job_outcome(job, err);
    if (err->code == OW_OK && turn->decision.move == OW_MOVE_SEND)
        reply.attempt = (struct ow_relayed_attempt){.serial = turn->operation->serial,
                                                    .number = turn->decision.entry.attempt,
                                                    .deadline_at = turn->decision.entry.until_at};
    else if (err->code == OW_OK && turn->is_replay)
        ow_count(job->engine, ((struct asking *)job)->request.identity.destination, "replayed",
                 NULL);
    job->listener.reply(job->listener.context, &reply);
}

void ow_engine_carry(struct ow_engine *engine, const char *caller,
                     const struct ow_carried_call *call, const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct asking), ask, finish_asking, NULL};
    struct asking *own = ow_job_new(engine, &kind, listener);
    struct ow_job *job = &own->job;
    if (ow_carried_check(engine->config, caller, call, &job->refusal) == OW_OK) {
        char *id = call->id ? ow_copy(call->id) : ow_id_new("call");
        job->kept = json_pack(
            "{so* so*}", "aliases", json_deep_copy(call->aliases), "distinct_from",
            json_array_size(call->distinct_from) ? json_deep_copy(call->distinct_from) : NULL);
        own->request = (struct ow_keyed_request){
            .identity = {ow_job_copy(job, caller), ow_job_copy(job, id),
                         ow_job_copy(job, call->destination), ow_job_copy(job, call->name), "",
                         ow_job_copy(job, ow_version_of(call->arguments).text)},
            .repeat_window_ms = call->id ? 0 : call->repeat_window_ms,
            .is_carried = true,
            .origin = ow_job_copy(job, call->origin),
            .aliases = json_object_get(job->kept, "aliases"),
            .distinct_from = json_object_get(job->kept, "distinct_from")};
        own->route =
            (struct ow_route){.name = OW_CARRIED_ROUTE, .call.timeout_ms = call->timeout_ms};
        job->hint.id = own->request.identity.id;
        ow_lock_id(&job->hint.locks, id);
        ow_lock_rivals(&job->hint.locks, &own->request.identity);
        job->turn.client_route = &own->route;
        job->turn.content = ow_content_to_keep(engine->config, call->arguments);
        free(id);
    }
    ow_job_run(job, OW_WRITES);
}

struct reporting {
    struct ow_job job;
    const char *caller;
    struct ow_news news;
};

static enum ow_code report(struct ow_job *job, struct ow_error *err)
{
    const struct reporting *own = (struct reporting *)job;
    return ow_carried_report(&job->tx, own->caller, job->hint.id, &own->news, &job->turn, err);
}

static void finish_report(struct ow_job *job, const struct ow_error *err)
{
    if (err->code == OW_OK && job->turn.operation->facts.length > job->turn.length_before)
        ow_count(job->engine, job->turn.operation->identity.destination, "verdicts",
                 ow_verdict_names[((struct reporting *)job)->news.entry.verdict]);
    ow_job_reply(job, err);
}

static void free_report(struct ow_job *job)
{
    ow_text_free(&((struct reporting *)job)->news.answer);
}

void ow_engine_report_carried(struct ow_engine *engine, const char *caller, const char *id,
                              const struct ow_carried_outcome *outcome,
                              const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct reporting), report, finish_report,
                                            free_report};
    struct reporting *own = ow_job_new(engine, &kind, listener);
    struct ow_job *job = &own->job;
    json_t *said = json_pack("{ss* sO*}", "detail", outcome->detail, "result", outcome->result);
    job->kept = ow_content_to_keep(engine->config, said);
    json_decref(said);
    const char *whole = json_string_value(json_object_get(job->kept, "detail"));
    char *detail = whole ? ow_excerpt(whole, strlen(whole), OW_DETAIL_BYTES_MAX) : NULL;
    own->caller = ow_job_copy(job, caller);
    job->hint.id = ow_job_copy(job, id);
    ow_lock_id(&job->hint.locks, id);
    own->news.entry = (struct ow_entry){.kind = OW_ENTRY_VERDICT,
                                        .at = ow_now(),
                                        .attempt = outcome->attempt,
                                        .step = ow_relayed_intent.steps->name,
                                        .route = OW_CARRIED_ROUTE,
                                        .verdict = outcome->verdict,
                                        .detail = ow_job_copy(job, detail),
                                        .result = json_object_get(job->kept, "result")};
    free(detail);
    if (outcome->answer)
        ow_text_add_bytes(&own->news.answer, outcome->answer->bytes, outcome->answer->length);
    ow_job_run(job, OW_WRITES);
}
