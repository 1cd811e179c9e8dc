#include "doors/mcp/wrap/flight.h"

#include <string.h>

#include "base/clock.h"
#include "config/hiding.h"
#include "config/wrapped.h"
#include "doors/mcp/wrap/calls.h"
#include "doors/mcp/wrap/echoes.h"
#include "routes/mcp/judgement.h"
#include "routes/routes.h"

/* It is freed once it has its verdict, no request at the server and nothing with the ledger. */
struct ow_flight {
    LIST_ENTRY(ow_flight) entry;
    struct ow_wrapper *wrapper;
    char *id;
    char *tool;
    json_t *arguments;
    char *progress_key; /* May be NULL. */
    struct ow_relayed_attempt attempt;
    bool is_running; /* Nothing is reported of it yet. */
    struct ow_link_ask *ask;
    struct event *deadline;
    char *task_key; /* May be NULL. */
    bool is_stopped;
    struct ow_secrets secrets; /* In its arguments. */

    bool is_recording;       /* Its first outcome. */
    bool is_task_told;       /* Its client has had its result, by asking the server. */
    struct ow_text response; /* The last, or else the one that named its task. */
};

static void flight_free(struct ow_flight *flight)
{
    LIST_REMOVE(flight, entry);
    event_free(flight->deadline);
    ow_text_free(&flight->response);
    ow_secrets_free(&flight->secrets);
    free(flight->id);
    free(flight->tool);
    json_decref(flight->arguments);
    free(flight->progress_key);
    free(flight->task_key);
    free(flight);
}

static void on_recorded(void *context, const struct ow_reply *reply)
{
    struct ow_flight *flight = context;
    struct ow_wrapper *wrapper = flight->wrapper;
    flight->is_recording = false;
    ow_calls_answer(wrapper, flight, reply, ow_span_of_text(&flight->response));
    /* If a lookup has changed the outcome, the client has not heard that. */
    if (flight->is_task_told && reply->operation && !reply->operation->facts.steps[0].looked) {
        struct ow_told told = ow_told_of(&reply->operation->facts);
        told.complete = ow_facts_all_applied(&reply->operation->facts);
        struct ow_tool_client *client = ow_tool_client_new(wrapper->engine, flight->attempt.serial);
        ow_tool_client_note(client, &told);
        ow_tool_client_free(client);
    }
    if (!flight->ask)
        flight_free(flight);
    ow_wrapper_leave_if_done(wrapper);
}

/* Takes what `judgement` owns. Unless the ending is OW_WHOLE, that has only its detail. `response`
 * may be NULL. */
static void report(struct ow_flight *flight, enum ow_ending ending,
                   const struct ow_rpc_message *response, struct ow_judgement judgement)
{
    struct ow_wrapper *wrapper = flight->wrapper;
    const char *detail = judgement.detail;
    char *line = ow_secrets_excerpt(&flight->secrets, detail, strlen(detail), OW_DETAIL_BYTES_MAX);
    const struct ow_listener listener = {
        .reply = on_recorded, .context = flight, .stays_for_question = true};
    struct ow_text answer = response ? ow_echoes_hide_in_response(&flight->secrets, response->whole)
                                     : (struct ow_text){0};
    const struct ow_relayed_outcome outcome = {.ending = ending,
                                               .judgement = ending == OW_WHOLE ? &judgement : NULL,
                                               .detail = line,
                                               .answer = &answer,
                                               .may_go_on =
                                                   flight->is_stopped && ending == OW_NO_ANSWER,
                                               .is_late = !flight->is_running};
    ow_engine_report(wrapper->engine, &flight->attempt, &outcome,
                     outcome.is_late ? NULL : &listener);
    ow_text_free(&answer);
    if (!outcome.is_late) {
        evtimer_del(flight->deadline);
        ow_text_free(&flight->response);
        if (response)
            ow_text_add_bytes(&flight->response, response->whole.bytes, response->whole.length);
        flight->is_running = false;
        flight->is_recording = true;
    }
    free(line);
    free(judgement.detail);
    json_decref(judgement.result);
}

/* Takes `detail`. */
static void report_loss(struct ow_flight *flight, enum ow_ending ending, char *detail)
{
    report(flight, ending, NULL, (struct ow_judgement){.detail = detail});
}

static bool has_left(const struct ow_flight *flight)
{
    return !flight->ask || ow_link_ask_verdict(flight->ask) != OW_VERDICT_NOT_SENT;
}

static void give_up(struct ow_flight *flight, const char *why)
{
    enum ow_verdict verdict = flight->ask ? ow_link_ask_verdict(flight->ask) : OW_VERDICT_UNKNOWN;
    if (verdict == OW_VERDICT_UNKNOWN)
        report_loss(flight, OW_NO_ANSWER, ow_copy(why));
    else if (verdict == OW_VERDICT_NOT_SENT)
        report_loss(flight, OW_NOTHING_LEFT, ow_format("%s, before the call was sent", why));
    else
        report(flight, OW_WHOLE, NULL,
               (struct ow_judgement){.verdict = verdict, .detail = ow_copy(why)});
}

/* A request that has not left must not leave now. */
static void stop_waiting(struct ow_flight *flight, const char *why)
{
    give_up(flight, why);
    if (!has_left(flight)) {
        ow_link_forget(flight->ask);
        flight->ask = NULL;
    }
}

static void record_response(struct ow_flight *flight, const struct ow_rpc_message *response)
{
    const struct ow_wrapper *wrapper = flight->wrapper;
    const struct ow_config *config = wrapper->config;
    const struct ow_wrapped_tool *tool =
        ow_wrapped_tool(config, wrapper->server->name, flight->tool);
    const struct ow_judging judging = {.call = {flight->tool, flight->arguments},
                                       .route = tool ? &tool->route : NULL,
                                       .words = &config->words,
                                       .is_strict = wrapper->server->rules.is_strict,
                                       .limits = &config->limits,
                                       .secrets = &flight->secrets};
    struct ow_judgement judgement = ow_tool_judge(&judging, response);
    if (tool)
        ow_credentials_hide_in_result(config, tool->intent.used_results, judgement.result);
    /* Many servers answer a Stop with an error, in any dress. That says nothing of the call. */
    if (!flight->is_stopped || judgement.verdict == OW_VERDICT_APPLIED ||
        ow_mcp_tool_answer(response) == OW_TOOL_REFUSED) {
        report(flight, OW_WHOLE, response, judgement);
        return;
    }
    free(judgement.detail);
    json_decref(judgement.result);
}

static void take_response(struct ow_flight *flight, const struct ow_rpc_message *response)
{
    enum ow_tool_answer answer = ow_mcp_tool_answer(response);
    if (!flight->is_running) {
        if (answer == OW_TOOL_SUCCEEDED || answer == OW_TOOL_REFUSED || answer == OW_TOOL_FAILED)
            record_response(flight, response);
    } else if (answer == OW_TOOL_UNREADABLE) {
        report_loss(flight, OW_NO_ANSWER,
                    ow_format("the server's answer cannot be read: %s",
                              response->flaw ? response->flaw : "its result is no object"));
    } else if (answer == OW_TOOL_STARTED_TASK) {
        flight->task_key = ow_rpc_key(ow_mcp_task_id(response->result));
        ow_text_add_bytes(&flight->response, response->whole.bytes, response->whole.length);
        ow_calls_answer(flight->wrapper, flight, NULL, (struct ow_span){0});
        ow_wrapper_leave_if_done(flight->wrapper);
    } else {
        record_response(flight, response);
    }
}

static void on_answered(void *context, const struct ow_rpc_message *response, const char *trouble)
{
    struct ow_flight *flight = context;
    if (response)
        take_response(flight, response);
    else if (flight->is_running)
        give_up(flight, trouble);
    flight->ask = NULL;
    if (!flight->is_running && !flight->is_recording)
        flight_free(flight);
}

static void on_deadline(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_flight *flight = context;
    char *why = ow_format("timed out after %s",
                          ow_duration_format(flight->wrapper->server->timeout_ms).text);
    stop_waiting(flight, why);
    free(why);
}

void ow_flight_launch(struct ow_wrapper *wrapper, const struct ow_reply *reply,
                      struct ow_span params)
{
    struct ow_flight *flight = ow_alloc(1, sizeof *flight);
    *flight = (struct ow_flight){
        .wrapper = wrapper,
        .id = ow_copy(reply->operation->identity.id),
        .tool = ow_copy(reply->operation->identity.intent),
        .arguments = ow_span_parse(ow_span_member(params, "arguments")),
        .progress_key = ow_mcp_progress_key(params),
        .attempt = reply->attempt,
        .is_running = true,
        .secrets.also = &wrapper->config->secrets,
        .deadline = ow_must(evtimer_new(wrapper->loop, on_deadline, flight)),
    };
    LIST_INSERT_HEAD(&wrapper->flights, flight, entry);
    json_t *arguments = json_deep_copy(flight->arguments);
    ow_credentials_hide_in_arguments(arguments, &flight->secrets);
    json_decref(arguments);
    int64_t left_ms = flight->attempt.deadline_at - ow_now();
    if (left_ms <= 0) {
        report_loss(flight, OW_NOTHING_LEFT, ow_copy("timed out, before the call was sent"));
        return;
    }
    struct timeval time_left = ow_timeval(left_ms);
    evtimer_add(flight->deadline, &time_left);
    flight->ask = ow_link_ask(wrapper->link, "tools/call", params, on_answered, flight);
}

static bool is_out(const struct ow_flight *flight)
{
    return flight->is_running || flight->is_recording;
}

struct ow_flight *ow_flight_of(const struct ow_wrapper *wrapper, const char *id)
{
    struct ow_flight *flight = LIST_FIRST(&wrapper->flights);
    while (flight && !(is_out(flight) && ow_same(flight->id, id)))
        flight = LIST_NEXT(flight, entry);
    return flight;
}

struct ow_span ow_flight_task(const struct ow_flight *flight)
{
    return flight->is_running ? ow_span_of_text(&flight->response) : (struct ow_span){0};
}

void ow_flight_stop(struct ow_flight *flight, const struct ow_rpc_message *cancellation)
{
    if (!flight->is_running || !flight->ask)
        return;
    if (has_left(flight)) {
        struct ow_text ours = {0};
        ow_text_add_edited(&ours, cancellation->whole, OW_PATH("params", "requestId"),
                           ow_span_of(ow_link_ask_key(flight->ask)));
        ow_link_send(flight->wrapper->link, ours);
    }
    flight->is_stopped = true;
    stop_waiting(flight, "its client cancelled it");
}

bool ow_flights_hear_progress(struct ow_wrapper *wrapper, const struct ow_rpc_message *notice)
{
    char *key = ow_rpc_key(ow_span_member(notice->params, "progressToken"));
    struct ow_flight *flight = key ? LIST_FIRST(&wrapper->flights) : NULL;
    while (flight && !(flight->ask && ow_same(flight->progress_key, key)))
        flight = LIST_NEXT(flight, entry);
    free(key);
    if (flight)
        ow_calls_pass_progress(wrapper, flight, notice);
    return flight != NULL;
}

void ow_flights_hear_of_task(struct ow_wrapper *wrapper, const char *task, const char *method,
                             const struct ow_rpc_message *response)
{
    struct ow_flight *flight = LIST_FIRST(&wrapper->flights);
    while (flight && !(flight->is_running && ow_same(flight->task_key, task)))
        flight = LIST_NEXT(flight, entry);
    if (!flight)
        return;
    struct ow_span status = ow_span_member(response->result, "status");
    struct ow_span result = ow_same(method, "tasks/result")
                                ? response->result
                                : ow_span_member(response->result, "result");
    if (ow_span_is_object(result)) {
        struct ow_text text = ow_rpc_response_with("0", "result", result);
        struct ow_rpc_message last = ow_rpc_read(ow_span_of_text(&text));
        flight->is_task_told = true;
        record_response(flight, &last);
        ow_rpc_message_free(&last);
        ow_text_free(&text);
    } else if (ow_span_is(status, "\"failed\"") || ow_span_is(status, "\"cancelled\"")) {
        give_up(flight, "its task failed or was cancelled");
    }
}

void ow_flights_lose_tasks(struct ow_wrapper *wrapper, const char *why)
{
    struct ow_flight *flight = NULL;
    LIST_FOREACH (flight, &wrapper->flights, entry) {
        if (ow_flight_task(flight).bytes)
            give_up(flight, why);
    }
}

bool ow_flights_are_out(const struct ow_wrapper *wrapper)
{
    const struct ow_flight *flight = LIST_FIRST(&wrapper->flights);
    while (flight && !is_out(flight))
        flight = LIST_NEXT(flight, entry);
    return flight != NULL;
}

void ow_flights_free(struct ow_wrapper *wrapper)
{
    for (struct ow_flight *flight = LIST_FIRST(&wrapper->flights), *next; flight; flight = next) {
        next = LIST_NEXT(flight, entry);
        flight_free(flight);
    }
}
