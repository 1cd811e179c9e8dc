#include "doors/mcp/wrap/calls.h"

#include <string.h>

#include "base/clock.h"
#include "base/json_write.h"
#include "doors/mcp/wrap/call.h"
#include "doors/mcp/wrap/catalog.h"
#include "doors/mcp/wrap/passthrough.h"

/* How often the ledger is asked about a call that another process has sent. */
enum { POLL_MS = 100 };

static bool is_status(const struct ow_wrap_call *call)
{
    return ow_same(call->addressee.tool, OW_STATUS_TOOL);
}

static struct ow_span params_of(const struct ow_wrap_call *call)
{
    return ow_span_member(ow_span_of_text(&call->request), "params");
}

static void on_reply(void *context, const struct ow_reply *reply);

/* With no `arguments`, it only asks about the call that has the identity's id. */
static void ask_engine(struct ow_wrap_call *call, struct ow_wrapped_call *asked, json_t *arguments)
{
    struct ow_wrapper *wrapper = call->wrapper;
    call->holders++;
    wrapper->inquiries++;
    call->flight = NULL;
    asked->identity.caller = wrapper->caller;
    asked->identity.destination = wrapper->server->name;
    asked->rules = wrapper->server->rules;
    asked->account = wrapper->account;
    asked->server = wrapper->title && *wrapper->title ? wrapper->title : NULL;
    ow_engine_relay_call(wrapper->engine, asked, arguments, arguments ? &wrapper->route : NULL,
                         &(struct ow_listener){.reply = on_reply,
                                               .context = call,
                                               .client = call->client,
                                               .trace = ow_mcp_trace(params_of(call))});
}

static void read_outcome(struct ow_wrap_call *call, const char *id)
{
    ask_engine(call, &(struct ow_wrapped_call){.identity.id = id}, NULL);
}

static void on_poll(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_wrap_call *call = context;
    read_outcome(call, call->id);
}

static void give_task(struct ow_wrap_call *call)
{
    struct ow_span handle = ow_flight_task(call->flight);
    call->has_task = true;
    ow_wrap_call_respond(call, ow_tell_relayed(&call->addressee, handle, call->id, NULL),
                         OW_STATE_IN_FLIGHT);
}

static void await_outcome(struct ow_wrap_call *call)
{
    struct ow_wrapper *wrapper = call->wrapper;
    call->flight = ow_flight_of(wrapper, call->id);
    if (call->flight && ow_flight_task(call->flight).bytes && !is_status(call)) {
        give_task(call);
    } else if (call->is_overdue || (!call->flight && wrapper->is_leaving)) {
        ow_wrap_call_say_running(call);
    } else if (!call->flight) {
        struct timeval interval = ow_timeval(POLL_MS);
        if (!call->poll)
            call->poll = ow_must(evtimer_new(wrapper->loop, on_poll, call));
        evtimer_add(call->poll, &interval);
    }
}

/* After a time-out it is sent all the same, as it would have been without us. */
static void launch(struct ow_wrap_call *call, const struct ow_reply *reply)
{
    const struct ow_relayed_outcome unsent = {
        .ending = OW_NOTHING_LEFT, .detail = "its client cancelled it, before it was sent"};
    const char *name = NULL;
    const json_t *key = NULL;
    json_object_foreach (reply->document, name, key) {
        char *spelled = ow_json_write(key);
        ow_text_edit(&call->request, OW_PATH("params", "arguments", name), ow_span_of(spelled));
        free(spelled);
    }
    call->addressee.is_first = true;
    if (call->is_stopped)
        ow_engine_report(call->wrapper->engine, &reply->attempt, &unsent, NULL);
    else
        ow_flight_launch(call->wrapper, reply, params_of(call));
}

/* `said` is the server's own response, if there is one that is not known to be misleading. */
static void tell_outcome(struct ow_wrap_call *call, const struct ow_reply *reply,
                         struct ow_span said)
{
    const struct ow_addressee *to = &call->addressee;
    enum ow_state state =
        reply->operation ? ow_facts_state(&reply->operation->facts) : OW_STATE_IN_FLIGHT;
    if (reply->ruling == OW_RULING_HELD || reply->ruling == OW_RULING_HELD_ONCE)
        ow_wrap_call_respond(call, ow_tell_held(to, reply), state);
    else if (reply->operation && reply->is_foreign)
        ow_wrap_call_respond(call, ow_tell_foreign(to, reply->operation), state);
    else if (said.bytes)
        ow_wrap_call_respond(call, ow_tell_relayed(to, said, call->id, reply->operation), state);
    else if (!reply->operation)
        ow_wrap_call_respond(call, ow_tell_trouble(to, call->id, reply->err->message), state);
    else if (state == OW_STATE_IN_FLIGHT)
        await_outcome(call);
    else
        ow_wrap_call_respond(call, ow_tell_settled(to, reply->operation), state);
}

static void on_reply(void *context, const struct ow_reply *reply)
{
    struct ow_wrap_call *call = context;
    struct ow_wrapper *wrapper = call->wrapper;
    if (reply->operation && !call->id)
        call->id = ow_copy(reply->operation->identity.id);
    if (reply->attempt.number)
        launch(call, reply);
    ow_text_free(&call->request);

    /* The engine may have learned only now which operation it was that the client gave up. */
    if (call->is_cancelled || wrapper->is_leaving)
        ow_tool_client_note(call->client, NULL);
    if (!call->is_over)
        tell_outcome(call, reply,
                     reply->operation ? ow_span_of_text(reply->answer) : (struct ow_span){0});
    wrapper->inquiries--;
    ow_wrapper_leave_if_done(wrapper);
    ow_wrap_call_release(call);
}

/* Arguments that Jansson refuses are still guarded: they are identical if their bytes are. */
static json_t *parse_arguments(struct ow_span arguments)
{
    if (!arguments.bytes || ow_span_is(arguments, "null"))
        return json_object();
    json_t *parsed = ow_span_is_object(arguments) ? ow_span_parse(arguments) : NULL;
    return parsed ? parsed
                  : json_pack("{ss}", "onceward_unreadable_sha256",
                              ow_sha256(arguments.bytes, arguments.length).text);
}

static void admit(struct ow_wrap_call *call)
{
    struct ow_span named =
        ow_span_member(ow_span_member(params_of(call), "arguments"), OW_DISTINCT_ARGUMENT);
    json_t *distinct_from = ow_span_parse(named);
    if (named.bytes)
        ow_text_edit(&call->request, OW_PATH("params", "arguments", OW_DISTINCT_ARGUMENT),
                     (struct ow_span){0});
    struct ow_span params = params_of(call);
    struct ow_wrapped_call asked = {
        .identity.intent = call->addressee.tool,
        .distinct_from = distinct_from,
        .brings_input = ow_span_member(params, "inputResponses").bytes ||
                        ow_span_member(params, "requestState").bytes,
    };
    json_t *arguments = parse_arguments(ow_span_member(params, "arguments"));
    ask_engine(call, &asked, arguments);
    json_decref(arguments);
    json_decref(distinct_from);
}

static void ask_status(struct ow_wrap_call *call)
{
    char *id = ow_span_string(ow_span_member(ow_span_member(params_of(call), "arguments"), "id"));
    if (id)
        read_outcome(call, id);
    else
        ow_wrap_call_respond(
            call,
            ow_tell_trouble(&call->addressee, NULL, "give the \"id\" that an earlier answer named"),
            OW_STATE_IN_FLIGHT);
    free(id);
}

static void sort(struct ow_wrap_call *call)
{
    struct ow_wrapper *wrapper = call->wrapper;
    enum ow_treatment treatment = ow_catalog_treatment(wrapper->catalog, call->addressee.tool);
    call->is_unsorted = treatment == OW_TOOL_UNLISTED;
    if (treatment == OW_TOOL_UNLISTED) {
        ow_catalog_read(wrapper->catalog);
    } else if (treatment == OW_TOOL_GUARDED) {
        admit(call);
    } else {
        struct ow_rpc_message request = ow_rpc_read(ow_span_of_text(&call->request));
        ow_passthrough_from_client(wrapper->passthrough, &request);
        ow_rpc_message_free(&request);
        ow_wrap_call_drop(call);
    }
}

void ow_calls_take(struct ow_wrapper *wrapper, const struct ow_rpc_message *request)
{
    char *tool = ow_span_string(ow_span_member(request->params, "name"));
    if (!tool || !*tool || strlen(tool) > OW_SUBJECT_BYTES_MAX) {
        ow_pipe_send(wrapper->client, ow_rpc_error(request->key, OW_RPC_INVALID_PARAMS,
                                                   "a tool call needs the tool's \"name\"", NULL));
    } else if (ow_same(tool, OW_STATUS_TOOL)) {
        ask_status(ow_wrap_call_new(wrapper, request, tool));
    } else if (ow_catalog_treatment(wrapper->catalog, tool) == OW_TOOL_PASSED) {
        ow_passthrough_from_client(wrapper->passthrough, request);
    } else {
        sort(ow_wrap_call_new(wrapper, request, tool));
    }
    free(tool);
}

void ow_calls_sort(struct ow_wrapper *wrapper)
{
    for (struct ow_wrap_call *call = TAILQ_FIRST(&wrapper->waiting), *next; call; call = next) {
        next = TAILQ_NEXT(call, entry);
        if (call->is_unsorted)
            sort(call);
    }
}

static bool is_awaited(const struct ow_wrapper *wrapper, const struct ow_flight *flight)
{
    const struct ow_wrap_call *call = TAILQ_FIRST(&wrapper->waiting);
    while (call && call->flight != flight)
        call = TAILQ_NEXT(call, entry);
    return call != NULL;
}

bool ow_calls_cancel(struct ow_wrapper *wrapper, const struct ow_rpc_message *message)
{
    char *key = ow_mcp_cancelled_key(message);
    struct ow_wrap_call *call = key ? ow_wrap_call_find(wrapper, key) : NULL;
    free(key);
    if (!call)
        return false;
    call->is_cancelled = true;
    ow_tool_client_note(call->client, NULL);
    if (call->is_over)
        return true;
    call->is_stopped = !ow_mcp_cancels_for_time(message);
    struct ow_flight *stopped = call->is_stopped && !is_status(call) ? call->flight : NULL;
    ow_wrap_call_drop(call);
    if (stopped && !is_awaited(wrapper, stopped))
        ow_flight_stop(stopped, message);
    return true;
}

void ow_calls_answer(struct ow_wrapper *wrapper, const struct ow_flight *flight,
                     const struct ow_reply *reply, struct ow_span response)
{
    const struct ow_facts *facts = reply && reply->operation ? &reply->operation->facts : NULL;
    if (facts && ow_facts_all_applied(facts) &&
        facts->steps[0].applied_count == 0) /* A lookup found it. */
        response = (struct ow_span){0};
    for (struct ow_wrap_call *call = TAILQ_FIRST(&wrapper->waiting), *next; call; call = next) {
        next = TAILQ_NEXT(call, entry);
        if (call->flight == flight && reply)
            tell_outcome(call, reply, response);
        else if (call->flight == flight && !is_status(call))
            give_task(call);
    }
}

void ow_calls_pass_progress(struct ow_wrapper *wrapper, const struct ow_flight *flight,
                            const struct ow_rpc_message *notice)
{
    struct ow_wrap_call *call = NULL;
    TAILQ_FOREACH (call, &wrapper->waiting, entry) {
        /* A client that gets no progress gives up when it always would. */
        if (call->flight != flight || !call->progress_key)
            continue;
        struct ow_text own = {0};
        ow_text_add_edited(&own, notice->whole, OW_PATH("params", "progressToken"),
                           ow_span_of(call->progress_key));
        ow_pipe_send(wrapper->client, own);
        ow_wrap_call_restart_clock(call);
    }
}

void ow_calls_restart_clocks(struct ow_wrapper *wrapper)
{
    struct ow_wrap_call *call = NULL;
    TAILQ_FOREACH (call, &wrapper->waiting, entry)
        ow_wrap_call_restart_clock(call);
}

void ow_calls_lose_client(struct ow_wrapper *wrapper)
{
    struct ow_wrap_call *call = NULL;
    TAILQ_FOREACH (call, &wrapper->waiting, entry)
        ow_tool_client_note(call->client, NULL);
}
