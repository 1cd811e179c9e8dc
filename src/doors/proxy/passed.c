/* A read, or a write with no key: it is sent once, and nothing is recorded. Each direction is
 * streamed at the pace of its reader. */
#include <strings.h>

#include "base/clock.h"
#include "doors/proxy/answers.h"
#include "doors/proxy/request.h"

struct passed {
    struct ow_visit visit;
    struct ow_text request;
    struct ow_forward *forward;
    bool is_read;
    bool asks_upgrade;
    bool has_head;
    uint64_t length_left; /* Of a refused upgrade's body, whose end nothing else marks. */
};

/* Only silence runs out the time. */
static void go_on(void *context)
{
    struct passed *passed = context;
    const struct ow_exchange *exchange = passed->visit.exchange;
    enum ow_flow flow = ow_exchange_outflow(exchange);
    /* A write that has arrived whole is not cut off at the upstream. */
    if (flow == OW_FLOW_CLOSED &&
        (passed->has_head || passed->is_read || ow_exchange_inflow(exchange) == OW_FLOW_CLOSED)) {
        ow_forward_give_up(passed->forward, "the client left");
        return;
    }
    ow_forward_set_deadline(passed->forward, ow_now() + passed->visit.proxy->options->timeout_ms);
    ow_forward_go_on(passed->forward, flow == OW_FLOW_STALLED);
}

static size_t on_read(void *context, char *bytes, size_t length_max)
{
    struct passed *passed = context;
    enum ow_flow flow = ow_exchange_inflow(passed->visit.exchange);
    if (flow == OW_FLOW_CLOSED)
        ow_forward_give_up(passed->forward, "the client left");
    if (flow != OW_FLOW_OPEN)
        return flow == OW_FLOW_ENDED ? 0 : OW_FORWARD_WAIT;
    ow_forward_set_deadline(passed->forward, ow_now() + passed->visit.proxy->options->timeout_ms);
    return ow_exchange_read(passed->visit.exchange, bytes, length_max);
}

static void end_if_whole(const struct passed *passed)
{
    if (passed->length_left == 0)
        ow_forward_give_up(passed->forward, "the upgrade was refused");
}

static void on_head(void *context, const struct ow_message *answer)
{
    struct passed *passed = context;
    struct ow_text bytes = {0};
    ow_message_add(&bytes, answer->first, answer->second);
    ow_message_add_end_to_end(&bytes, answer, (const char *[]){NULL});
    ow_message_end_head(&bytes);
    struct ow_message head;
    ow_message_read(&bytes, &head);
    int status = ow_answer_add_head(&passed->visit, &head);
    ow_text_free(&bytes);

    uint64_t length = ow_answer_length(answer);
    if (status == OW_HTTP_SWITCHING)
        ow_exchange_add_header(passed->visit.exchange, "Upgrade", "websocket");
    else if (passed->asks_upgrade)
        passed->length_left = length;
    passed->has_head = true;
    passed->visit.proxy->passing--;
    /* A tunnel reads no chunks, so the client does. It then leaves, which ends the tunnel. */
    if (passed->asks_upgrade && status != OW_HTTP_SWITCHING &&
        ow_message_header(answer, "Transfer-Encoding"))
        ow_exchange_begin_in_chunks(passed->visit.exchange, status);
    else
        ow_exchange_begin(passed->visit.exchange, status, length);
    go_on(passed);
    end_if_whole(passed);
}

static void on_body(void *context, const char *bytes, size_t length)
{
    struct passed *passed = context;
    length = length < passed->length_left ? length : (size_t)passed->length_left;
    passed->length_left -= length;
    ow_exchange_write(passed->visit.exchange, bytes, length);
    go_on(passed);
    end_if_whole(passed);
}

static void on_ended(void *context, enum ow_ending ending, const char *trouble)
{
    struct passed *passed = context;
    if (passed->has_head) {
        ow_exchange_end(passed->visit.exchange, ending == OW_WHOLE || passed->length_left == 0);
    } else {
        passed->visit.proxy->passing--;
        ow_answer_trouble(&passed->visit, ending, trouble, OW_REPEAT_IS_SENT);
    }
    ow_text_free(&passed->request);
    free(passed->visit.origin);
    free(passed);
}

/* After an upgrade to anything else, such as HTTP/2, keyed requests could pass unseen. */
static enum ow_carriage carriage_of(const struct ow_visit *visit, const struct ow_message *request)
{
    const char *protocol = ow_message_header(request, "Upgrade");
    if (ow_exchange_inflow(visit->exchange) != OW_FLOW_ENDED)
        return OW_CARRY_STREAMED;
    return protocol && strcasecmp(protocol, "websocket") == 0 && ow_same(request->first, "GET") &&
                   request->body_length == 0
               ? OW_CARRY_UPGRADE
               : OW_CARRY_WHOLE;
}

void ow_proxy_pass(struct ow_visit visit, const struct ow_message *request)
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
        return;
    }
    proxy->passing++;
    enum ow_carriage carriage = carriage_of(&visit, request);
    struct passed *passed = ow_alloc(1, sizeof *passed);
    *passed = (struct passed){.visit = visit,
                              .request = ow_request_for_upstream(&visit, request, carriage),
                              .is_read = ow_is_read(request),
                              .asks_upgrade = carriage == OW_CARRY_UPGRADE,
                              .length_left = OW_UNKNOWN_LENGTH};
    struct ow_message message;
    ow_message_read(&passed->request, &message);
    const struct ow_forward_listener listener = {on_head, on_body, on_ended, passed,
                                                 carriage == OW_CARRY_WHOLE ? NULL : on_read};
    passed->forward = ow_forward_start(proxy->upstream, &message,
                                       ow_now() + proxy->options->timeout_ms, &listener);
    ow_exchange_watch(visit.exchange, go_on, passed);
}
