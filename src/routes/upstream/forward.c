/* The life of one request to the upstream. As in transports/http.c, before_request() alone says
 * whether anything left, and it stops the resend that libcurl makes by itself when a reused
 * connection dies. */
#include <string.h>

#include "base/clock.h"
#include "routes/upstream/internal.h"
#include "routes/upstream/wire.h"

enum {
    /* Under any usual server's own limit: a connection that it closes just as a request leaves
     * would make a needless doubt. */
    IDLE_SECONDS_MAX = 1,
    SPARE_FORWARDS_MAX = 256,
};

struct ow_forward {
    LIST_ENTRY(ow_forward) link;
    struct ow_upstream *upstream;
    CURL *handle;
    struct event *timer;
    struct carried {
        struct ow_forward_listener listener;
        struct curl_slist *headers;
        struct ow_text head;
        size_t head_bytes;
        int64_t deadline_at;
        const char *trouble;
        bool has_left;
        bool has_head;
        bool is_paused;
    } now;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature. */
static int before_request(void *context, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    struct carried *now = context;
    if (now->has_left || now->trouble || ow_now() >= now->deadline_at)
        return CURL_PREREQFUNC_ABORT;
    now->has_left = true;
    return CURL_PREREQFUNC_OK;
}

static void end_head(struct carried *now)
{
    struct ow_message answer;
    ow_message_end_head(&now->head);
    now->has_head = ow_message_read(&now->head, &answer) && answer.first[0] != '1';
    if (now->has_head)
        now->listener.head(now->listener.context, &answer);
    ow_text_free(&now->head);
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    struct ow_forward *forward = context;
    struct carried *now = &forward->now;
    size_t length = size * count;
    now->head_bytes += length;
    if (now->head_bytes > forward->upstream->limits->header_bytes)
        ow_forward_give_up(forward, "the answer's headers are larger than the limit");
    if (now->trouble || now->has_head) /* What follows the head is a trailer. */
        return length;
    if (!ow_wire_add_to_head(&now->head, line, length))
        end_head(now);
    return length;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct carried *now = context;
    if (!now->trouble && now->has_head)
        now->listener.body(now->listener.context, bytes, size * count);
    return size * count;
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
    ow_transfers_remove(upstream->transfers, forward->handle);
    evtimer_del(forward->timer);
    struct carried was = forward->now;
    curl_slist_free_all(was.headers);
    ow_text_free(&was.head);
    LIST_REMOVE(forward, link);
    if (trouble || upstream->spare_count == SPARE_FORWARDS_MAX) {
        free_forward(forward);
    } else {
        LIST_INSERT_HEAD(&upstream->spare, forward, link);
        upstream->spare_count++;
    }
    enum ow_ending failure = was.has_left ? OW_NO_ANSWER : OW_NOTHING_LEFT;
    was.listener.ended(was.listener.context, trouble ? failure : OW_WHOLE, trouble);
}

static const char *name_trouble(const struct ow_forward *forward, CURLcode code)
{
    const struct carried *now = &forward->now;
    if (now->trouble)
        return now->trouble;
    if (now->has_head)
        return code == CURLE_OK ? NULL : "the answer was cut short";
    if (now->has_left)
        return "the connection closed without an answer";
    long system_error = 0;
    curl_easy_getinfo(forward->handle, CURLINFO_OS_ERRNO, &system_error);
    return code == CURLE_COULDNT_CONNECT && system_error ? strerror((int)system_error)
                                                         : curl_easy_strerror(code);
}

void ow_forward_ended(void *forward, CURLcode code)
{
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
    CURL *handle = forward->handle = ow_must(curl_easy_init());
    curl_easy_setopt(handle, CURLOPT_CURLU, upstream->url);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(handle, CURLOPT_MAXAGE_CONN, (long)IDLE_SECONDS_MAX);
    curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    if (upstream->ca_file)
        curl_easy_setopt(handle, CURLOPT_CAINFO, upstream->ca_file);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, forward);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, before_request);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, &forward->now);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, forward);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &forward->now);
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
    forward->now = (struct carried){.listener = *listener};
    forward->now.headers = ow_wire_set_request(forward->handle, request);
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

void ow_forward_pause(struct ow_forward *forward, bool paused)
{
    if (forward->now.is_paused == paused)
        return;
    forward->now.is_paused = paused;
    curl_easy_pause(forward->handle, paused ? CURLPAUSE_RECV : CURLPAUSE_CONT);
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
