#include "doors/mcp/wrap/remote/remote.h"

#include <inttypes.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "doors/mcp/wrap/remote/login.h"
#include "doors/mcp/wrap/remote/session.h"
#include "http/exchange.h"
#include "routes/mcp/protocol/mcp.h"

enum { PING_WITHIN_MS = 5000, GREET_WITHIN_MS = 30000, LEAVE_WITHIN_MS = 1000 };

/* A message for the server, from when it is queued until it has its answer. */
struct errand {
    TAILQ_ENTRY(errand) entry;
    struct ow_remote *remote;
    struct ow_text text;
    struct ow_rpc_message message; /* Borrows from `text`. */
    bool is_own;                   /* Nobody else hears how it ends. */
    bool is_cleared;               /* The session was tried after it was queued. */
    bool is_cancelled;
    struct ow_post *post; /* NULL while it waits. */
    uint64_t session;     /* That it was posted in; 0 for none. */
};

struct ow_remote {
    struct ow_remote_options options;
    struct ow_remote_session session;
    TAILQ_HEAD(errands, errand) errands;
    uint64_t asked;
    struct event *turn;
    bool needs_greeting;
    struct ow_post *listener; /* For what the server says of its own accord; may be NULL. */
    bool may_listen;
    bool has_lost_call; /* The session's end could stop it halfway. */
    struct event *grace;
    bool is_dismissed;
    bool is_grace_over;
    struct ow_post *farewell; /* May be NULL. */
};

static bool is(const struct errand *errand, const char *method)
{
    return ow_same(errand->message.method, method);
}

static bool is_request(const struct errand *errand)
{
    return errand->message.kind == OW_RPC_REQUEST;
}

/* Requests race, where lines on a pipe keep their order. */
static bool holds_up_others(const struct errand *errand)
{
    return is(errand, "initialize") || is(errand, "notifications/initialized") ||
           (errand->is_own && is(errand, "ping"));
}

static struct errand *find(const struct ow_remote *remote, const char *key)
{
    struct errand *errand = TAILQ_FIRST(&remote->errands);
    while (errand && !(is_request(errand) && ow_same(errand->message.key, key)))
        errand = TAILQ_NEXT(errand, entry);
    return errand;
}

static void turn_soon(const struct ow_remote *remote)
{
    event_active(remote->turn, EV_TIMEOUT, 0);
}

/* Takes `text`. Our own messages go before all others. */
static void queue(struct ow_remote *remote, struct ow_text text, bool is_own)
{
    struct errand *errand = ow_alloc(1, sizeof *errand);
    *errand = (struct errand){.remote = remote, .text = text, .is_own = is_own};
    errand->message = ow_rpc_read(ow_span_of_text(&errand->text));
    if (is_own)
        TAILQ_INSERT_HEAD(&remote->errands, errand, entry);
    else
        TAILQ_INSERT_TAIL(&remote->errands, errand, entry);
    turn_soon(remote);
}

static void queue_own(void *context, const char *method, struct ow_span params)
{
    struct ow_remote *remote = context;
    char *key = ow_format("\"onceward-session-%" PRIu64 "\"", ++remote->asked);
    queue(remote, ow_rpc_request_with(key, method, params), true);
    free(key);
}

/* Frees it. With an `outcome`, whoever sent it is told. */
static void finish(struct errand *errand, const struct ow_post_outcome *outcome)
{
    struct ow_remote *remote = errand->remote;
    const struct ow_remote_options *options = &remote->options;
    TAILQ_REMOVE(&remote->errands, errand, entry);
    ow_post_free(errand->post);
    if (outcome && is_request(errand) && !errand->is_own) {
        remote->has_lost_call |= is(errand, "tools/call") && !outcome->response &&
                                 outcome->verdict == OW_VERDICT_UNKNOWN;
        if (outcome->response)
            options->take(options->context, outcome->response);
        else
            options->failed(options->context, errand->message.key, outcome);
    }
    ow_rpc_message_free(&errand->message);
    ow_text_free(&errand->text);
    free(errand);
    turn_soon(remote);
}

static void abandon(struct errand *errand, const char *why)
{
    bool has_left = errand->post && ow_post_has_left(errand->post);
    finish(errand,
           &(struct ow_post_outcome){.verdict = has_left ? OW_VERDICT_UNKNOWN : OW_VERDICT_NOT_SENT,
                                     .trouble = why});
}

static void take_unasked(void *context, const struct ow_rpc_message *message)
{
    const struct ow_remote *remote = context;
    remote->options.take(remote->options.context, message);
}

static void take_aside(void *errand, const struct ow_rpc_message *message)
{
    take_unasked(((struct errand *)errand)->remote, message);
}

static void stop_listening(struct ow_remote *remote)
{
    ow_post_free(remote->listener);
    remote->listener = NULL;
}

static void on_listener_ended(void *context, const struct ow_post_outcome *outcome)
{
    struct ow_remote *remote = context;
    remote->may_listen = outcome->status / 100 != 4;
    stop_listening(remote);
}

static void listen_if_able(struct ow_remote *remote)
{
    if (!remote->may_listen || remote->listener || remote->is_dismissed)
        return;
    const struct ow_post_options options = {
        .take = take_unasked, .ended = on_listener_ended, .context = remote};
    remote->listener = ow_session_ask(&remote->session, "GET", NULL, OW_DAY_MS, options);
}

static void lose_session(struct ow_remote *remote)
{
    ow_session_forget(&remote->session);
    stop_listening(remote);
    remote->needs_greeting = true;
    remote->may_listen = remote->has_lost_call = false;
    remote->options.expired(remote->options.context);
}

/* What waited for a greeting that failed must not go out with no session. */
static void turn_away_waiting(struct ow_remote *remote, const struct ow_post_outcome *greeting)
{
    const struct ow_post_outcome outcome = {
        .verdict = greeting->verdict == OW_VERDICT_DENIED ? OW_VERDICT_DENIED : OW_VERDICT_NOT_SENT,
        .trouble = greeting->response ? "the server refused a new session" : greeting->trouble};
    for (struct errand *errand = TAILQ_FIRST(&remote->errands); errand;) {
        if (errand->post) {
            errand = TAILQ_NEXT(errand, entry);
        } else {
            finish(errand, &outcome);
            errand = TAILQ_FIRST(&remote->errands);
        }
    }
}

static void end_greeting(const struct errand *errand, const struct ow_post_outcome *outcome)
{
    struct ow_remote *remote = errand->remote;
    bool is_accepted = outcome->response && ow_span_is_object(outcome->response->result);
    if (is_accepted) {
        ow_session_begin(&remote->session, outcome);
        remote->needs_greeting = false;
    }
    if (errand->is_own && is_accepted) {
        ow_setup_repeat(remote->options.setup, queue_own, remote);
        queue(remote, ow_rpc_request(NULL, "notifications/initialized", NULL), true);
    } else if (errand->is_own) {
        turn_away_waiting(remote, outcome);
    }
}

static void on_ended(void *context, const struct ow_post_outcome *told)
{
    struct errand *errand = context;
    struct ow_remote *remote = errand->remote;
    struct ow_post_outcome outcome = *told;
    /* Many servers say 400 of a session that they do not know, and a ping has no other fault. */
    bool has_expired =
        errand->session && (outcome.status == OW_HTTP_NOT_FOUND ||
                            (outcome.status == OW_HTTP_BAD_REQUEST && is(errand, "ping")));
    if (has_expired) /* A session may end at any time, even while the tool runs. */
        outcome = (struct ow_post_outcome){.verdict = OW_VERDICT_UNKNOWN,
                                           .trouble = "the server ended the session"};
    else if (outcome.verdict == OW_VERDICT_APPLIED && !outcome.response)
        outcome.verdict = OW_VERDICT_UNKNOWN;
    char *advised = ow_login_advice(remote->options.config, remote->options.server, &outcome);
    outcome.trouble = advised ? advised : outcome.trouble;

    if (has_expired && errand->session == ow_session_number(&remote->session))
        lose_session(remote);
    if (is(errand, "initialize"))
        end_greeting(errand, &outcome);
    if (is(errand, "tools/list") && outcome.response)
        ow_session_learn_tools(&remote->session, outcome.response->result);
    remote->may_listen |= is(errand, "notifications/initialized") && !has_expired;
    if (outcome.response || outcome.status / 100 == 2)
        listen_if_able(remote);
    finish(errand, &outcome);
    free(advised);
}

static void post(struct errand *errand)
{
    struct ow_remote_session *session = &errand->remote->session;
    int64_t within_ms = !holds_up_others(errand) ? ow_later(OW_DAY_MS, session->server->timeout_ms)
                        : is(errand, "ping")     ? PING_WITHIN_MS
                                                 : GREET_WITHIN_MS;
    const struct ow_post_options options = {.key = is_request(errand) ? errand->message.key : NULL,
                                            .take = take_aside,
                                            .ended = on_ended,
                                            .context = errand};
    errand->session = is(errand, "initialize") ? 0 : ow_session_number(session);
    errand->post = ow_session_ask(session, "POST", &errand->message, within_ms, options);
}

/* A call into a session that has expired would end in doubt, and so the session is tried first. */
static void post_what_may_go(struct ow_remote *remote)
{
    struct errand *errand = NULL;
    bool is_held_up = false;
    TAILQ_FOREACH (errand, &remote->errands, entry)
        is_held_up |= errand->post && holds_up_others(errand);
    TAILQ_FOREACH (errand, &remote->errands, entry) {
        /* The server may be waiting for a response before it answers anything else. */
        if (errand->post || (is_held_up && errand->message.kind != OW_RPC_RESPONSE))
            continue;
        if (remote->needs_greeting && is_request(errand) && !is(errand, "initialize")) {
            queue_own(remote, "initialize", ow_setup_greeting(remote->options.setup));
            return;
        }
        if (is(errand, "tools/call") && !errand->is_cleared &&
            ow_session_number(&remote->session)) {
            for (; errand; errand = TAILQ_NEXT(errand, entry))
                errand->is_cleared = true;
            queue_own(remote, "ping", ow_span_of("{}"));
            return;
        }
        post(errand);
        is_held_up |= holds_up_others(errand);
    }
}

static void on_left(void *context, const struct ow_post_outcome *outcome)
{
    (void)outcome;
    struct ow_remote *remote = context;
    ow_post_free(remote->farewell);
    remote->farewell = NULL;
    turn_soon(remote);
}

static void leave(struct ow_remote *remote)
{
    const struct ow_post_options options = {
        .take = take_unasked, .ended = on_left, .context = remote};
    stop_listening(remote);
    if (!ow_session_number(&remote->session) || remote->has_lost_call) {
        remote->options.ended(remote->options.context);
        return;
    }
    remote->farewell = ow_session_ask(&remote->session, "DELETE", NULL, LEAVE_WITHIN_MS, options);
    ow_session_forget(&remote->session);
}

static void take_turn(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_remote *remote = context;
    for (struct errand *errand = TAILQ_FIRST(&remote->errands); errand;) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that finish() unlinks. */
        if (errand->is_cancelled || remote->is_grace_over) {
            abandon(errand, errand->is_cancelled ? NULL : "onceward stopped");
            errand = TAILQ_FIRST(&remote->errands);
        } else {
            errand = TAILQ_NEXT(errand, entry);
        }
    }
    post_what_may_go(remote);
    if (remote->is_dismissed && TAILQ_EMPTY(&remote->errands) && !remote->farewell)
        leave(remote);
}

static void end_grace(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_remote *remote = context;
    remote->is_grace_over = true;
    turn_soon(remote);
}

struct ow_remote *ow_remote_new(struct event_base *loop, const struct ow_remote_options *options)
{
    struct ow_remote *remote = ow_alloc(1, sizeof *remote);
    remote->options = *options;
    remote->turn = ow_must(evtimer_new(loop, take_turn, remote));
    remote->grace = ow_must(evtimer_new(loop, end_grace, remote));
    ow_session_init(&remote->session, loop, options->config, options->server);
    TAILQ_INIT(&remote->errands);
    return remote;
}

void ow_remote_free(struct ow_remote *remote)
{
    if (!remote)
        return;
    for (struct errand *errand = TAILQ_FIRST(&remote->errands), *next; errand; errand = next) {
        next = TAILQ_NEXT(errand, entry);
        finish(errand, NULL);
    }
    ow_post_free(remote->listener);
    ow_post_free(remote->farewell);
    ow_session_free(&remote->session);
    event_free(remote->turn);
    event_free(remote->grace);
    free(remote);
}

void ow_remote_send(struct ow_remote *remote, struct ow_span message)
{
    struct ow_text text = {0};
    ow_text_add_bytes(&text, message.bytes, message.length);
    queue(remote, text, false);
    struct errand *added = TAILQ_LAST(&remote->errands, errands);
    char *key = ow_mcp_cancelled_key(&added->message);
    struct errand *target = key ? find(remote, key) : NULL;
    /* A modern request is cancelled by hanging up. */
    if (target && (!target->post || ow_mcp_version(&target->message).bytes))
        target->is_cancelled = true;
    if (key && (!target || target->is_cancelled))
        finish(added, NULL);
    free(key);
}

bool ow_remote_has_sent(const struct ow_remote *remote, const char *key)
{
    const struct errand *errand = find(remote, key);
    return !errand || (errand->post && ow_post_has_left(errand->post));
}

void ow_remote_forget(struct ow_remote *remote, const char *key)
{
    struct errand *errand = find(remote, key);
    if (errand)
        finish(errand, NULL);
}

void ow_remote_dismiss(struct ow_remote *remote, int64_t grace_ms)
{
    struct timeval delay = ow_timeval(grace_ms);
    remote->is_dismissed = true;
    evtimer_add(remote->grace, &delay);
    turn_soon(remote);
}
