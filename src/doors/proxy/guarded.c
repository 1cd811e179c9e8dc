/* A write with a key. It is sent only once its attempt is durable, and its client is answered once
 * the outcome is in the ledger, so that an immediate repeat is a replay. */
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "doors/proxy/answers.h"
#include "doors/proxy/internal.h"
#include "doors/proxy/key.h"

/* A repeat waits for the first request's answer for less than the 30 s of many clients. */
enum { PATIENCE_MS = 25000, POLL_MS_MIN = 5, POLL_MS_MAX = 250 };

struct guarded {
    struct ow_visit visit;
    struct ow_text request;
    struct ow_key key;
    bool compares_bytes;
    int64_t came_at;
    struct ow_relayed_attempt attempt;
    struct ow_forward *forward;

    int status;
    struct ow_text answer; /* As it is kept for repeats. */
    size_t head_length;
    enum ow_ending ending;
    char *trouble;
};

static void free_guarded(struct guarded *guarded)
{
    ow_text_free(&guarded->request);
    ow_text_free(&guarded->answer);
    free(guarded->trouble);
    free(guarded->visit.origin);
    free(guarded);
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
}

static void on_body(void *context, const char *bytes, size_t length)
{
    struct guarded *guarded = context;
    size_t body_length = guarded->answer.length - guarded->head_length + length;
    if (body_length > guarded->visit.proxy->limits->answer_bytes)
        ow_forward_give_up(guarded->forward, "the answer is larger than `limits.answer`");
    else
        ow_text_add_bytes(&guarded->answer, bytes, length);
}

/* If the ledger failed, the client still learns what happened, and a repeat finds it in flight. */
static void on_recorded(void *context, const struct ow_reply *reply)
{
    struct guarded *guarded = context;
    if (reply->err->code != OW_OK)
        OW_REPORT_ERROR("an outcome is not recorded yet: %s", reply->err->message);
    if (guarded->ending == OW_WHOLE)
        ow_answer_with(&guarded->visit, &guarded->answer);
    else
        ow_answer_trouble(&guarded->visit, guarded->ending, guarded->trouble, true);
    free_guarded(guarded);
}

static void on_ended(void *context, enum ow_ending ending, const char *trouble)
{
    struct guarded *guarded = context;
    guarded->ending = ending;
    guarded->trouble = ow_copy(trouble);
    ow_text_free(&guarded->request);

    char status_text[sizeof "HTTP -2147483648"];
    snprintf(status_text, sizeof status_text, "HTTP %d", guarded->status);
    struct ow_judgement judgement = {0};
    bool is_judged = !trouble && ow_upstream_judge(&guarded->answer, &judgement);
    const struct ow_relayed_outcome outcome = {.ending = ending,
                                               .judgement = is_judged ? &judgement : NULL,
                                               .status = guarded->status,
                                               .detail = trouble            ? trouble
                                                         : judgement.detail ? judgement.detail
                                                                            : status_text,
                                               .answer = trouble ? NULL : &guarded->answer};
    ow_engine_report(guarded->visit.proxy->daemon.engine, &guarded->attempt, &outcome,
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
    if (reply->err->code != OW_OK || !reply->operation ||
        !ow_facts_attempt_out(&reply->operation->facts) || waited_ms >= PATIENCE_MS)
        return false;
    struct timeval delay =
        ow_timeval(ow_earlier(ow_later(waited_ms / 4, POLL_MS_MIN), POLL_MS_MAX));
    return event_base_once(guarded->visit.proxy->daemon.loop, -1, EV_TIMEOUT, ask_again, guarded,
                           &delay) == 0;
}

static void on_reply(void *context, const struct ow_reply *reply)
{
    struct guarded *guarded = context;
    /* A ledger may know the key by the bytes of a body that can now be read. */
    if (reply->err->code == OW_ID_REUSED && !guarded->compares_bytes) {
        guarded->compares_bytes = true;
        ask_engine(guarded);
        return;
    }
    if (!reply->attempt.number && wait_for_first(guarded, reply))
        return;
    if (!reply->attempt.number) {
        ow_answer_unsent(&guarded->visit, reply);
        free_guarded(guarded);
        return;
    }
    struct ow_message request;
    ow_message_read(&guarded->request, &request);
    const struct ow_forward_listener listener = {on_head, on_body, on_ended, guarded};
    guarded->attempt = reply->attempt;
    guarded->forward = ow_forward_start(guarded->visit.proxy->upstream, &request,
                                        reply->attempt.deadline_at, &listener);
}

static void ask_engine(struct guarded *guarded)
{
    const struct ow_proxy *proxy = guarded->visit.proxy;
    struct ow_message message;
    ow_message_read(&guarded->request, &message);
    json_t *content = ow_key_content(&message, guarded->compares_bytes);
    struct ow_version version = ow_version_of(content);
    const struct ow_key *key = &guarded->key;
    const struct ow_keyed_request keyed = {
        .identity = {key->caller, key->id, proxy->destination, "request", "", version.text},
        .former_caller = key->former_caller,
        .is_random = key->is_random,
        .callers_are_certain = proxy->options->scope_header != NULL};
    ow_engine_relay(proxy->daemon.engine, &keyed, content, proxy->route,
                    &(struct ow_listener){.reply = on_reply, .context = guarded});
    json_decref(content);
}

/* Any repeat must be able to read the answer, so none that is compressed is asked for. */
static struct ow_text without_encodings(const struct ow_message *request)
{
    struct ow_text bytes = {0};
    ow_message_add(&bytes, request->first, request->second);
    ow_message_add_end_to_end(&bytes, request, (const char *[]){"Accept-Encoding", NULL});
    ow_message_end_head(&bytes);
    ow_text_add_bytes(&bytes, request->body, request->body_length);
    return bytes;
}

void ow_proxy_guard(struct ow_visit visit, struct ow_text request)
{
    struct ow_message message;
    struct ow_error err;
    ow_message_read(&request, &message);
    struct guarded *guarded = ow_alloc(1, sizeof *guarded);
    *guarded = (struct guarded){.visit = visit, .request = request, .came_at = ow_now()};
    if (ow_key_read(&message, visit.proxy->options, &guarded->key, &err) != OW_OK) {
        ow_answer_error(&visit, &err);
        free_guarded(guarded);
        return;
    }
    const char *encodings = ow_header_find(message.headers, "Accept-Encoding");
    if (encodings && !ow_same(ow_header_value(encodings), "identity")) {
        guarded->request = without_encodings(&message);
        ow_text_free(&request);
    }
    ask_engine(guarded);
}
