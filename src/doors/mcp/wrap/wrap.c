/* How the wrapper starts and stops, and where each message goes. */
#include "doors/mcp/wrap/wrap.h"

#include <signal.h>
#include <string.h>

#include "base/json_write.h"
#include "base/log.h"
#include "base/signals.h"
#include "config/wrapped.h"
#include "doors/mcp/wrap/call.h"
#include "doors/mcp/wrap/calls.h"
#include "doors/mcp/wrap/catalog.h"
#include "doors/mcp/wrap/passthrough.h"
#include "doors/mcp/wrap/permission.h"

/* Clients commonly allow two seconds before they send SIGTERM. */
enum { IDLE_GRACE_MS = 1000, BUSY_GRACE_MS = 10000, SHOWN_BYTES_MAX = 200 };

enum stage { SERVING, DISMISSED, STOPPING, STOPPED };

struct session {
    struct ow_wrapper wrapper; /* First, so that a callback may take either. */
    enum stage stage;
    size_t signals;
};

static void *ask_server(void *context, const json_t *params, ow_mcp_answered *done,
                        void *done_context)
{
    struct ow_wrapper *wrapper = context;
    json_t *whole = json_copy((json_t *)params);
    if (wrapper->is_modern)
        json_object_set_new(whole, "_meta", ow_mcp_envelope());
    char *text = ow_json_write(whole);
    struct ow_link_ask *ask =
        ow_link_ask(wrapper->link, "tools/call", ow_span_of(text), done, done_context);
    free(text);
    json_decref(whole);
    return ask;
}

static void forget_asking(void *ask)
{
    ow_link_forget(ask);
}

static void from_client(void *context, const struct ow_rpc_message *message)
{
    struct session *session = context;
    struct ow_wrapper *wrapper = &session->wrapper;
    bool is_call = ow_same(message->method, "tools/call");
    if (!ow_permission_admits(wrapper, message))
        return;
    if (message->kind == OW_RPC_RESPONSE) {
        ow_passthrough_from_client(wrapper->passthrough, message);
        return;
    }
    /* Only once the client asks about tools has it greeted the server, and shown its era. */
    if (is_call || ow_same(message->method, "tools/list")) {
        wrapper->is_modern = ow_mcp_version(message).bytes != NULL;
        ow_engine_use_server(wrapper->engine, wrapper->server->name, &wrapper->connection);
    }
    if (message->flaw)
        ow_pipe_send(wrapper->client, ow_rpc_refusal(message));
    else if (message->kind == OW_RPC_REQUEST && session->signals > 0)
        ow_pipe_send(wrapper->client, ow_rpc_error(message->key, OW_RPC_INTERNAL_ERROR,
                                                   "onceward is stopping, and sent nothing", NULL));
    else if (is_call && message->kind == OW_RPC_REQUEST)
        ow_calls_take(wrapper, message);
    else if (is_call)
        OW_WARN("dropped a tool call that has no id, since its outcome could never be known");
    else if (session->stage != SERVING || !ow_calls_cancel(wrapper, message))
        ow_passthrough_from_client(wrapper->passthrough, message);
}

static void report_flaw(const struct ow_wrapper *wrapper, const struct ow_rpc_message *message)
{
    char *start = ow_secrets_excerpt(&wrapper->config->secrets,
                                     message->whole.bytes ? message->whole.bytes : "",
                                     message->whole.length, SHOWN_BYTES_MAX);
    OW_WARN("dropped a line of the server's, since %s%s%s", message->flaw, *start ? ": " : "",
            start);
    free(start);
    if (message->kind == OW_RPC_REQUEST && message->key)
        ow_link_send(wrapper->link, ow_rpc_refusal(message));
}

static void learn_title(struct ow_wrapper *wrapper, struct ow_span result)
{
    enum { TITLE_BYTES_MAX = 40 };
    struct ow_span about = ow_span_member(result, "serverInfo");
    if (!about.bytes)
        about = ow_span_member(ow_span_member(result, "_meta"), OW_MCP_META("serverInfo"));
    char *name = ow_span_string(ow_span_member(about, "name"));
    wrapper->title = ow_excerpt(name ? name : "", name ? strlen(name) : 0, TITLE_BYTES_MAX);
    free(name);
}

static void from_server(void *context, const struct ow_rpc_message *message)
{
    struct ow_wrapper *wrapper = context;
    if (message->flaw)
        report_flaw(wrapper, message);
    if (message->flaw && message->kind != OW_RPC_RESPONSE)
        return;
    if (!wrapper->title && message->result.bytes && !wrapper->is_named)
        learn_title(wrapper, message->result);
    if (ow_same(message->method, "notifications/tools/list_changed"))
        ow_catalog_outdate(wrapper->catalog);
    if (!ow_same(message->method, "notifications/progress") ||
        !ow_flights_hear_progress(wrapper, message))
        ow_passthrough_from_server(wrapper->passthrough, message);
}

static void lose_session(void *context, const char *why)
{
    struct ow_wrapper *wrapper = context;
    ow_passthrough_lose_questions(wrapper->passthrough, why);
    ow_flights_lose_tasks(wrapper, why);
}

static void lose_server(void *context, const char *why)
{
    struct ow_wrapper *wrapper = context;
    ow_passthrough_lose_requests(wrapper->passthrough, why);
    lose_session(wrapper, why);
    ow_wrapper_leave_if_done(wrapper);
}

static void lose_client(void *context)
{
    struct ow_wrapper *wrapper = context;
    if (wrapper->is_leaving)
        return;
    wrapper->is_leaving = true;
    ow_calls_lose_client(wrapper);
    ow_passthrough_lose_client(wrapper->passthrough);
    ow_wrapper_leave_if_done(wrapper);
}

static void end_loop(void *context, bool has_left)
{
    (void)has_left;
    event_base_loopexit(((struct ow_wrapper *)context)->loop, NULL);
}

static void on_stopped(void *context)
{
    struct session *session = context;
    session->stage = STOPPED;
    if (session->signals > 0)
        end_loop(session, false);
    else
        ow_pipe_after_writing(session->wrapper.client, end_loop, session);
}

/* The server's input stays open until every call has its verdict: most exit when it closes. */
static void depart(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct session *session = context;
    struct ow_wrapper *wrapper = &session->wrapper;
    ow_flights_lose_tasks(wrapper, "its client left while it ran as a task");
    if (wrapper->inquiries > 0 || !TAILQ_EMPTY(&wrapper->waiting) || ow_flights_are_out(wrapper))
        return;
    if (session->stage == SERVING) {
        session->stage = DISMISSED;
        ow_link_dismiss(wrapper->link, session->signals > 0 ? 0
                                       : ow_passthrough_is_busy(wrapper->passthrough)
                                           ? BUSY_GRACE_MS
                                           : IDLE_GRACE_MS);
    }
    if (session->stage == DISMISSED && !ow_link_is_alive(wrapper->link)) {
        session->stage = STOPPING;
        ow_engine_stop(wrapper->engine, on_stopped, session);
    }
}

static void on_signal(void *context)
{
    struct session *session = context;
    struct ow_wrapper *wrapper = &session->wrapper;
    lose_client(wrapper);
    if (session->stage == STOPPED)
        end_loop(session, false);
    else if (++session->signals > 1 || session->stage == DISMISSED)
        ow_link_dismiss(wrapper->link, 0);
    else if (ow_flights_are_out(wrapper))
        OW_INFORM("stopping once the calls that are out have their answers; another signal leaves "
                  "them unknown");
}

static enum ow_code run(struct session *session, const char *program, struct ow_error *err)
{
    struct ow_wrapper *wrapper = &session->wrapper;
    const struct ow_config *config = wrapper->config;
    const struct ow_engine_options engine = {.config = config,
                                             .program = program,
                                             .relays = true,
                                             .guarded.destination = wrapper->server->name};
    const struct ow_link_options link = {.config = config,
                                         .server = wrapper->server,
                                         .client = wrapper->client,
                                         .take = from_server,
                                         .lost = lose_server,
                                         .forgot = lose_session,
                                         .context = wrapper};
    enum ow_code code = ow_engine_open(wrapper->loop, &engine, &wrapper->engine, err);
    if (code == OW_OK && ow_link_open(wrapper->loop, &link, &wrapper->link, err) != OW_OK)
        code = err->code = OW_INVALID;
    if (code == OW_OK) {
        if (config->wrapped_tools && !ow_server_named(config, wrapper->server->name) &&
            !ow_wrapped_tool(config, wrapper->server->name, NULL))
            OW_WARN(
                "the configuration's `wrap` has nothing for the name %s; --name chooses another",
                wrapper->server->name);
        event_base_dispatch(wrapper->loop);
    }
    ow_engine_close(wrapper->engine);
    wrapper->engine = NULL;
    return code;
}

enum ow_code ow_wrap(const struct ow_config *config, const char *program,
                     const struct ow_wrap_options *options, struct ow_error *err)
{
    struct session session = {.wrapper = {.config = config,
                                          .server = options->server,
                                          .caller = options->caller,
                                          .is_named = options->is_named,
                                          .loop = ow_pipe_loop_new()}};
    struct ow_wrapper *wrapper = &session.wrapper;
    wrapper->route = (struct ow_route){
        .name = options->server->url ? "http" : "stdio",
        .call = {.transport = OW_TRANSPORT_MCP, .timeout_ms = options->server->timeout_ms}};
    wrapper->account = ow_wrap_account(config, options->server);
    wrapper->connection = (struct ow_mcp_connection){ask_server, forget_asking, wrapper};
    TAILQ_INIT(&wrapper->waiting);
    TAILQ_INIT(&wrapper->answered);
    wrapper->departure = ow_must(evtimer_new(wrapper->loop, depart, &session));
    wrapper->catalog = ow_catalog_new(wrapper);
    wrapper->passthrough = ow_passthrough_new(wrapper);
    wrapper->client = ow_pipe_of_process(wrapper->loop, ow_mcp_bytes_max(&config->limits),
                                         from_client, lose_client, &session);
    struct ow_signals *signals = ow_signals_watch(wrapper->loop, on_signal, &session);

    enum ow_code code = run(&session, program, err);

    ow_link_free(wrapper->link);
    ow_pipe_free(wrapper->client);
    ow_calls_free(wrapper);
    ow_flights_free(wrapper);
    ow_passthrough_free(wrapper->passthrough);
    ow_catalog_free(wrapper->catalog);
    ow_signals_free(signals);
    free(wrapper->account);
    free(wrapper->title);
    event_free(wrapper->departure);
    event_base_free(wrapper->loop);
    return code;
}
