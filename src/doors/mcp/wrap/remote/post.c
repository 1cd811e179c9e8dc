#include "doors/mcp/wrap/remote/post.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "routes/headers.h"
#include "routes/mcp/protocol/events.h"
#include "routes/transport.h"

enum { RESUME_AFTER_MS = 1000, RESUME_AFTER_MS_MIN = 100 };

struct ow_post {
    struct ow_post_options options;
    size_t holders; /* Its owner, its exchange, and a delivery. */
    bool is_over;
    json_t *fields;
    char *key;
    struct ow_trip *trip; /* NULL between exchanges. */
    bool has_left;

    struct ow_text headers;
    struct ow_text arrived; /* Messages, one on each line. */
    struct event *delivery; /* libcurl's callbacks may start no other request. */
    struct ow_answer last;
    bool was_stream;
    char *trouble;

    bool is_listening; /* It asked for nothing, and so can always ask again. */
    bool is_resuming;
    char *last_event;
    int64_t resume_after_ms;
    struct event *resumption;
};

static void release(void *context)
{
    struct ow_post *post = context;
    if (--post->holders > 0)
        return;
    event_free(post->delivery);
    event_free(post->resumption);
    ow_text_free(&post->headers);
    ow_text_free(&post->arrived);
    ow_answer_free(&post->last);
    json_decref(post->fields);
    free(post->key);
    free(post->trouble);
    free(post->last_event);
    free(post);
}

static bool is_stream(const struct ow_answer *answer)
{
    json_t *type = ow_headers_get(&answer->headers, "content-type");
    bool is_it = type && strcasestr(json_string_value(type), OW_EVENT_STREAM);
    json_decref(type);
    return is_it && answer->status / 100 == 2;
}

static void note_event(struct ow_post *post, const struct ow_event *event)
{
    if (event->data.length > 0)
        ow_text_printf(&post->arrived, "%s\n", event->data.bytes);
    if (event->id.length > 0) {
        free(post->last_event);
        post->last_event = ow_format("%.*s", (int)event->id.length, event->id.bytes);
    }
    if (event->retry.length > 0)
        post->resume_after_ms = ow_earlier(
            ow_later(strtoll(event->retry.bytes, NULL, 10), RESUME_AFTER_MS_MIN), OW_MINUTE_MS);
}

static void pour(void *context, struct ow_answer *answer)
{
    struct ow_post *post = context;
    if (post->is_over || !is_stream(answer))
        return;
    if (post->headers.length == 0)
        ow_text_add(&post->headers, answer->headers.bytes);
    const char *rest = answer->body.bytes;
    for (bool is_whole = true; is_whole;) {
        const char *at = rest;
        struct ow_event event = {0};
        is_whole = ow_event_read(&at, &event);
        if (is_whole) {
            note_event(post, &event);
            rest = at;
        }
        ow_text_free(&event.data);
    }
    answer->body.length -= (size_t)(rest - answer->body.bytes);
    memmove(answer->body.bytes, rest, answer->body.length + 1);
    event_active(post->delivery, EV_TIMEOUT, 0);
}

static void end(struct ow_post *post, struct ow_post_outcome outcome)
{
    post->is_over = true;
    outcome.headers = &post->headers;
    post->options.ended(post->options.context, &outcome);
}

static bool is_awaited(const struct ow_post *post, const struct ow_rpc_message *message)
{
    return post->key && message->kind == OW_RPC_RESPONSE && ow_same(message->key, post->key);
}

static void deliver(struct ow_post *post)
{
    char *lines = ow_text_take(&post->arrived);
    for (const char *at = lines; *at && !post->is_over; at = strchr(at, '\n') + 1) {
        struct ow_rpc_message message = ow_rpc_read((struct ow_span){at, strcspn(at, "\n")});
        if (is_awaited(post, &message))
            end(post,
                (struct ow_post_outcome){.response = &message, .verdict = OW_VERDICT_APPLIED});
        else if (message.kind != OW_RPC_RESPONSE)
            post->options.take(post->options.context, &message);
        ow_rpc_message_free(&message);
    }
    free(lines);
}

static void on_delivery(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_post *post = context;
    post->holders++;
    deliver(post);
    release(post);
}

/* It may run on another thread, while the loop reads none of these fields. */
static void keep_answer(void *context, const struct ow_answer *answer)
{
    struct ow_post *post = context;
    ow_answer_free(&post->last);
    post->last = (struct ow_answer){
        .ending = answer->ending, .status = answer->status, .verdict = answer->verdict};
    ow_text_add(&post->last.headers, ow_text_string(&answer->headers));
    post->was_stream = is_stream(answer);
    if (!post->was_stream)
        ow_text_add_flattened(&post->last.body,
                              (struct ow_span){ow_text_string(&answer->body), answer->body.length});
    free(post->trouble);
    post->trouble = answer->verdict == OW_VERDICT_APPLIED
                        ? ow_copy("the answer holds no MCP response")
                        : ow_answer_failure(answer);
}

/* Only a success or a plain refusal speaks for the tool: after a 5xx, no words prove anything. */
static void conclude(struct ow_post *post)
{
    const struct ow_answer *last = &post->last;
    struct ow_rpc_message body = ow_rpc_read(ow_span_of_text(&last->body));
    enum ow_verdict verdict =
        post->is_resuming ? OW_VERDICT_UNKNOWN : last->verdict; /* It left long ago. */
    bool is_refusal = verdict == OW_VERDICT_REJECTED;
    bool has_response =
        (is_refusal || last->verdict == OW_VERDICT_APPLIED) && is_awaited(post, &body);
    end(post, (struct ow_post_outcome){.response = has_response ? &body : NULL,
                                       .verdict = verdict,
                                       .status = last->status,
                                       .trouble = post->trouble,
                                       .error = is_refusal ? body.error : (struct ow_span){0}});
    ow_rpc_message_free(&body);
}

static void on_ended(void *context)
{
    struct ow_post *post = context;
    post->has_left = ow_post_has_left(post);
    if (post->headers.length == 0)
        ow_text_add(&post->headers, ow_text_string(&post->last.headers));
    post->trip = NULL;
    deliver(post);
    bool can_go_on = post->was_stream && (post->last_event || post->is_listening) &&
                     ow_now() < post->options.request.deadline_at;
    struct timeval pause = ow_timeval(post->resume_after_ms);
    if (!post->is_over && can_go_on)
        evtimer_add(post->resumption, &pause);
    else if (!post->is_over)
        conclude(post);
    release(post);
}

static void ask(struct ow_post *post)
{
    static const struct ow_answer_reader reader = {keep_answer, on_ended, release};
    struct ow_request request = post->options.request;
    request.fields = post->fields;
    request.pour = pour;
    post->holders++;
    post->trip = ow_exchange_start(post->options.routes, &request, &reader, post);
}

static void resume(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_post *post = context;
    json_t *headers = json_object_get(post->fields, "headers");
    json_t *session = ow_headers_get(&post->headers, "mcp-session-id");
    if (session) /* A greeting's stream has only just named it. */
        json_object_set_new(headers, "Mcp-Session-Id", session);
    post->is_resuming = true;
    post->options.request.purpose = OW_TO_READ;
    ow_json_set_text(post->fields, "method", "GET");
    json_object_del(post->fields, "body");
    json_object_del(headers, "Content-Type");
    if (post->last_event)
        json_object_set_new(headers, "Last-Event-ID", json_string_nocheck(post->last_event));
    ask(post);
}

struct ow_post *ow_post_start(const struct ow_post_options *options)
{
    struct ow_post *post = ow_alloc(1, sizeof *post);
    *post = (struct ow_post){
        .options = *options,
        .holders = 1,
        .fields = (json_t *)options->request.fields,
        .key = ow_copy(options->key),
        .is_listening = ow_same(ow_json_text(options->request.fields, "method"), "GET"),
        .delivery = ow_must(evtimer_new(options->loop, on_delivery, post)),
        .resume_after_ms = RESUME_AFTER_MS,
        .resumption = ow_must(evtimer_new(options->loop, resume, post)),
    };
    ask(post);
    return post;
}

bool ow_post_has_left(const struct ow_post *post)
{
    return post->has_left || (post->trip && post->trip->answer.ending != OW_NOTHING_LEFT);
}

void ow_post_free(struct ow_post *post)
{
    if (!post)
        return;
    post->is_over = true;
    evtimer_del(post->resumption);
    if (post->trip)
        ow_trip_call_off(post->trip);
    release(post);
}
