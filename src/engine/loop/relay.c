/* The jobs of relayed operations, and of what their clients have heard. */
#include "core/relay.h"
#include "base/log.h"
#include "engine/loop/counts.h"
#include "engine/loop/driver.h"
#include "engine/transactions/locks.h"
#include "engine/transactions/tool_calls.h"

struct relay_job {
    struct ow_job job;
    struct ow_wrapped_call call; /* By id, only its identity. */
    struct ow_keyed_request keyed;
    const struct ow_route *route;
    json_t *content; /* Of a call, whose turn may be another's. */
};

static void run(struct relay_job *own)
{
    struct ow_job *job = &own->job;
    job->turn.client_route = own->route;
    job->turn.content = json_incref(own->content);
    /* All that a mere report writes is what anybody would conclude again. */
    ow_job_run(job, own->route ? OW_WRITES : OW_NOTES);
}

static void run_again(void *context, const struct ow_reply *reply)
{
    (void)reply;
    run(context);
}

static void finish(struct ow_job *job, const struct ow_error *err)
{
    struct relay_job *own = (struct relay_job *)job;
    struct ow_turn *turn = &job->turn;
    if (err->code == OW_OK && turn->looks_first) {
        own->keyed.has_looked = true;
        /* The job may be with the ledger again before this returns, so its turn is taken out. */
        struct ow_turn look = *turn;
        *turn = (struct ow_turn){.may_start = true};
        json_decref(job->tx.document);
        job->tx.document = NULL;
        job->is_suspended = true;
        ow_driver_take_over(
            job->engine, &look,
            &(struct ow_listener){.reply = run_again, .context = own, .stays_for_question = true});
        ow_turn_free(&look);
        return;
    }
    struct ow_reply reply = ow_job_outcome(job, err);
    reply.ruling = err->code == OW_OK ? own->call.ruling : OW_RULING_NEW;
    reply.is_foreign = own->call.is_foreign;
    if (err->code == OW_OK && turn->decision.move == OW_MOVE_SEND)
        reply.attempt =
            (struct ow_relayed_attempt){turn->operation->serial, turn->decision.entry.attempt,
                                        turn->decision.entry.until_at, own->route};
    else if (err->code == OW_OK && !job->listener.client && !own->keyed.asks_again)
        ow_count(job->engine, own->call.identity.destination, "replayed", NULL);
    job->listener.reply(job->listener.context, &reply);
    if (err->code == OW_OK && turn->operation && turn->decision.move != OW_MOVE_STOP)
        ow_driver_take_over(job->engine, turn, NULL);
}

static void free_relay(struct ow_job *job)
{
    json_decref(((struct relay_job *)job)->content);
    json_decref(((struct relay_job *)job)->call.distinct_from);
}

static struct relay_job *relay_job_new(struct ow_engine *engine, const struct ow_job_kind *kind,
                                       const struct ow_identity *identity,
                                       const struct ow_route *route,
                                       const struct ow_listener *listener)
{
    struct relay_job *own = ow_job_new(engine, kind, listener);
    struct ow_job *job = &own->job;
    own->route = route;
    own->call.identity = (struct ow_identity){
        ow_job_copy(job, identity->caller),      ow_job_copy(job, identity->id),
        ow_job_copy(job, identity->destination), ow_job_copy(job, identity->intent),
        ow_job_copy(job, identity->subject),     ow_job_copy(job, identity->version)};
    job->hint.id = own->call.identity.id;
    return own;
}

static enum ow_code relay_by_id(struct ow_job *job, struct ow_error *err)
{
    const struct relay_job *own = (struct relay_job *)job;
    return ow_relay_by_id(&job->tx, &own->keyed, &job->turn, err);
}

void ow_engine_relay(struct ow_engine *engine, const struct ow_keyed_request *request,
                     json_t *content, const struct ow_route *route,
                     const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct relay_job), relay_by_id, finish,
                                            free_relay};
    struct relay_job *own = relay_job_new(engine, &kind, &request->identity, route, listener);
    own->keyed = *request;
    own->keyed.identity = own->call.identity;
    own->keyed.former_caller = ow_job_copy(&own->job, request->former_caller);
    own->keyed.line = ow_job_copy(&own->job, request->line);
    own->content = json_incref(content);
    ow_lock_id(&own->job.hint.locks, request->identity.id);
    if (request->repeat_window_ms > 0)
        ow_lock_rivals(&own->job.hint.locks, &request->identity);
    run(own);
}

static enum ow_code relay_by_likeness(struct ow_job *job, struct ow_error *err)
{
    return ow_relay_by_likeness(&job->tx, &((struct relay_job *)job)->call, &job->turn, err);
}

void ow_engine_relay_call(struct ow_engine *engine, const struct ow_wrapped_call *call,
                          json_t *arguments, const struct ow_route *route,
                          const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct relay_job), relay_by_likeness, finish,
                                            free_relay};
    struct relay_job *own = relay_job_new(engine, &kind, &call->identity, route, listener);
    ow_lock_tool_calls(&own->job.hint.locks);
    own->call.rules = call->rules;
    own->call.account = ow_job_copy(&own->job, call->account);
    own->call.server = ow_job_copy(&own->job, call->server);
    own->call.brings_input = call->brings_input;
    own->call.distinct_from = json_incref(call->distinct_from);
    if (route)
        (void)ow_wrapped_call_read(engine->config, arguments, &own->call, &own->job.kept,
                                   &own->content, &own->job.refusal);
    run(own);
}

void ow_engine_report(struct ow_engine *engine, const struct ow_relayed_attempt *attempt,
                      const struct ow_relayed_outcome *outcome, const struct ow_listener *listener)
{
    const struct ow_judgement judged =
        outcome->judgement
            ? *outcome->judgement
            : (struct ow_judgement){
                  .verdict = ow_route_judge(attempt->route, outcome->ending, outcome->status)};
    const struct ow_news news = {
        .entry = {.kind = OW_ENTRY_VERDICT,
                  .at = ow_now(),
                  .until_at = outcome->may_go_on ? attempt->deadline_at : 0,
                  .attempt = attempt->number,
                  .step = ow_relayed_intent.steps->name,
                  .route = attempt->route->name,
                  .verdict = judged.verdict,
                  .cause = judged.cause,
                  .result = judged.result,
                  .detail = outcome->detail},
        .answer = outcome->answer ? *outcome->answer : (struct ow_text){0}};
    struct ow_driver *driver = ow_driver_of(engine, attempt->serial);
    driver->sends += outcome->is_late;
    ow_driver_turn(driver, &news, listener);
}

void ow_engine_use_server(struct ow_engine *engine, const char *name,
                          const struct ow_mcp_connection *connection)
{
    engine->wrapped_server = name;
    ow_routes_use_connection(engine->routes, connection);
}

struct ow_tool_client *ow_tool_client_new(struct ow_engine *engine, int64_t serial)
{
    struct ow_tool_client *client = ow_alloc(1, sizeof *client);
    *client = (struct ow_tool_client){.engine = engine, .holders = 1, .serial = serial};
    return client;
}

void ow_tool_client_free(struct ow_tool_client *client)
{
    if (client && --client->holders == 0)
        free(client);
}

struct note_job {
    struct ow_job job;
    bool was_told;
    struct ow_told told;
};

static enum ow_code note(struct ow_job *job, struct ow_error *err)
{
    const struct note_job *own = (struct note_job *)job;
    return ow_tool_call_note(&job->tx, *job->turn.call_serial, own->was_told ? &own->told : NULL,
                             err);
}

static void finish_note(struct ow_job *job, const struct ow_error *err)
{
    (void)job;
    if (err->code != OW_OK)
        OW_REPORT_ERROR("whether a call's client has had its outcome was not recorded: %s",
                        err->message);
}

static void free_note(struct ow_job *job)
{
    ow_tool_client_free(job->listener.client);
}

/* A note that a crash loses leaves the call awaited by a dead process, which counts as unheard. */
void ow_tool_client_note(struct ow_tool_client *client, const struct ow_told *told)
{
    static const struct ow_job_kind kind = {sizeof(struct note_job), note, finish_note, free_note};
    struct note_job *own =
        ow_job_new(client->engine, &kind, &(struct ow_listener){.client = client});
    client->holders++;
    own->job.hint.locks = client->locks;
    own->was_told = told != NULL;
    own->told = told ? *told : (struct ow_told){0};
    ow_job_run(&own->job, OW_NOTES);
}
