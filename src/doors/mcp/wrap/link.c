#include "doors/mcp/wrap/link.h"

#include <inttypes.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/log.h"
#include "doors/mcp/wrap/remote/remote.h"
#include "routes/mcp/peer.h"
#include "routes/mcp/protocol/mcp.h"

enum { PREFIX_DIGITS = 8 };

/* Beside a configured server, the environment holds the credentials of all the others. */
static const char harmless_variables[] = "@(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_ALL|TZ|TMPDIR)=*";

/* Or, with no key, a message of the client's that waits for the greeting. */
struct ow_link_ask {
    TAILQ_ENTRY(ow_link_ask) entry;
    struct ow_link *link;
    char *key;
    struct ow_text unsent; /* Empty once it has left. */
    uint64_t life;
    bool has_failed;
    enum ow_verdict verdict; /* Of that failure. */
    ow_mcp_answered *done;   /* May be NULL. */
    void *context;
};

struct ow_link {
    struct event_base *loop;
    struct ow_link_options options;
    json_t *command;
    char *key_prefix;
    uint64_t asked;
    TAILQ_HEAD(, ow_link_ask) asks;
    struct ow_setup setup;

    struct ow_peer *peer; /* At most one of these two; neither between lives. */
    struct ow_remote *remote;
    uint64_t life;
    bool is_greeting;
    bool has_served; /* In this life; if not, it is started again only when it is needed. */
    bool is_dismissed;
    struct event *failed_start; /* Reports `failure` once the caller has returned. */
    struct ow_error failure;
};

static void write_message(const struct ow_link *link, struct ow_span message)
{
    if (link->remote)
        ow_remote_send(link->remote, message);
    else if (link->peer)
        ow_pipe_write(ow_peer_pipe(link->peer), message);
}

static void send_unsent(struct ow_link_ask *ask)
{
    struct ow_text message = ask->unsent;
    ask->unsent = (struct ow_text){0};
    ow_link_send(ask->link, message);
}

static void write_out(struct ow_link_ask *ask)
{
    send_unsent(ask);
    if (!ask->key)
        ow_link_forget(ask);
}

static struct ow_link_ask *queue(struct ow_link *link, char *key, struct ow_text message)
{
    struct ow_link_ask *ask = ow_alloc(1, sizeof *ask);
    *ask = (struct ow_link_ask){.link = link, .unsent = message, .life = link->life};
    ask->key = key;
    TAILQ_INSERT_TAIL(&link->asks, ask, entry);
    return ask;
}

static struct ow_link_ask *queue_request(struct ow_link *link, const char *method,
                                         struct ow_span params)
{
    char *key = ow_format("%s%" PRIu64 "\"", link->key_prefix, ++link->asked);
    return queue(link, key, ow_rpc_request_with(key, method, params));
}

static void repeat_setting(void *link, const char *method, struct ow_span params)
{
    write_out(queue_request(link, method, params));
}

static void end_greeting(void *context, const struct ow_rpc_message *response, const char *trouble)
{
    (void)trouble;
    struct ow_link *link = context;
    if (!response)
        return;
    link->is_greeting = link->has_served = false;
    ow_link_send(link, ow_rpc_request(NULL, "notifications/initialized", NULL));
    ow_setup_repeat(&link->setup, repeat_setting, link);
    for (struct ow_link_ask *ask = TAILQ_FIRST(&link->asks), *next; ask; ask = next) {
        next = TAILQ_NEXT(ask, entry);
        if (ask->unsent.bytes)
            write_out(ask);
    }
}

static void conclude(struct ow_link_ask *ask, const struct ow_rpc_message *response,
                     const char *trouble)
{
    if (ask->done)
        ask->done(ask->context, response, trouble);
    ow_link_forget(ask);
}

static struct ow_link_ask *find(const struct ow_link *link, const char *key)
{
    struct ow_link_ask *ask = TAILQ_FIRST(&link->asks);
    while (ask && !ow_same(ask->key, key))
        ask = TAILQ_NEXT(ask, entry);
    return ask;
}

static void take(void *context, const struct ow_rpc_message *message)
{
    struct ow_link *link = context;
    bool is_response = message->kind == OW_RPC_RESPONSE && message->key;
    if (!is_response || !ow_starts_with(message->key, link->key_prefix)) {
        link->has_served |= is_response;
        ow_setup_hear_server(&link->setup, message);
        link->options.take(link->options.context, message);
        return;
    }
    struct ow_link_ask *ask = find(link, message->key);
    if (ask) {
        link->has_served |= ask->done != NULL;
        conclude(ask, message, NULL);
    }
}

/* A callback may already ask for something of the next life. */
static void end_life(struct ow_link *link, const char *why)
{
    uint64_t life = link->life++;
    link->options.lost(link->options.context, why);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that conclude() unlinks. */
    for (struct ow_link_ask *ask; (ask = TAILQ_FIRST(&link->asks)) && ask->life <= life;)
        conclude(ask, NULL, why);
}

static void wake(struct ow_link *link);

static void on_ended(void *context, const char *how)
{
    struct ow_link *link = context;
    char *why = ow_format("the server %s", how);
    bool starts_again = link->has_served && !link->is_dismissed;
    if (!link->is_dismissed)
        OW_WARN("%s; it is started again %s", why, starts_again ? "now" : "for the next request");
    ow_peer_free(link->peer);
    link->peer = NULL;
    end_life(link, why);
    free(why);
    if (starts_again)
        wake(link);
}

static void on_failed_start(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_link *link = context;
    struct ow_error failure = link->failure;
    link->failure.code = OW_OK;
    end_life(link, failure.message);
}

static void on_failed(void *context, const char *key, const struct ow_post_outcome *outcome)
{
    struct ow_link *link = context;
    struct ow_link_ask *ask = find(link, key);
    if (ask) {
        ask->has_failed = true;
        ask->verdict = outcome->verdict;
        conclude(ask, NULL, outcome->trouble ? outcome->trouble : "it was cancelled");
    } else if (outcome->trouble) {
        char *sentence = ow_format("%s; onceward has not repeated this request", outcome->trouble);
        struct ow_text text = ow_span_is_object(outcome->error)
                                  ? ow_rpc_response_with(key, "error", outcome->error)
                                  : ow_rpc_error(key, OW_RPC_INTERNAL_ERROR, sentence, NULL);
        struct ow_rpc_message error = ow_rpc_read(ow_span_of_text(&text));
        take(link, &error);
        ow_rpc_message_free(&error);
        ow_text_free(&text);
        free(sentence);
    }
}

static void on_expired(void *context)
{
    const struct ow_link *link = context;
    link->options.forgot(link->options.context, "the server ended the session");
}

static void on_left(void *context)
{
    struct ow_link *link = context;
    ow_remote_free(link->remote);
    link->remote = NULL;
    end_life(link, "onceward stopped");
}

static enum ow_code start(struct ow_link *link, struct ow_error *err)
{
    const struct ow_config *config = link->options.config;
    const struct ow_server *server = link->options.server;
    const struct ow_peer_options options = {.fields = link->command,
                                            .folder = server->folder,
                                            .errors = STDERR_FILENO,
                                            .bytes_max = ow_mcp_bytes_max(&config->limits),
                                            .take = take,
                                            .ended = on_ended,
                                            .context = link};
    if (link->is_dismissed)
        return ow_fail(err, OW_UNAVAILABLE, "onceward is stopping");
    if (server->url) {
        link->remote = ow_remote_new(
            link->loop, &(struct ow_remote_options){config, server, &link->setup, take, on_failed,
                                                    on_expired, on_left, link});
        return OW_OK;
    }
    if (ow_peer_start(link->loop, &options, &link->peer, err) != OW_OK)
        return err->code;
    ow_pipe_feed_from(link->options.client, ow_peer_pipe(link->peer));
    ow_pipe_feed_from(ow_peer_pipe(link->peer), link->options.client);
    struct ow_span greeting = ow_setup_greeting(&link->setup);
    link->has_served = false;
    link->is_greeting = greeting.bytes != NULL;
    if (link->is_greeting) {
        struct ow_link_ask *ask = queue_request(link, "initialize", greeting);
        ask->done = end_greeting;
        ask->context = link;
        write_out(ask);
    }
    return OW_OK;
}

static void wake(struct ow_link *link)
{
    if (!ow_link_is_alive(link) && link->failure.code == OW_OK &&
        start(link, &link->failure) != OW_OK)
        event_active(link->failed_start, EV_TIMEOUT, 0);
}

static bool is_ready(const struct ow_link *link)
{
    return ow_link_is_alive(link) && !link->is_greeting && !link->is_dismissed;
}

enum ow_code ow_link_open(struct event_base *loop, const struct ow_link_options *options,
                          struct ow_link **out, struct ow_error *err)
{
    const struct ow_server *server = options->server;
    struct ow_link *link = *out = ow_alloc(1, sizeof *link);
    link->loop = loop;
    link->options = *options;
    link->command =
        json_pack("{so* so* ss*}", "argv", json_deep_copy(server->argv), "env",
                  json_deep_copy(server->env), "inherits", server->env ? harmless_variables : NULL);
    link->key_prefix = ow_format("\"onceward-%s-", ow_random_hex(PREFIX_DIGITS).text);
    link->failed_start = ow_must(evtimer_new(loop, on_failed_start, link));
    TAILQ_INIT(&link->asks);
    return start(link, err);
}

void ow_link_free(struct ow_link *link)
{
    if (!link)
        return;
    ow_peer_free(link->peer);
    for (struct ow_link_ask *ask = TAILQ_FIRST(&link->asks), *next; ask; ask = next) {
        next = TAILQ_NEXT(ask, entry);
        ow_link_forget(ask);
    }
    ow_remote_free(link->remote);
    ow_setup_free(&link->setup);
    event_free(link->failed_start);
    json_decref(link->command);
    free(link->key_prefix);
    free(link);
}

void ow_link_pass(struct ow_link *link, const struct ow_rpc_message *message)
{
    ow_setup_hear_client(&link->setup, message);
    if (message->kind == OW_RPC_REQUEST)
        wake(link);
    if (is_ready(link)) {
        write_message(link, message->whole);
    } else if (ow_link_is_alive(link)) {
        struct ow_text copy = {0};
        ow_text_add_bytes(&copy, message->whole.bytes, message->whole.length);
        queue(link, NULL, copy);
    }
}

void ow_link_send(struct ow_link *link, struct ow_text message)
{
    write_message(link, ow_span_of_text(&message));
    ow_text_free(&message);
}

struct ow_link_ask *ow_link_ask(struct ow_link *link, const char *method, struct ow_span params,
                                ow_mcp_answered *done, void *context)
{
    wake(link);
    struct ow_link_ask *ask = queue_request(link, method, params);
    ask->done = done;
    ask->context = context;
    if (is_ready(link))
        send_unsent(ask);
    return ask;
}

void ow_link_forget(struct ow_link_ask *ask)
{
    if (ask->link->remote && ask->key)
        ow_remote_forget(ask->link->remote, ask->key);
    TAILQ_REMOVE(&ask->link->asks, ask, entry);
    ow_text_free(&ask->unsent);
    free(ask->key);
    free(ask);
}

const char *ow_link_ask_key(const struct ow_link_ask *ask)
{
    return ask->key;
}

enum ow_verdict ow_link_ask_verdict(const struct ow_link_ask *ask)
{
    const struct ow_remote *remote = ask->link->remote;
    if (ask->has_failed)
        return ask->verdict;
    bool has_left = !ask->unsent.bytes && (!remote || ow_remote_has_sent(remote, ask->key));
    return has_left ? OW_VERDICT_UNKNOWN : OW_VERDICT_NOT_SENT;
}

void ow_link_dismiss(struct ow_link *link, int64_t grace_ms)
{
    link->is_dismissed = true;
    if (link->peer)
        ow_peer_dismiss(link->peer, grace_ms);
    else if (link->remote)
        ow_remote_dismiss(link->remote, grace_ms);
}

bool ow_link_is_alive(const struct ow_link *link)
{
    return link->peer || link->remote;
}
