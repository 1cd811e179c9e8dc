/* One call of a tool: its progress, its answer, and whether its client heard. */
#include "base/clock.h"
#include "doors/mcp/arguments.h"
#include "doors/mcp/internal.h"
#include "doors/mcp/results.h"
#include "http/exchange.h"

enum { HEARTBEAT_MS = 2000, ANSWERED_MAX = 256 };

struct ow_mcp_call {
    TAILQ_ENTRY(ow_mcp_call) entry;
    size_t holders; /* Its list, and an answer on its way out. */
    struct ow_mcp_server *server;
    struct ow_mcp_channel channel;
    const struct ow_tool *tool;
    const char *caller;
    char *session;
    char *key;
    bool is_modern;
    struct ow_tool_client *client;

    json_t *progress_token; /* May be NULL. */
    json_int_t progress;
    struct event *heartbeat;

    bool is_given_up; /* Its client has cancelled or left. */
    bool is_cancelled;
    bool tells;
    struct ow_told told;
    int64_t answered_at;
};

static void release(struct ow_mcp_call *call)
{
    if (--call->holders > 0)
        return;
    ow_tool_client_free(call->client);
    event_free(call->heartbeat);
    json_decref(call->progress_token);
    free(call->session);
    free(call->key);
    free(call);
}

static void give_up(struct ow_mcp_call *call)
{
    if (!call->is_given_up)
        ow_tool_client_note(call->client, NULL);
    call->is_given_up = true;
}

static void check_client(struct ow_mcp_call *call)
{
    if (!call->channel.has_client(call->channel.context))
        give_up(call);
}

static void tell_progress(struct ow_mcp_call *call, const char *words)
{
    if (call->progress_token && !call->is_given_up)
        call->channel.notify(
            call->channel.context,
            ow_rpc_request(NULL, "notifications/progress",
                           json_pack("{sO sI ss}", "progressToken", call->progress_token,
                                     "progress", ++call->progress, "message", words)));
}

static void on_evidence(void *call, const struct ow_entry *entry)
{
    char *words = ow_progress_words(entry);
    if (words)
        tell_progress(call, words);
    free(words);
}

static void on_heartbeat(evutil_socket_t unused, short what, void *call)
{
    (void)unused, (void)what;
    check_client(call);
    tell_progress(call, "still working");
}

static void on_sent(void *context, bool has_left)
{
    struct ow_mcp_call *call = context;
    call->answered_at = ow_now();
    if (!has_left || !call->tells)
        give_up(call);
    else if (!call->is_given_up)
        ow_tool_client_note(call->client, &call->told);
    release(call);
}

static void forget_oldest(struct ow_mcp_server *server)
{
    struct ow_mcp_call *oldest = TAILQ_FIRST(&server->answered);
    TAILQ_REMOVE(&server->answered, oldest, entry);
    server->answered_count--;
    release(oldest);
}

static void respond(struct ow_mcp_call *call, json_t *result)
{
    struct ow_mcp_server *server = call->server;
    struct ow_mcp_response response = {ow_mcp_result(call->key, call->is_modern, result),
                                       OW_HTTP_OK, on_sent, call};
    if (call->is_cancelled)
        ow_text_free(&response.message);
    check_client(call);
    event_del(call->heartbeat);
    TAILQ_REMOVE(&server->waiting, call, entry);
    server->waiting_count--;
    TAILQ_INSERT_TAIL(&server->answered, call, entry);
    if (++server->answered_count > ANSWERED_MAX)
        forget_oldest(server);
    call->holders++;
    call->channel.respond(call->channel.context, response);
}

static void on_reply(void *context, const struct ow_reply *reply)
{
    struct ow_mcp_call *call = context;
    call->tells = reply->operation != NULL;
    if (call->tells)
        call->told = ow_told_of(&reply->operation->facts);
    const struct ow_mcp_options *options = &call->server->options;
    respond(call, ow_result_of_reply(call->tool->kind, reply,
                                     options->is_local ? options->config : NULL));
}

static struct ow_mcp_call *call_new(struct ow_mcp_server *server,
                                    const struct ow_mcp_sender *sender,
                                    const struct ow_rpc_message *request)
{
    char *token = ow_mcp_progress_key(request->params);
    struct ow_mcp_call *call = ow_alloc(1, sizeof *call);
    *call = (struct ow_mcp_call){
        .holders = 1,
        .server = server,
        .caller = sender->actor.caller,
        .session = ow_copy(sender->session),
        .key = ow_copy(request->key),
        .is_modern = ow_mcp_version(request).bytes != NULL,
        .client = ow_tool_client_new(server->options.engine, 0),
        .progress_token = token ? ow_span_parse(ow_span_of(token)) : NULL,
        .heartbeat = ow_must(event_new(server->options.loop, -1, EV_PERSIST, on_heartbeat, call)),
    };
    free(token);
    struct timeval interval = ow_timeval(HEARTBEAT_MS);
    event_add(call->heartbeat, &interval);
    TAILQ_INSERT_TAIL(&server->waiting, call, entry);
    server->waiting_count++;
    return call;
}

/* The call in question is counted already. */
static enum ow_code check_room(const struct ow_mcp_server *server, struct ow_error *err)
{
    size_t most = server->options.config->limits.calls;
    if (server->waiting_count <= most)
        return OW_OK;
    return ow_fail(err, OW_UNAVAILABLE,
                   "nothing was recorded or sent: %zu earlier calls have no answer yet, which is "
                   "all that `limits.calls` allows. Repeat this one later, unchanged",
                   most);
}

void ow_mcp_call_tool(struct ow_mcp_server *server, const struct ow_mcp_sender *sender,
                      const struct ow_rpc_message *request, const struct ow_mcp_channel *channel)
{
    char *name = ow_span_string(ow_span_member(request->params, "name"));
    const struct ow_tool *tool = ow_toolbox_find(server->toolbox, sender->actor.caller, name);
    free(name);
    if (!tool) {
        ow_mcp_refuse(channel, OW_HTTP_OK,
                      ow_rpc_error(request->key, OW_RPC_INVALID_PARAMS,
                                   "Unknown tool: tools/list has those that you may use", NULL));
        return;
    }
    /* A client that has just hung up may be the one that is calling again. */
    struct ow_mcp_call *call = NULL;
    TAILQ_FOREACH (call, &server->waiting, entry) {
        if (call->tool == tool && ow_same(call->caller, sender->actor.caller))
            check_client(call);
    }
    call = call_new(server, sender, request);
    call->tool = tool;
    call->channel = *channel;

    const struct ow_listener listener = {.reply = on_reply,
                                         .progress = on_evidence,
                                         .context = call,
                                         .wait_ms = server->options.answer_within_ms,
                                         .client = call->client,
                                         .trace = ow_mcp_trace(request->params)};
    struct ow_error err;
    if (check_room(server, &err) != OW_OK ||
        ow_tool_ask(server->options.engine, &sender->actor, tool,
                    ow_span_member(request->params, "arguments"), &listener, &err) != OW_OK)
        respond(call, ow_result_of_error(&err));
}

static void cancel_among(struct ow_mcp_calls *calls, const struct ow_mcp_sender *sender,
                         const char *key)
{
    struct ow_mcp_call *call = NULL;
    TAILQ_FOREACH (call, calls, entry) {
        if (ow_same(call->key, key) && ow_same(call->caller, sender->actor.caller) &&
            ow_same(call->session, sender->session) && ow_mcp_may_have_crossed(call->answered_at)) {
            give_up(call);
            /* With no session, the id may be another client's, which must still get its answer. */
            call->is_cancelled = sender->session != NULL;
        }
    }
}

/* A cancellation stops no operation: that would only lose its outcome. */
void ow_mcp_hear(struct ow_mcp_server *server, const struct ow_mcp_sender *sender,
                 const struct ow_rpc_message *message)
{
    char *key = ow_mcp_cancelled_key(message);
    if (key) {
        cancel_among(&server->waiting, sender, key);
        cancel_among(&server->answered, sender, key);
    }
    free(key);
}

void ow_mcp_notice_departures(struct ow_mcp_server *server)
{
    struct ow_mcp_call *call = NULL;
    TAILQ_FOREACH (call, &server->waiting, entry)
        check_client(call);
}

void ow_mcp_forget_calls(struct ow_mcp_server *server)
{
    while (server->answered_count > 0)
        forget_oldest(server);
}
