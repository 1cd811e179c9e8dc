#include "doors/mcp/host/bridge.h"

#include <inttypes.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "doors/mcp/host/child.h"
#include "doors/mcp/http.h"
#include "routes/mcp/peer.h"
#include "routes/mcp/protocol/events.h"
#include "routes/mcp/protocol/mcp.h"

#define SUBSCRIPTION OW_MCP_META("subscriptionId")

enum { BACKLOG_MAX = 32, EXIT_WITHIN_MS = 30000 };

/* An exchange that is still open: a request's, or the stream of a GET, which has no keys. */
struct waiter {
    LIST_ENTRY(waiter) entry;
    struct ow_bridge *bridge;
    struct ow_mcp_reply reply;
    char *key; /* As the child knows it. */
    char *progress_key;
    char *own_key; /* As the client does. */
    char *own_progress_key;
    bool is_greeting;
    bool only_listens;
};

struct ow_bridge {
    struct ow_bridge_options options;
    struct ow_peer *child;
    LIST_HEAD(, waiter) waiters; /* Newest first. */
    uint64_t asked;
    json_t *backlog; /* What the server said while no stream was open. */
    bool has_served;
    bool is_closed;
    int64_t active_at;
    struct event *idleness;
};

static void restart_clock(struct ow_bridge *bridge)
{
    struct timeval patience = ow_timeval(bridge->options.server->idle_ms);
    bridge->active_at = ow_now();
    evtimer_add(bridge->idleness, &patience);
}

/* Answers with `response`, which may be empty, and frees both. */
static void finish(struct waiter *waiter, int status, struct ow_text response)
{
    restart_clock(waiter->bridge);
    LIST_REMOVE(waiter, entry);
    ow_mcp_reply_end(&waiter->reply, status, response);
    free(waiter->key);
    free(waiter->progress_key);
    free(waiter->own_key);
    free(waiter->own_progress_key);
    free(waiter);
}

/* As a time-out, so that a guarded call runs on and its answer is kept for the retry. It counts
 * even if the child has just written that answer. */
static void lose_client(struct waiter *waiter)
{
    struct ow_bridge *bridge = waiter->bridge;
    if (waiter->key)
        ow_pipe_send(
            ow_peer_pipe(bridge->child),
            ow_rpc_request(NULL, "notifications/cancelled",
                           json_pack("{so ss}", "requestId", ow_span_parse(ow_span_of(waiter->key)),
                                     "reason", "the client hung up or timed out")));
    finish(waiter, OW_HTTP_OK, (struct ow_text){0});
}

static void on_flow(void *context)
{
    struct waiter *waiter = context;
    if (ow_exchange_outflow(waiter->reply.exchange) == OW_FLOW_CLOSED)
        lose_client(waiter);
}

void ow_bridge_notice_hang_ups(struct ow_bridge *bridge)
{
    for (struct waiter *it = LIST_FIRST(&bridge->waiters), *next; it; it = next) {
        next = LIST_NEXT(it, entry);
        if (!ow_exchange_has_client(it->reply.exchange))
            lose_client(it);
    }
}

static struct waiter *add_waiter(struct ow_bridge *bridge, struct ow_exchange *exchange,
                                 bool may_stream)
{
    struct waiter *waiter = ow_alloc(1, sizeof *waiter);
    *waiter = (struct waiter){.bridge = bridge, .reply = {exchange, may_stream, false}};
    LIST_INSERT_HEAD(&bridge->waiters, waiter, entry);
    ow_exchange_watch(exchange, on_flow, waiter);
    for (; may_stream && json_array_size(bridge->backlog) > 0;
         json_array_remove(bridge->backlog, 0))
        ow_mcp_reply_add(&waiter->reply, json_string_value(json_array_get(bridge->backlog, 0)));
    return waiter;
}

static struct waiter *find(const struct ow_bridge *bridge, const char *key, bool is_progress)
{
    struct waiter *it = key ? LIST_FIRST(&bridge->waiters) : NULL;
    while (it && !ow_same(is_progress ? it->progress_key : it->key, key))
        it = LIST_NEXT(it, entry);
    return it;
}

static void restore(struct ow_text *text, const char *const *path, const char *key)
{
    ow_text_edit(text, path, ow_span_of(key));
}

static void pass_response(struct ow_bridge *bridge, const struct ow_rpc_message *response)
{
    struct waiter *waiter = find(bridge, response->key, false);
    if (!waiter)
        return;
    bool is_refused = waiter->is_greeting && !response->result.bytes;
    bridge->has_served |= !is_refused;
    if (ow_exchange_has_client(waiter->reply.exchange)) {
        struct ow_text text = ow_child_message(bridge->options.server, response->whole);
        restore(&text, OW_PATH("id"), waiter->own_key);
        if (ow_span_member(ow_span_member(response->result, "_meta"), SUBSCRIPTION).bytes)
            restore(&text, OW_PATH("result", "_meta", SUBSCRIPTION), waiter->own_key);
        finish(waiter, OW_HTTP_OK, text);
    } else {
        lose_client(waiter);
    }
    if (!bridge->has_served && LIST_EMPTY(&bridge->waiters))
        ow_bridge_close(bridge);
}

/* A pipe does not say which request a message belongs to. One client can take it on any stream;
 * of several, none may get another's. */
static struct waiter *choose_stream(const struct ow_bridge *bridge)
{
    struct waiter *chosen = NULL;
    struct waiter *it = NULL;
    LIST_FOREACH (it, &bridge->waiters, entry) {
        if (bridge->options.is_shared && it->only_listens)
            continue;
        if (bridge->options.is_shared && chosen)
            return NULL;
        if (!chosen || !it->key || !chosen->reply.may_stream)
            chosen = it;
    }
    return chosen && chosen->reply.may_stream ? chosen : NULL;
}

static void from_child(void *context, const struct ow_rpc_message *message)
{
    struct ow_bridge *bridge = context;
    if (message->flaw)
        return;
    if (message->kind == OW_RPC_RESPONSE) {
        pass_response(bridge, message);
        return;
    }
    char *token = ow_rpc_key(ow_span_member(message->params, "progressToken"));
    char *subscription =
        ow_rpc_key(ow_span_member(ow_span_member(message->params, "_meta"), SUBSCRIPTION));
    struct waiter *owner = find(bridge, token ? token : subscription, token != NULL);
    bool is_stray = !owner && bridge->options.is_shared && (token || subscription);
    struct waiter *waiter = owner || is_stray ? owner : choose_stream(bridge);
    struct ow_text text = ow_child_message(bridge->options.server, message->whole);
    if (owner && token)
        restore(&text, OW_PATH("params", "progressToken"), owner->own_progress_key);
    else if (owner)
        restore(&text, OW_PATH("params", "_meta", SUBSCRIPTION), owner->own_key);
    if (waiter)
        ow_mcp_reply_add(&waiter->reply, text.bytes);
    else if (!bridge->options.is_shared && !token && json_array_size(bridge->backlog) < BACKLOG_MAX)
        json_array_append_new(bridge->backlog, json_string_nocheck(text.bytes));
    ow_text_free(&text);
    free(subscription);
    free(token);
}

static void await_response(struct waiter *waiter, const struct ow_rpc_message *request,
                           struct ow_text *text)
{
    struct ow_bridge *bridge = waiter->bridge;
    bool is_shared = bridge->options.is_shared;
    waiter->is_greeting = ow_same(request->method, is_shared ? "server/discover" : "initialize");
    waiter->only_listens = ow_same(request->method, "subscriptions/listen");
    waiter->own_key = ow_copy(request->key);
    waiter->own_progress_key = ow_mcp_progress_key(request->params);
    waiter->key = is_shared ? ow_format("%" PRIu64, ++bridge->asked) : ow_copy(request->key);
    waiter->progress_key =
        ow_copy(is_shared && waiter->own_progress_key ? waiter->key : waiter->own_progress_key);
    ow_text_edit(text, OW_PATH("id"), ow_span_of(waiter->key));
    if (waiter->progress_key)
        ow_text_edit(text, OW_PATH("params", "_meta", "progressToken"),
                     ow_span_of(waiter->progress_key));
}

void ow_bridge_post(struct ow_bridge *bridge, struct ow_exchange *exchange, bool may_stream,
                    const struct ow_rpc_message *message)
{
    struct ow_mcp_reply reply = {.exchange = exchange};
    bool is_request = message->kind == OW_RPC_REQUEST;
    if (is_request && !bridge->options.is_shared && find(bridge, message->key, false)) {
        ow_mcp_reply_end(&reply, OW_HTTP_BAD_REQUEST,
                         ow_rpc_error(message->key, OW_RPC_INVALID_REQUEST,
                                      "onceward sent nothing: a request with this id is open",
                                      NULL));
        return;
    }
    struct ow_text text = {0};
    ow_text_add_flattened(&text, message->whole);
    if (is_request)
        await_response(add_waiter(bridge, exchange, may_stream), message, &text);
    else
        ow_mcp_reply_end(&reply, OW_HTTP_ACCEPTED, (struct ow_text){0});
    ow_pipe_send(ow_peer_pipe(bridge->child), text);
    restart_clock(bridge);

    char *key = ow_mcp_cancelled_key(message);
    struct waiter *cancelled = find(bridge, key, false);
    if (cancelled)
        finish(cancelled, OW_HTTP_OK, (struct ow_text){0});
    free(key);
}

static void end_streams(struct ow_bridge *bridge)
{
    for (struct waiter *it = LIST_FIRST(&bridge->waiters), *next; it; it = next) {
        next = LIST_NEXT(it, entry);
        if (it->only_listens)
            lose_client(it);
    }
}

void ow_bridge_listen(struct ow_bridge *bridge, struct ow_exchange *exchange)
{
    end_streams(bridge);
    struct waiter *waiter = add_waiter(bridge, exchange, true);
    waiter->only_listens = true;
    ow_mcp_reply_add(&waiter->reply, NULL);
    ow_exchange_write(exchange, ":\n\n", strlen(":\n\n")); /* Or gateways hold back the head. */
}

void ow_bridge_close(struct ow_bridge *bridge)
{
    if (bridge->is_closed)
        return;
    bridge->is_closed = true;
    end_streams(bridge);
    ow_peer_dismiss(bridge->child, bridge->options.server->timeout_ms + EXIT_WITHIN_MS);
}

static void on_idleness(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_bridge *bridge = context;
    if (LIST_EMPTY(&bridge->waiters))
        ow_bridge_close(bridge);
}

static void on_exit_of_child(void *context, const char *how)
{
    struct ow_bridge *bridge = context;
    const struct ow_bridge_options *options = &bridge->options;
    char *sentence = ow_format("the guard of %s %s, and this request has no answer. It may have "
                               "taken effect; the log of `onceward serve` says more",
                               options->server->name, how);
    if (!bridge->is_closed)
        OW_WARN("the guard of %s for %s %s", options->server->name, options->caller, how);
    for (struct waiter *it = LIST_FIRST(&bridge->waiters), *next; it; it = next) {
        next = LIST_NEXT(it, entry);
        finish(it, OW_HTTP_OK,
               it->key ? ow_rpc_error(it->own_key, OW_RPC_INTERNAL_ERROR, sentence, NULL)
                       : (struct ow_text){0});
    }
    free(sentence);
    options->ended(options->context);
}

enum ow_code ow_bridge_open(const struct ow_bridge_options *options, struct ow_bridge **out,
                            struct ow_error *err)
{
    struct ow_bridge *bridge = ow_alloc(1, sizeof *bridge);
    *bridge = (struct ow_bridge){
        .options = *options,
        .backlog = json_array(),
        .idleness = ow_must(evtimer_new(options->loop, on_idleness, bridge)),
    };
    json_t *command = ow_child_command(options);
    /* The child has its own limit, and adds a little to what it passes on. */
    const struct ow_peer_options child = {.fields = command,
                                          .errors = STDERR_FILENO,
                                          .bytes_max = SIZE_MAX,
                                          .take = from_child,
                                          .ended = on_exit_of_child,
                                          .context = bridge};
    enum ow_code code = ow_peer_start(options->loop, &child, &bridge->child, err);
    json_decref(command);
    *out = code == OW_OK ? bridge : NULL;
    if (!*out)
        ow_bridge_free(bridge);
    return code;
}

void ow_bridge_free(struct ow_bridge *bridge)
{
    ow_peer_free(bridge->child);
    json_decref(bridge->backlog);
    event_free(bridge->idleness);
    free(bridge);
}

bool ow_bridge_is_open(const struct ow_bridge *bridge)
{
    return !bridge->is_closed;
}

int64_t ow_bridge_idle_at(const struct ow_bridge *bridge)
{
    const struct waiter *it = LIST_FIRST(&bridge->waiters);
    while (it && it->only_listens)
        it = LIST_NEXT(it, entry);
    if (it || bridge->is_closed)
        return 0;
    return LIST_EMPTY(&bridge->waiters) ? bridge->active_at : ow_now(); /* A listener is there. */
}
