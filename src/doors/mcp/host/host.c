#include "doors/mcp/host/host.h"

#include <sys/queue.h>

#include "base/digest.h"
#include "config/callers.h"
#include "doors/mcp/host/bridge.h"
#include "doors/mcp/http.h"
#include "http/exchange.h"
#include "routes/mcp/protocol/mcp.h"

enum { SESSION_DIGITS = 32 };

struct session {
    LIST_ENTRY(session) entry;
    struct ow_host *host;
    const char *caller;
    const struct ow_server *server;
    struct ow_hex id; /* Empty in the modern era. */
    struct ow_bridge *bridge;
};

struct ow_host {
    struct event_base *loop;
    const struct ow_config *config;
    const char *program;
    LIST_HEAD(, session) sessions;
    void (*stopped)(void *context); /* NULL unless it is stopping. */
    void *context;
};

static void session_free(struct session *session)
{
    LIST_REMOVE(session, entry);
    ow_bridge_free(session->bridge);
    free(session);
}

static void on_ended(void *context)
{
    struct ow_host *host = ((struct session *)context)->host;
    session_free(context);
    if (host->stopped && LIST_EMPTY(&host->sessions))
        host->stopped(host->context);
}

static struct session *find(const struct ow_host *host, const struct session *like, const char *id)
{
    struct session *it = LIST_FIRST(&host->sessions);
    while (it && !(ow_bridge_is_open(it->bridge) && it->server == like->server &&
                   ow_same(it->caller, like->caller) && ow_same_secret(it->id.text, id)))
        it = LIST_NEXT(it, entry);
    return it;
}

/* A NULL `caller` stands for all. */
static size_t count_open(const struct ow_host *host, const char *caller)
{
    size_t count = 0;
    const struct session *it = NULL;
    LIST_FOREACH (it, &host->sessions, entry)
        count += ow_bridge_is_open(it->bridge) && (!caller || ow_same(it->caller, caller));
    return count;
}

/* Many clients never end their sessions. The longest idle one goes, of whoever has the most. */
static bool make_room(const struct ow_host *host, const char *caller)
{
    size_t most = host->config->limits.sessions;
    size_t leaving = 0;
    struct session *chosen = NULL;
    size_t chosen_share = 0;
    size_t own_share = count_open(host, caller);
    struct session *it = NULL;
    LIST_FOREACH (it, &host->sessions, entry) {
        int64_t idle_at = ow_bridge_idle_at(it->bridge);
        size_t share = count_open(host, it->caller);
        leaving += !ow_bridge_is_open(it->bridge);
        if (idle_at == 0 || (!ow_same(it->caller, caller) && share <= own_share + 1))
            continue;
        if (share > chosen_share ||
            (chosen && share == chosen_share && idle_at < ow_bridge_idle_at(chosen->bridge))) {
            chosen = it;
            chosen_share = share;
        }
    }
    if (leaving > most)
        return false;
    if (count_open(host, NULL) >= most && chosen)
        ow_bridge_close(chosen->bridge);
    return count_open(host, NULL) < most;
}

static enum ow_code open_session(struct ow_host *host, const struct session *like, bool is_modern,
                                 struct session **out, struct ow_error *err)
{
    if (host->stopped)
        return ow_fail(err, OW_UNAVAILABLE, "onceward is stopping");
    if (!make_room(host, like->caller))
        return ow_fail(
            err, OW_UNAVAILABLE,
            "all the sessions that `limits.sessions` allows are in use; try again later");
    struct session *session = ow_alloc(1, sizeof *session);
    *session = *like;
    if (!is_modern)
        session->id = ow_random_hex(SESSION_DIGITS);
    const struct ow_bridge_options options = {host->loop,   host->config, host->program,
                                              like->server, like->caller, is_modern,
                                              on_ended,     session};
    if (ow_bridge_open(&options, &session->bridge, err) != OW_OK) {
        free(session);
        return err->code;
    }
    LIST_INSERT_HEAD(&host->sessions, session, entry);
    *out = session;
    return OW_OK;
}

/* Frees `error`. */
static void refuse_with(struct ow_exchange *exchange, int status, struct ow_text error)
{
    ow_exchange_answer(exchange, status, "application/json", error.bytes, error.length);
    ow_text_free(&error);
}

static void refuse(struct ow_exchange *exchange, int status, const char *key, const char *why)
{
    char *sentence = ow_format("onceward sent nothing: %s", why);
    refuse_with(exchange, status, ow_rpc_error(key, OW_RPC_INVALID_REQUEST, sentence, NULL));
    free(sentence);
}

/* Another caller's session is as unknown as one that never was. NULL after a refusal. */
static struct session *named_session(const struct session *like, struct ow_exchange *exchange,
                                     const struct ow_message *http, const char *key)
{
    const char *id = ow_message_header(http, "Mcp-Session-Id");
    struct session *session = id && *id ? find(like->host, like, id) : NULL;
    if (!session)
        refuse(exchange, id ? OW_HTTP_NOT_FOUND : OW_HTTP_BAD_REQUEST, key,
               id ? "the session has ended; start another with `initialize`"
                  : "this needs the Mcp-Session-Id that `initialize` gave");
    return session;
}

/* A retry must find its first try given up, in whichever session that was. */
static void notice_hang_ups(const struct ow_host *host, const char *caller)
{
    const struct session *it = NULL;
    LIST_FOREACH (it, &host->sessions, entry)
        if (ow_same(it->caller, caller))
            ow_bridge_notice_hang_ups(it->bridge);
}

static void take_message(const struct session *like, struct ow_exchange *exchange,
                         const struct ow_message *http, const struct ow_rpc_message *message)
{
    struct ow_host *host = like->host;
    bool is_request = message->kind == OW_RPC_REQUEST;
    bool is_modern = ow_mcp_version(message).bytes ||
                     ow_same(ow_message_header(http, "MCP-Protocol-Version"), OW_MCP_MODERN);
    if (is_modern && !is_request) { /* Nothing tells which of the caller's clients it is from. */
        ow_exchange_answer(exchange, OW_HTTP_ACCEPTED, NULL, "", 0);
        return;
    }
    notice_hang_ups(host, like->caller);
    bool may_open = is_modern || (is_request && ow_same(message->method, "initialize"));
    struct session *session = is_modern  ? find(host, like, "")
                              : may_open ? NULL
                                         : named_session(like, exchange, http, message->key);
    struct ow_error err;
    if (!session && may_open && open_session(host, like, is_modern, &session, &err) != OW_OK)
        refuse(exchange, OW_HTTP_UNAVAILABLE, message->key, err.message);
    if (session && may_open && !is_modern)
        ow_exchange_add_header(exchange, "Mcp-Session-Id", session->id.text);
    if (session)
        ow_bridge_post(session->bridge, exchange, ow_mcp_accepts_stream(http), message);
}

static void take_post(const struct session *like, struct ow_exchange *exchange,
                      const struct ow_message *http)
{
    struct ow_rpc_message message = ow_rpc_read((struct ow_span){http->body, http->body_length});
    struct ow_text error = message.flaw                     ? ow_rpc_refusal(&message)
                           : message.kind == OW_RPC_REQUEST ? ow_mcp_check_headers(http, &message)
                                                            : (struct ow_text){0};
    if (error.bytes)
        refuse_with(exchange, OW_HTTP_BAD_REQUEST, error);
    else
        take_message(like, exchange, http, &message);
    ow_rpc_message_free(&message);
}

void ow_host_take(struct ow_host *host, const char *caller, const char *name,
                  struct ow_exchange *exchange, const struct ow_message *http)
{
    const struct session like = {
        .host = host, .caller = caller, .server = ow_server_named(host->config, name)};
    struct ow_error err = {0};
    if (!ow_caller_may(host->config, caller, name, NULL))
        ow_fail(&err, OW_FORBIDDEN, "nothing was sent: %s may not use %.100s", caller, name);
    else if (!like.server)
        ow_fail(&err, OW_NOT_FOUND, "the configuration's `servers` has no \"%.100s\"", name);
    if (err.code != OW_OK) {
        ow_exchange_refuse(exchange, &err);
        return;
    }
    if (ow_same(http->first, "POST")) {
        take_post(&like, exchange, http);
        return;
    }
    const struct session *session = named_session(&like, exchange, http, NULL);
    if (session && ow_same(http->first, "GET")) {
        ow_bridge_listen(session->bridge, exchange);
    } else if (session) {
        if (ow_same(http->first, "DELETE"))
            ow_bridge_close(session->bridge);
        ow_exchange_answer(exchange, OW_HTTP_OK, NULL, "", 0);
    }
}

struct ow_host *ow_host_new(struct event_base *loop, const struct ow_config *config,
                            const char *program)
{
    struct ow_host *host = ow_alloc(1, sizeof *host);
    *host = (struct ow_host){.loop = loop, .config = config, .program = program};
    return host;
}

void ow_host_stop(struct ow_host *host, void (*stopped)(void *context), void *context)
{
    host->stopped = stopped;
    host->context = context;
    const struct session *it = NULL;
    LIST_FOREACH (it, &host->sessions, entry)
        ow_bridge_close(it->bridge);
    if (LIST_EMPTY(&host->sessions))
        stopped(context);
}

void ow_host_free(struct ow_host *host)
{
    for (struct session *it = host ? LIST_FIRST(&host->sessions) : NULL, *next; it; it = next) {
        next = LIST_NEXT(it, entry);
        session_free(it);
    }
    free(host);
}
