#include "http/transfers.h"

#include <assert.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

enum { IDLE_CONNECTIONS_MAX = 256, REST_AFTER_MS = 20 };

/* Of a descriptor. A connection stays watched between its transfers, which spares two system calls
 * for each. That is safe only where libcurl leaves the closing to us. */
struct watch {
    struct event *event; /* May be NULL. */
    bool is_ours_to_close;
    bool is_idle;
};

struct ow_transfers {
    struct event_base *loop;
    CURLM *multi;
    struct event *timer;
    ow_transfer_ended *ended;
    long count;
    struct watch *watches; /* By descriptor. */
    size_t watch_count;
    struct event *rest; /* Ends the idle watches, so that they keep no loop running. */
};

static struct watch *watch_of(struct ow_transfers *transfers, curl_socket_t descriptor)
{
    while (transfers->watch_count <= (size_t)descriptor) {
        transfers->watches =
            ow_grow(transfers->watches, transfers->watch_count, sizeof *transfers->watches);
        transfers->watches[transfers->watch_count++] = (struct watch){0};
    }
    return &transfers->watches[descriptor];
}

static void stop_watching(struct watch *watch)
{
    if (watch->event)
        event_free(watch->event);
    watch->event = NULL;
}

/* Of a socket, or of the timer, whose descriptor is CURL_SOCKET_TIMEOUT. */
static void on_event(evutil_socket_t descriptor, short what, void *context)
{
    struct ow_transfers *transfers = context;
    int ready = (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
    int count = 0;
    curl_multi_socket_action(transfers->multi, descriptor, ready, &count);

    const CURLMsg *message = NULL;
    while ((message = curl_multi_info_read(transfers->multi, &count))) {
        char *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        transfers->ended(owner, message->data.result);
    }
}

static void on_socket(evutil_socket_t descriptor, short what, void *transfers)
{
    struct watch *watch = watch_of(transfers, descriptor);
    if (watch->is_idle)
        stop_watching(watch);
    else
        on_event(descriptor, what, transfers);
}

static void rest(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_transfers *transfers = context;
    for (size_t i = 0; i < transfers->watch_count; i++)
        if (transfers->watches[i].is_idle)
            stop_watching(&transfers->watches[i]);
}

static int watch_socket(CURL *handle, curl_socket_t descriptor, int wanted, void *context,
                        void *unused)
{
    (void)handle, (void)unused;
    struct ow_transfers *transfers = context;
    struct watch *watch = watch_of(transfers, descriptor);
    short what = (short)((wanted & CURL_POLL_IN ? EV_READ : 0) |
                         (wanted & CURL_POLL_OUT ? EV_WRITE : 0) | EV_PERSIST);
    watch->is_idle = wanted == CURL_POLL_REMOVE;
    if (watch->is_idle ? watch->is_ours_to_close
                       : watch->event && event_get_events(watch->event) == what)
        return 0;
    stop_watching(watch);
    if (!watch->is_idle) {
        watch->event = ow_must(event_new(transfers->loop, descriptor, what, on_socket, transfers));
        event_add(watch->event, NULL);
    }
    return 0;
}

static curl_socket_t open_socket(void *transfers, curlsocktype use, struct curl_sockaddr *address)
{
    (void)use;
    int descriptor = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (descriptor >= 0)
        watch_of(transfers, descriptor)->is_ours_to_close = true;
    return descriptor;
}

static int close_socket(void *transfers, curl_socket_t descriptor)
{
    struct watch *watch = watch_of(transfers, descriptor);
    stop_watching(watch);
    watch->is_ours_to_close = false;
    return close(descriptor);
}

static int set_timer(CURLM *multi, long delay_ms, void *context)
{
    (void)multi;
    struct ow_transfers *transfers = context;
    struct timeval delay = ow_timeval(delay_ms);
    return delay_ms < 0 ? evtimer_del(transfers->timer) : evtimer_add(transfers->timer, &delay);
}

struct ow_transfers *ow_transfers_new(struct event_base *loop, ow_transfer_ended *ended)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct ow_transfers *transfers = ow_alloc(1, sizeof *transfers);
    transfers->loop = loop;
    transfers->ended = ended;
    transfers->timer = ow_must(event_new(loop, CURL_SOCKET_TIMEOUT, 0, on_event, transfers));
    transfers->rest = ow_must(evtimer_new(loop, rest, transfers));
    transfers->multi = ow_must(curl_multi_init());
    curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETDATA, transfers);
    curl_multi_setopt(transfers->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(transfers->multi, CURLMOPT_TIMERDATA, transfers);
    return transfers;
}

void ow_transfers_free(struct ow_transfers *transfers)
{
    curl_multi_cleanup(transfers->multi);
    event_free(transfers->timer);
    event_free(transfers->rest);
    for (size_t i = 0; i < transfers->watch_count; i++)
        stop_watching(&transfers->watches[i]);
    free(transfers->watches);
    free(transfers);
    curl_global_cleanup();
}

void ow_transfers_add(struct ow_transfers *transfers, CURL *handle)
{
    /* libcurl counts busy connections too, so a stalled service would leave no room for idle ones.
     */
    curl_multi_setopt(transfers->multi, CURLMOPT_MAXCONNECTS,
                      IDLE_CONNECTIONS_MAX + ++transfers->count);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, transfers);
    curl_easy_setopt(handle, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(handle, CURLOPT_CLOSESOCKETDATA, transfers);
    CURLMcode code = curl_multi_add_handle(transfers->multi, handle);
    assert(code == CURLM_OK);
}

void ow_transfers_remove(struct ow_transfers *transfers, CURL *handle)
{
    curl_multi_remove_handle(transfers->multi, handle);
    const struct timeval delay = ow_timeval(REST_AFTER_MS);
    if (--transfers->count == 0)
        evtimer_add(transfers->rest, &delay);
}
