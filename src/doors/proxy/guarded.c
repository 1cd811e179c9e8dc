/* A write with a key. It is sent only once its attempt is durable, and its client is answered once
 * the outcome is in the ledger, so that an immediate repeat is a replay. */
#include <stdio.h>

#include "base/log.h"
#include "doors/proxy/answers.h"
#include "doors/proxy/internal.h"
#include "doors/proxy/key.h"

struct guarded {
    struct ow_proxy *proxy;
    struct ow_exchange *exchange;
    struct ow_text request;
    struct ow_key key;
    bool compares_bytes;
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
        ow_exchange_add_header(guarded->exchange, header, ow_header_value(header));
}

static void on_body(void *context, const char *bytes, size_t length)
{
    struct guarded *guarded = context;
    size_t body_length = guarded->answer.length - guarded->head_length + length;
    if (body_length > guarded->proxy->limits->answer_bytes)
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
        ow_answer_with(guarded->exchange, &guarded->answer);
    else
        ow_answer_trouble(guarded->exchange, guarded->ending, guarded->trouble, true);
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
    const struct ow_relayed_outcome outcome = {.ending = ending,
                                               .status = guarded->status,
                                               .detail = trouble ? trouble : status_text,
                                               .answer = trouble ? NULL : &guarded->answer};
    ow_engine_report(guarded->proxy->daemon.engine, &guarded->attempt, &outcome,
                     &(struct ow_listener){.reply = on_recorded, .context = guarded});
}

static void ask_engine(struct guarded *guarded);

static void on_reply(void *context, const struct ow_reply *reply)
{
    struct guarded *guarded = context;
    /* A ledger may know the key by the bytes of a body that can now be read. */
    if (reply->err->code == OW_ID_REUSED && !guarded->compares_bytes) {
        guarded->compares_bytes = true;
        ask_engine(guarded);
        return;
    }
    if (!reply->attempt.number) {
        ow_answer_unsent(guarded->exchange, reply);
        free_guarded(guarded);
        return;
    }
    struct ow_message request;
    ow_message_read(&guarded->request, &request);
    const struct ow_forward_listener listener = {on_head, on_body, on_ended, guarded};
    guarded->attempt = reply->attempt;
    guarded->forward =
        ow_forward_start(guarded->proxy->upstream, &request, reply->attempt.deadline_at, &listener);
}

static void ask_engine(struct guarded *guarded)
{
    const struct ow_proxy *proxy = guarded->proxy;
    struct ow_message message;
    ow_message_read(&guarded->request, &message);
    json_t *content = ow_key_content(&message, guarded->compares_bytes);
    struct ow_version version = ow_version_of(content);
    const struct ow_identity identity = {
        guarded->key.caller, guarded->key.id, proxy->destination, "request", "", version.text};
    ow_engine_relay(proxy->daemon.engine, &identity, content, proxy->route,
                    proxy->options->scope_header != NULL,
                    &(struct ow_listener){.reply = on_reply, .context = guarded});
    json_decref(content);
}

void ow_proxy_guard(struct ow_proxy *proxy, struct ow_exchange *exchange, struct ow_text request)
{
    struct ow_message message;
    ow_message_read(&request, &message);
    struct ow_key key;
    struct ow_error err;
    if (ow_key_read(&message, proxy->options, &key, &err) != OW_OK) {
        ow_exchange_refuse(exchange, &err);
        ow_text_free(&request);
        return;
    }
    struct guarded *guarded = ow_alloc(1, sizeof *guarded);
    *guarded =
        (struct guarded){.proxy = proxy, .exchange = exchange, .request = request, .key = key};
    ask_engine(guarded);
}
