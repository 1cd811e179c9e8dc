#include "drill/worker.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "drill/trial/wire.h"
#include "engine/engine.h"
#include "routes/routes.h"

/* Long waits would show nothing that short ones do not. */
enum { HASTY_TIMEOUT_MS = 200, FIRST_DELAY_MS_MAX = 20, MAX_DELAY_MS_MAX = 1000, SPARE_SENDS = 2 };

struct worker {
    const json_t *order;
    const json_t *hasty; /* NULL once that write has left. */
    json_t *answer;
    /* The user's configuration, with only this one intent. */
    struct ow_config config;
    struct ow_destination destination;
    struct ow_intent intent;
    struct ow_step steps[OW_STEPS_MAX];
};

/* A write on its way to the proxy. */
struct detour {
    struct worker *worker;
    struct ow_route route;
    struct ow_verdict_rule *rules;
    json_t *result;
    bool is_hasty;
    ow_sent *done;
    void *context;
};

static void came_back(void *context, const struct ow_outcome *outcome)
{
    struct detour *detour = context;
    if (detour->is_hasty && outcome->verdict != OW_VERDICT_NOT_SENT)
        detour->worker->hasty = NULL;
    const json_t *carried = json_object_get(outcome->result, "outcome");
    const struct ow_outcome passed_on = {
        .verdict = (enum ow_verdict)json_integer_value(json_object_get(carried, "verdict")),
        .detail = ow_json_text(carried, "detail"),
        .result = json_object_get(carried, "result"),
        .retry_after_ms = json_integer_value(json_object_get(carried, "retry_after_ms")),
    };
    detour->done(detour->context, carried ? &passed_on : outcome);
    json_decref(detour->result);
    free(detour->rules);
    free(detour);
}

/* It keeps the route's own rules, since they too decide what a 500 means. */
static void lead_to_proxy(struct detour *detour, const struct ow_route *route)
{
    const struct ow_reading *reading = &route->call.reading;
    detour->rules = ow_alloc(reading->rule_count + 1, sizeof *detour->rules);
    detour->rules[0] = (struct ow_verdict_rule){
        .lowest = OW_WIRE_CARRIED, .highest = OW_WIRE_CARRIED, .verdict = OW_VERDICT_APPLIED};
    for (size_t i = 0; i < reading->rule_count; i++)
        detour->rules[i + 1] = reading->rules[i];
    detour->result = json_pack("{ss}", "outcome", "/outcome");
    detour->route = (struct ow_route){
        .call = {.transport = OW_TRANSPORT_HTTP,
                 .timeout_ms = detour->is_hasty ? HASTY_TIMEOUT_MS : route->call.timeout_ms,
                 .reading = {.rules = detour->rules, .rule_count = reading->rule_count + 1}},
        .result = detour->result,
    };
}

static void send_through_proxy(void *worker_context, struct ow_routes *routes,
                               const struct ow_step *step, const struct ow_sending *sending,
                               ow_sent *done, void *context)
{
    struct worker *worker = worker_context;
    const char *route = sending->route->name;
    struct detour *detour = ow_alloc(1, sizeof *detour);
    *detour = (struct detour){
        .worker = worker,
        .is_hasty = ow_same(ow_json_text(worker->hasty, "step"), step->name) &&
                    ow_same(ow_json_text(worker->hasty, "route"), route),
        .done = done,
        .context = context,
    };
    lead_to_proxy(detour, sending->route);
    json_t *post =
        json_pack("{ss ss s{si ss ss ss sO}}", "method", "POST", "url",
                  ow_json_text(worker->order, "proxy"), "json", "process", (int)getpid(), "step",
                  step->name, "route", route, "key", sending->key, "request", sending->request);
    int64_t deadline_at =
        ow_earlier(sending->deadline_at, ow_now() + detour->route.call.timeout_ms);
    ow_routes_send(
        routes,
        &(struct ow_sending){.route = &detour->route, .request = post, .deadline_at = deadline_at},
        came_back, detour);
    json_decref(post);
}

struct ow_intent ow_intent_to_drill(const struct ow_intent *intent,
                                    struct ow_step steps[OW_STEPS_MAX])
{
    struct ow_intent copy = *intent;
    copy.steps = steps;
    copy.step_count = 0;
    for (size_t i = 0; i < intent->step_count; i++)
        if (!intent->steps[i].copies)
            steps[copy.step_count++] = intent->steps[i];
    return copy;
}

static void adapt_intent(struct worker *worker)
{
    struct ow_intent *intent = &worker->intent;
    struct ow_retry *retry = &intent->retry;
    *intent = ow_intent_to_drill(intent, worker->steps);
    intent->needs_approval = false;
    retry->first_delay_ms = ow_earlier(retry->first_delay_ms, FIRST_DELAY_MS_MAX);
    retry->max_delay_ms = ow_earlier(retry->max_delay_ms, MAX_DELAY_MS_MAX);
    retry->patience_ms = json_integer_value(json_object_get(worker->order, "patience_ms"));
    retry->attempts = 0;
    for (size_t i = 0; i < intent->step_count; i++) {
        struct ow_step *step = &worker->steps[i];
        if (ow_same(step->name, ow_json_text(worker->order, "blind")))
            step->lookup = NULL;
        /* Enough to come round to any route, and then to any other. */
        if (retry->attempts < 2 * step->route_count + SPARE_SENDS)
            retry->attempts = 2 * step->route_count + SPARE_SENDS;
    }
}

static enum ow_code adapt(struct worker *worker, const struct ow_config *config,
                          struct ow_error *err)
{
    const struct ow_intent *intent = NULL;
    const char *destination = ow_json_text(worker->order, "destination");
    if (ow_config_intent(config, destination, ow_json_text(worker->order, "intent"), &intent,
                         err) != OW_OK)
        return err->code;
    worker->intent = *intent;
    adapt_intent(worker);
    worker->destination = *ow_config_destination(config, destination);
    worker->destination.intents = &worker->intent;
    worker->destination.intent_count = 1;
    worker->config = *config;
    worker->config.destinations = &worker->destination;
    worker->config.destination_count = 1;
    worker->config.caller_count = 0;
    worker->config.audience_count = 0; /* Nobody is to be called about a fault that we cause. */
    worker->config.ledger = worker->config.ledger_name = ow_json_text(worker->order, "ledger");
    return worker->destination.sandbox
               ? OW_OK
               : ow_fail(err, OW_INVALID, "%s is not marked `sandbox: true`", destination);
}

static void keep_answer(void *context, const struct ow_reply *reply)
{
    struct worker *worker = context;
    worker->answer = ow_reply_to_json(reply);
}

static void ask(struct worker *worker, struct ow_engine *engine)
{
    static const struct ow_actor actor = {.caller = OW_LOCAL_CALLER, .roles = OW_ROLE_OPERATOR};
    const json_t *order = worker->order;
    /* Patience ends the wait, unless the service asks for long pauses. */
    const struct ow_listener listener = {.reply = keep_answer,
                                         .context = worker,
                                         .wait_ms = 2 * worker->intent.retry.patience_ms +
                                                    2 * OW_MINUTE_MS,
                                         .stays_for_verdict = true};
    const struct ow_reference reference = {.id = ow_json_text(order, "id")};
    if (ow_json_text(order, "action"))
        ow_engine_act(engine, &actor, &reference, ow_json_text(order, "action"),
                      json_object_get(order, "body"), &listener);
    else
        ow_engine_submit(engine, &actor, reference.id, json_object_get(order, "request"),
                         &listener);
}

static enum ow_code obey(struct worker *worker, const char *program, struct ow_error *err)
{
    const struct ow_detour detour = {.send = send_through_proxy, .context = worker};
    const struct ow_engine_options options = {
        .config = &worker->config, .program = program, .detour = &detour};
    struct event_base *loop = ow_must(event_base_new());
    struct ow_engine *engine = NULL;
    enum ow_code code = ow_engine_open(loop, &options, &engine, err);
    if (code == OW_OK) {
        ask(worker, engine);
        while (!worker->answer)
            event_base_loop(loop, EVLOOP_ONCE);
        char *line = ow_json_write(worker->answer);
        puts(line);
        free(line);
    }
    ow_engine_close(engine);
    event_base_free(loop);
    return code;
}

static enum ow_code check_order(const json_t *order, struct ow_error *err)
{
    static const char *const texts[] = {"config", "ledger", "destination", "intent", "proxy", "id"};
    for (size_t i = 0; i < OW_COUNT(texts); i++)
        if (!ow_json_text(order, texts[i]))
            return ow_fail(err, OW_INVALID, "only `onceward drill` runs this command");
    return OW_OK;
}

enum ow_code ow_drill_work(const char *program, struct ow_error *err)
{
    json_t *order = json_loadf(stdin, JSON_ALLOW_NUL, NULL);
    struct worker worker = {.order = order, .hasty = json_object_get(order, "hasty")};
    const struct ow_config_source source = {
        .path = ow_json_text(order, "config"), .program = program, .is_temporary = true};
    const char *token = ow_json_text(order, "token");
    if (token)
        setenv("ONCEWARD_TOKEN", token, 1);
    struct ow_config *config = NULL;
    bool is_done = check_order(order, err) == OW_OK &&
                   ow_config_load(&source, &config, err) == OW_OK &&
                   adapt(&worker, config, err) == OW_OK && obey(&worker, program, err) == OW_OK;
    ow_config_free(config);
    json_decref(worker.answer);
    json_decref(order);
    return is_done ? OW_OK : err->code;
}
