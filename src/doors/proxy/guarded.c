/* A write with a key. It is sent only once its attempt is durable, and its client is answered once
 * the outcome is in the ledger, so that an immediate repeat is a replay. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "doors/proxy/answers.h"
#include "doors/proxy/content.h"
#include "doors/proxy/request.h"

enum {
    /* A repeat waits for the first request's answer for less than the 30 s of many clients. */
    PATIENCE_MS = 25000,
    POLL_MS_MIN = 5,
    POLL_MS_MAX = 250,
    /* An answer of no stated length is taken for a stream once it has gone on for so long. */
    STREAM_AFTER_MS = 250,
};

struct guarded {
    struct ow_visit visit;
    struct ow_text request;
    char *line;
    char *encodings; /* That the client accepts; may be NULL. */
    const struct ow_proxied_path *path;
    struct ow_key key;
    bool compares_bytes;
    bool has_looked;
    bool has_waited;
    int64_t came_at;
    struct ow_relayed_attempt attempt;
    struct ow_forward *forward;

    int status;
    struct ow_text answer; /* As it is kept for repeats. */
    size_t head_length;
    struct event *stream_timer;
    bool is_streaming;
    bool is_too_large; /* Its client still gets the stream, but it is not kept. */
    enum ow_ending ending;
    char *trouble;
};

static const char too_large[] = "the answer is larger than `limits.answer`";

static void free_guarded(struct guarded *guarded)
{
    ow_text_free(&guarded->request);
    ow_text_free(&guarded->answer);
    free(guarded->line);
    free(guarded->encodings);
    free(guarded->trouble);
    free(guarded->visit.origin);
    free(guarded);
}

/* While the answer is kept, neither a slow client nor one that has left holds it up. */
static void keep_pace(void *context)
{
    const struct guarded *guarded = context;
    enum ow_flow flow = ow_exchange_outflow(guarded->visit.exchange);
    if (!guarded->forward || !guarded->is_too_large)
        return;
    if (flow == OW_FLOW_CLOSED)
        ow_forward_give_up(guarded->forward, too_large);
    else
        ow_forward_go_on(guarded->forward, flow == OW_FLOW_STALLED);
}

static void start_stream(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct guarded *guarded = context;
    struct ow_exchange *exchange = guarded->visit.exchange;
    struct ow_message answer;
    if (guarded->is_streaming)
        return;
    guarded->is_streaming = true;
    ow_message_read(&guarded->answer, &answer);
    ow_exchange_begin(exchange, ow_answer_add_head(&guarded->visit, &answer), OW_UNKNOWN_LENGTH);
    ow_exchange_write(exchange, answer.body, answer.body_length);
    ow_exchange_watch(exchange, keep_pace, guarded);
}

static void on_head(void *context, const struct ow_message *answer)
{
    static const char *const not_kept[] = {"Set-Cookie", "Content-Length", NULL};
    struct guarded *guarded = context;
    guarded->status = (int)strtol(answer->first, NULL, 10);
    ow_message_add(&guarded->answer, answer->first, answer->second);
    ow_message_add_end_to_end(&guarded->answer, answer, not_kept);
    ow_message_end_head(&guarded->answer);
    guarded->head_length = guarded->answer.length;
    for (const char *header = answer->headers; (header = ow_header_find(header, "Set-Cookie"));
         header = ow_header_next(header))
        ow_exchange_add_header(guarded->visit.exchange, header, ow_header_value(header));
    if (ow_answer_length(answer) != OW_UNKNOWN_LENGTH)
        return;
    const char *type = ow_message_header(answer, "Content-Type");
    const struct timeval delay =
        ow_timeval(type && ow_starts_with(type, "text/event-stream") ? 0 : STREAM_AFTER_MS);
    guarded->stream_timer =
        ow_must(evtimer_new(guarded->visit.proxy->daemon.loop, start_stream, guarded));
    evtimer_add(guarded->stream_timer, &delay);
}

static void on_body(void *context, const char *bytes, size_t length)
{
    struct guarded *guarded = context;
    size_t body_length = guarded->answer.length - guarded->head_length + length;
    guarded->is_too_large |= body_length > guarded->visit.proxy->limits->answer_bytes;
    if (guarded->is_too_large && !guarded->stream_timer) {
        ow_forward_give_up(guarded->forward, too_large);
        return;
    }
    if (guarded->is_too_large)
        start_stream(-1, 0, guarded);
    else
        ow_text_add_bytes(&guarded->answer, bytes, length);
    if (guarded->is_streaming)
        ow_exchange_write(guarded->visit.exchange, bytes, length);
    keep_pace(guarded);
}

/* If the ledger failed, the client still learns what happened, and a repeat finds it in flight. */
static void on_recorded(void *context, const struct ow_reply *reply)
{
    struct guarded *guarded = context;
    bool has_lookup = guarded->path && guarded->path->intent.steps->lookup;
    if (reply->err->code != OW_OK)
        OW_REPORT_ERROR("an outcome is not recorded yet: %s", reply->err->message);
    if (guarded->is_streaming)
        ow_exchange_end(guarded->visit.exchange, guarded->ending == OW_WHOLE);
    else if (guarded->ending == OW_WHOLE)
        ow_answer_with(&guarded->visit, &guarded->answer);
    else
        ow_answer_trouble(&guarded->visit, guarded->ending, guarded->trouble,
                          has_lookup ? OW_REPEAT_IS_LOOKED_UP : OW_REPEAT_AWAITS_PERSON);
    free_guarded(guarded);
}

static void on_ended(void *context, enum ow_ending ending, const char *trouble)
{
    struct guarded *guarded = context;
    const struct ow_proxy *proxy = guarded->visit.proxy;
    guarded->forward = NULL;
    guarded->ending = ending;
    guarded->trouble = ow_copy(trouble);
    ow_text_free(&guarded->request);
    if (guarded->stream_timer)
        event_free(guarded->stream_timer);
    if (guarded->is_too_large) {
        ending = OW_NO_ANSWER;
        trouble = too_large;
    }

    char status_text[sizeof "HTTP -2147483648"];
    snprintf(status_text, sizeof status_text, "HTTP %d", guarded->status);
    struct ow_judgement judgement = {0};
    bool is_judged = !trouble && ow_upstream_judge(strchr(guarded->line, ' ') + 1, &guarded->answer,
                                                   guarded->path ? &guarded->path->reading : NULL,
                                                   proxy->limits, &judgement);
    const struct ow_relayed_outcome outcome = {.ending = ending,
                                               .judgement = is_judged ? &judgement : NULL,
                                               .status = guarded->status,
                                               .detail = trouble            ? trouble
                                                         : judgement.detail ? judgement.detail
                                                                            : status_text,
                                               .answer = trouble ? NULL : &guarded->answer};
    ow_engine_report(proxy->daemon.engine, &guarded->attempt, &outcome,
                     &(struct ow_listener){.reply = on_recorded, .context = guarded});
    free(judgement.detail);
}

static void ask_engine(struct guarded *guarded);

static void ask_again(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct guarded *guarded = context;
    if (!guarded->visit.proxy->daemon.is_stopping &&
        ow_exchange_has_client(guarded->visit.exchange)) {
        ask_engine(guarded);
        return;
    }
    ow_answer_still_running(&guarded->visit);
    free_guarded(guarded);
}

/* The ledger is asked, since the first request may be with another proxy. */
static bool wait_for_first(struct guarded *guarded, const struct ow_reply *reply)
{
    int64_t waited_ms = ow_now() - guarded->came_at;
    if (reply->err->code != OW_OK || !reply->operation || waited_ms >= PATIENCE_MS)
        return false;
    const struct ow_facts *facts = &reply->operation->facts;
    bool is_looked_for = ow_facts_open(facts) && !facts->pause && ow_facts_first_doubt(facts);
    if (!is_looked_for && !ow_facts_attempt_out(facts))
        return false;
    guarded->has_looked |= is_looked_for;
    guarded->has_waited = true;
    struct timeval delay =
        ow_timeval(ow_earlier(ow_later(waited_ms / 4, POLL_MS_MIN), POLL_MS_MAX));
    return event_base_once(guarded->visit.proxy->daemon.loop, -1, EV_TIMEOUT, ask_again, guarded,
                           &delay) == 0;
}

static void on_reply(void *context, const struct ow_reply *reply)
{
    struct guarded *guarded = context;
    /* An older ledger may have the digest of this body's raw bytes. */
    if (reply->err->code == OW_ID_REUSED && !guarded->compares_bytes) {
        guarded->compares_bytes = true;
        ask_engine(guarded);
        return;
    }
    if (!reply->attempt.number && wait_for_first(guarded, reply))
        return;
    if (!reply->attempt.number) {
        ow_answer_unsent(&guarded->visit, reply, guarded->encodings);
        free_guarded(guarded);
        return;
    }
    struct ow_message request;
    ow_message_read(&guarded->request, &request);
    const struct ow_forward_listener listener = {on_head, on_body, on_ended, guarded, NULL};
    guarded->attempt = reply->attempt;
    guarded->forward = ow_forward_start(guarded->visit.proxy->upstream, &request,
                                        reply->attempt.deadline_at, &listener);
}

static void ask_engine(struct guarded *guarded)
{
    const struct ow_proxy *proxy = guarded->visit.proxy;
    struct ow_message message;
    ow_message_read(&guarded->request, &message);
    json_t *content = ow_content_of(&message, guarded->compares_bytes);
    struct ow_version version = ow_version_of(content);
    const struct ow_key *key = &guarded->key;
    bool has_key = key->source != OW_KEY_CONTENT;
    ow_content_add_parts(content, &message, has_key ? key->text : NULL, guarded->path,
                         proxy->config);
    const struct ow_keyed_request keyed = {
        .identity = {key->caller, key->id, proxy->destination, "request", "", version.text},
        .former_caller = key->former_caller,
        .is_random = key->is_random,
        .callers_are_certain = proxy->options->scope_header != NULL,
        .line = guarded->line,
        .repeat_window_ms = has_key ? 0 : proxy->options->repeat_window_ms,
        .has_looked = guarded->has_looked,
        .asks_again = guarded->has_waited};
    ow_engine_relay(
        proxy->daemon.engine, &keyed, content, proxy->route,
        &(struct ow_listener){.reply = on_reply,
                              .context = guarded,
                              .trace = ow_trace_read(ow_message_header(&message, "traceparent"))});
    json_decref(content);
}

void ow_proxy_guard(struct ow_visit visit, const struct ow_message *request, struct ow_key key)
{
    const struct ow_proxy *proxy = visit.proxy;
    struct guarded *guarded = ow_alloc(1, sizeof *guarded);
    *guarded = (struct guarded){.visit = visit,
                                .request = ow_request_for_upstream(&visit, request, OW_CARRY_KEYED),
                                .line = ow_request_line(request),
                                .encodings = ow_copy(ow_message_header(request, "Accept-Encoding")),
                                .key = key,
                                .came_at = ow_now()};
    guarded->path = ow_proxied_path(proxy->config, proxy->destination, guarded->line);
    struct ow_message message;
    struct ow_error err;
    ow_message_read(&guarded->request, &message);
    if (ow_key_read_callers(&message, proxy->options, &guarded->key, &err) == OW_OK) {
        ask_engine(guarded);
        return;
    }
    ow_answer_error(&visit, &err);
    free_guarded(guarded);
}
