#include "http/transfers.h"

#include <assert.h>

#include "base/clock.h"
#include "base/memory.h"

enum { IDLE_CONNECTIONS_MAX = 256 };

struct ow_transfers {
    struct event_base *loop;
    CURLM *multi;
    struct event *timer;
    ow_transfer_ended *ended;
    long count;
};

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

static int watch_socket(CURL *handle, curl_socket_t descriptor, int wanted, void *context,
                        void *old_watch)
{
    (void)handle;
    struct ow_transfers *transfers = context;
    if (old_watch)
        event_free(old_watch);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *watch = ow_must(
        event_new(transfers->loop, descriptor, (short)(what | EV_PERSIST), on_event, transfers));
    event_add(watch, NULL);
    curl_multi_assign(transfers->multi, descriptor, watch);
    return 0;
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
    free(transfers);
    curl_global_cleanup();
}

void ow_transfers_add(struct ow_transfers *transfers, CURL *handle)
{
    /* libcurl counts busy connections too, so a stalled service would leave no room for idle ones.
     */
    curl_multi_setopt(transfers->multi, CURLMOPT_MAXCONNECTS,
                      IDLE_CONNECTIONS_MAX + ++transfers->count);
    CURLMcode code = curl_multi_add_handle(transfers->multi, handle);
    assert(code == CURLM_OK);
}

void ow_transfers_remove(struct ow_transfers *transfers, CURL *handle)
{
    curl_multi_remove_handle(transfers->multi, handle);
    transfers->count--;
}
