/* A read, or a write with no key: it is sent once, nothing is recorded, and its answer is streamed
 * at the client's pace. */
#include "base/clock.h"
#include "doors/proxy/answers.h"
#include "doors/proxy/internal.h"

struct passed {
    struct ow_visit visit;
    struct ow_text request;
    struct ow_forward *forward;
    bool is_streaming;
};

/* Once the answer has begun, only silence runs out the time. */
static void go_on(struct passed *passed, enum ow_flow flow)
{
    if (flow == OW_FLOW_CLOSED) {
        ow_forward_give_up(passed->forward, "the client left");
        return;
    }
    ow_forward_set_deadline(passed->forward, ow_now() + passed->visit.proxy->options->timeout_ms);
    ow_forward_pause(passed->forward, flow == OW_FLOW_FULL);
}

static void on_flow(void *passed, enum ow_flow flow)
{
    go_on(passed, flow);
}

static void on_head(void *context, const struct ow_message *answer)
{
    struct passed *passed = context;
    struct ow_text bytes = {0};
    /* Where both are given, the chunks decide. */
    bool is_chunked = ow_header_find(answer->headers, "Transfer-Encoding");
    ow_message_add(&bytes, answer->first, answer->second);
    ow_message_add_end_to_end(&bytes, answer,
                              (const char *[]){is_chunked ? "Content-Length" : NULL, NULL});
    ow_message_end_head(&bytes);

    struct ow_message head;
    ow_message_read(&bytes, &head);
    int status = ow_answer_add_head(&passed->visit, &head);
    passed->is_streaming = true;
    go_on(passed, ow_exchange_begin(passed->visit.exchange, status, head.second, on_flow, passed));
    ow_text_free(&bytes);
}

static void on_body(void *context, const char *bytes, size_t length)
{
    struct passed *passed = context;
    go_on(passed, ow_exchange_write(passed->visit.exchange, bytes, length));
}

static void on_ended(void *context, enum ow_ending ending, const char *trouble)
{
    struct passed *passed = context;
    if (passed->is_streaming)
        ow_exchange_end(passed->visit.exchange, ending == OW_WHOLE);
    else
        ow_answer_trouble(&passed->visit, ending, trouble, false);
    passed->visit.proxy->passing--;
    ow_text_free(&passed->request);
    free(passed->visit.origin);
    free(passed);
}

void ow_proxy_pass(struct ow_visit visit, struct ow_text request)
{
    struct ow_proxy *proxy = visit.proxy;
    if (proxy->passing == proxy->limits->calls) {
        struct ow_error err;
        ow_fail(&err, OW_UNAVAILABLE,
                "nothing was sent: %zu reads and unkeyed writes have no answer yet, which is all "
                "that `limits.calls` allows. Repeat this one later",
                proxy->passing);
        ow_answer_error(&visit, &err);
        free(visit.origin);
        ow_text_free(&request);
        return;
    }
    proxy->passing++;
    struct passed *passed = ow_alloc(1, sizeof *passed);
    *passed = (struct passed){.visit = visit, .request = request};
    struct ow_message message;
    ow_message_read(&passed->request, &message);
    const struct ow_forward_listener listener = {on_head, on_body, on_ended, passed};
    passed->forward = ow_forward_start(proxy->upstream, &message,
                                       ow_now() + proxy->options->timeout_ms, &listener);
}
