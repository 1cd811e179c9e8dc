/* The life of one request to the upstream. */
#include <string.h>

#include "base/clock.h"
#include "routes/upstream/internal.h"
#include "routes/upstream/wire.h"

enum { SPARE_FORWARDS_MAX = 256 };

#define NO_REUSE_MS (10 * OW_MINUTE_MS)

static bool may_leave(void *context)
{
    const struct ow_carried *now = context;
    return !now->trouble && ow_now() < now->deadline_at;
}

static void end_head(struct ow_carried *now)
{
    struct ow_message answer;
    ow_message_end_head(&now->head);
    now->has_head = ow_message_read(&now->head, &answer) &&
                    (answer.first[0] != '1' || (now->tunnel && ow_same(answer.first, "101")));
    if (now->has_head)
        now->listener.head(now->listener.context, &answer);
    ow_text_free(&now->head);
}

void ow_forward_take_line(struct ow_forward *forward, const char *line, size_t length)
{
    struct ow_carried *now = &forward->now;
    now->head_bytes += length;
    if (now->head_bytes > forward->upstream->limits->header_bytes)
        ow_forward_give_up(forward, "the answer's headers are larger than the limit");
    /* What follows the head is a trailer. */
    if (!now->trouble && !now->has_head && !ow_wire_add_to_head(&now->head, line, length))
        end_head(now);
}

void ow_forward_take_piece(struct ow_forward *forward, const char *bytes, size_t length)
{
    const struct ow_carried *now = &forward->now;
    if (!now->trouble && now->has_head)
        now->listener.body(now->listener.context, bytes, length);
}

static size_t on_header(char *line, size_t size, size_t count, void *forward)
{
    ow_forward_take_line(forward, line, size * count);
    return size * count;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *forward)
{
    ow_forward_take_piece(forward, bytes, size * count);
    return size * count;
}

static size_t on_read(char *bytes, size_t size, size_t count, void *context)
{
    struct ow_carried *now = context;
    size_t length = now->trouble ? OW_FORWARD_WAIT
                                 : now->listener.read(now->listener.context, bytes, size * count);
    now->is_starved = length == OW_FORWARD_WAIT;
    return now->is_starved ? CURL_READFUNC_PAUSE : length;
}

static void free_forward(struct ow_forward *forward)
{
    curl_easy_cleanup(forward->handle);
    event_free(forward->timer);
    free(forward);
}

static void finish(struct ow_forward *forward, const char *trouble)
{
    struct ow_upstream *upstream = forward->upstream;
    ow_tunnel_free(forward->now.tunnel);
    ow_transfers_remove(upstream->transfers, forward->handle);
    evtimer_del(forward->timer);
    struct ow_carried was = forward->now;
    curl_slist_free_all(was.headers);
    ow_text_free(&was.head);
    LIST_REMOVE(forward, link);
    if (trouble || was.tunnel || upstream->spare_count == SPARE_FORWARDS_MAX) {
        free_forward(forward);
    } else {
        LIST_INSERT_HEAD(&upstream->spare, forward, link);
        upstream->spare_count++;
    }
    enum ow_ending failure = was.departure.has_left ? OW_NO_ANSWER : OW_NOTHING_LEFT;
    was.listener.ended(was.listener.context, trouble ? failure : OW_WHOLE, trouble);
}

static const char *name_trouble(const struct ow_forward *forward, CURLcode code)
{
    const struct ow_carried *now = &forward->now;
    if (now->trouble)
        return now->trouble;
    if (now->has_head)
        return code == CURLE_OK ? NULL : "the answer was cut short";
    if (now->departure.has_left)
        return "the connection closed without an answer";
    long system_error = 0;
    curl_easy_getinfo(forward->handle, CURLINFO_OS_ERRNO, &system_error);
    return code == CURLE_COULDNT_CONNECT && system_error ? strerror((int)system_error)
                                                         : curl_easy_strerror(code);
}

void ow_forward_ended(void *context, CURLcode code)
{
    struct ow_forward *forward = context;
    /* libcurl wanted to send it again, so a reused connection died. An upstream that closes them at
     * once, as uWSGI does, would go on losing requests that way. */
    if (code == CURLE_ABORTED_BY_CALLBACK && forward->now.departure.has_left)
        forward->upstream->reuses_from_at = ow_now() + NO_REUSE_MS;
    if (forward->now.tunnel && code == CURLE_OK && !forward->now.has_head)
        ow_tunnel_open(forward->now.tunnel);
    else
        finish(forward, name_trouble(forward, code));
}

static void on_timer(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_forward *forward = context;
    finish(forward, forward->now.trouble ? forward->now.trouble : "the time-out was reached");
}

static struct ow_forward *new_forward(struct ow_upstream *upstream)
{
    struct ow_forward *forward = ow_alloc(1, sizeof *forward);
    forward->upstream = upstream;
    forward->timer = ow_must(evtimer_new(upstream->loop, on_timer, forward));
    CURL *handle = forward->handle = ow_http_client_new(&forward->now.departure);
    curl_easy_setopt(handle, CURLOPT_CURLU, upstream->url);
    curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    ow_http_client_avoid_idle(handle);
    ow_http_client_trust(handle, upstream->ca_file);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, forward);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, forward);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, forward);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, on_read);
    curl_easy_setopt(handle, CURLOPT_READDATA, &forward->now);
    return forward;
}

struct ow_forward *ow_forward_start(struct ow_upstream *upstream, const struct ow_message *request,
                                    int64_t deadline_at, const struct ow_forward_listener *listener)
{
    struct ow_forward *forward = LIST_FIRST(&upstream->spare);
    if (forward) {
        LIST_REMOVE(forward, link);
        upstream->spare_count--;
    } else {
        forward = new_forward(upstream);
    }
    LIST_INSERT_HEAD(&upstream->busy, forward, link);
    forward->now =
        (struct ow_carried){.departure = {may_leave, &forward->now}, .listener = *listener};
    long is_single = ow_now() < upstream->reuses_from_at;
    curl_easy_setopt(forward->handle, CURLOPT_FRESH_CONNECT, is_single);
    curl_easy_setopt(forward->handle, CURLOPT_FORBID_REUSE, is_single);
    if (ow_message_header(request, "Upgrade"))
        forward->now.tunnel = ow_tunnel_new(forward, request);
    else
        forward->now.headers =
            ow_wire_set_request(forward->handle, request, listener->read != NULL);
    ow_forward_set_deadline(forward, deadline_at);
    ow_transfers_add(upstream->transfers, forward->handle);
    return forward;
}

void ow_forward_set_deadline(struct ow_forward *forward, int64_t deadline_at)
{
    if (forward->now.trouble)
        return;
    forward->now.deadline_at = deadline_at;
    struct timeval delay = ow_timeval(deadline_at - ow_now());
    evtimer_add(forward->timer, &delay);
}

void ow_forward_go_on(struct ow_forward *forward, bool is_paused)
{
    struct ow_carried *now = &forward->now;
    bool has_changed = now->is_paused != is_paused || now->is_starved;
    now->is_paused = is_paused;
    now->is_starved = false;
    if (now->tunnel)
        ow_tunnel_go_on(now->tunnel);
    else if (has_changed)
        curl_easy_pause(forward->handle, is_paused ? CURLPAUSE_RECV : CURLPAUSE_CONT);
}

void ow_forward_give_up(struct ow_forward *forward, const char *trouble)
{
    if (!forward->now.trouble)
        forward->now.trouble = trouble;
    event_active(forward->timer, EV_TIMEOUT, 0);
}

void ow_forwards_close(struct ow_upstream *upstream)
{
    for (struct ow_forward *each = LIST_FIRST(&upstream->busy), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        finish(each, "onceward stopped");
    }
    for (struct ow_forward *each = LIST_FIRST(&upstream->spare), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        free_forward(each);
    }
}
