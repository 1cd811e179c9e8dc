#include "article/site/gate.h"

#include <event2/bufferevent.h>
#include <event2/event.h>

#include "base/clock.h"
#include "base/memory.h"

#define SWEEP_MS 100
#define TURN_SWEEPS 20 /* How long a connection may stay once the server is full. */
#define INPUT_BYTES_MAX (128 << 10)

struct reader {
    struct bufferevent *stream; /* A reference of the gate's own. */
    int sweeps;
};

struct ow_gate {
    struct evconnlistener *listener;
    struct event *sweep;
    struct reader readers[OW_SITE_CONNECTIONS_MAX];
    size_t count;
};

/* evhttp makes a connection the argument of its stream's callbacks. NULL once it has closed it. */
static struct evhttp_connection *connection_of(const struct reader *reader)
{
    void *connection = NULL;
    bufferevent_getcb(reader->stream, NULL, NULL, NULL, &connection);
    return connection;
}

static void release_closed(struct ow_gate *gate)
{
    for (size_t i = gate->count; i-- > 0;) {
        if (connection_of(&gate->readers[i]))
            continue;
        bufferevent_decref(gate->readers[i].stream);
        gate->readers[i] = gate->readers[--gate->count];
    }
}

static void on_sweep(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_gate *gate = context;
    release_closed(gate);
    for (size_t i = 0; i < gate->count; i++) {
        if (gate->readers[i].sweeps < TURN_SWEEPS)
            gate->readers[i].sweeps++;
        else if (gate->count == OW_SITE_CONNECTIONS_MAX)
            evhttp_connection_free(connection_of(&gate->readers[i]));
    }
    release_closed(gate);
    if (gate->count < OW_SITE_CONNECTIONS_MAX)
        evconnlistener_enable(gate->listener);
    if (gate->count == 0)
        event_del(gate->sweep);
}

static struct bufferevent *on_accept(struct event_base *base, void *context)
{
    struct ow_gate *gate = context;
    release_closed(gate);
    struct bufferevent *stream = ow_must(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_incref(stream);
    bufferevent_setwatermark(stream, EV_READ, 0, INPUT_BYTES_MAX);
    gate->readers[gate->count++] = (struct reader){.stream = stream};
    if (gate->count == OW_SITE_CONNECTIONS_MAX)
        evconnlistener_disable(gate->listener);
    const struct timeval period = ow_timeval(SWEEP_MS);
    if (!evtimer_pending(gate->sweep, NULL))
        event_add(gate->sweep, &period);
    return stream;
}

struct ow_gate *ow_gate_open(struct evhttp *http, struct evconnlistener *listener)
{
    struct ow_gate *gate = ow_alloc(1, sizeof *gate);
    gate->listener = listener;
    gate->sweep =
        ow_must(event_new(evconnlistener_get_base(listener), -1, EV_PERSIST, on_sweep, gate));
    evhttp_set_bevcb(http, on_accept, gate);
    ow_must(evhttp_bind_listener(http, listener));
    return gate;
}

void ow_gate_free(struct ow_gate *gate)
{
    if (!gate)
        return;
    for (size_t i = 0; i < gate->count; i++)
        bufferevent_decref(gate->readers[i].stream);
    event_free(gate->sweep);
    free(gate);
}
