#include "http/server.h"

#include <errno.h>
#include <event2/listener.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "http/internal.h"

enum {
    SERVED_PER_SURPLUS = 8,
    /* A run takes each connection one step: it asks for an answer, writes it, or ends it. */
    RUNS_PER_ANSWER = 3,
    STILL_RUNS_MAX = 2,
    LINGERING_RUNS_MAX = 64,
    LULL_US = 4000,
    /* Beside a request's head, the library keeps the answer's. It clears all of that memory after
     * each request, so more would cost speed. */
    SPARE_HEAD_BYTES = 8 << 10,
};

/* Past the cap, some at a time are accepted to be refused. The rest wait in the kernel's queue. */
static void accept_if_room(const struct ow_http_server *server)
{
    size_t most = server->options.connections_max;
    if (server->count < most + (server->options.makes_room ? 0 : most / SERVED_PER_SURPLUS))
        evconnlistener_enable(server->listener);
    else
        evconnlistener_disable(server->listener);
}

void ow_server_note_move(struct ow_http_server *server)
{
    server->still_runs = 0;
}

void ow_server_run_soon(struct ow_http_server *server)
{
    ow_server_note_move(server);
    event_active(server->soon, EV_TIMEOUT, 0);
}

/* To suspend a request until its answer and resume it costs three system calls. So it first
 * lingers: the library asks for that answer at each run, and always claims to have more work. Once
 * nothing else moves, the next run is put off, and suspends them all. */
bool ow_server_lets_linger(const struct ow_http_server *server, struct ow_exchange *exchange)
{
    return server->still_runs <= STILL_RUNS_MAX && exchange->runs_lingered++ < LINGERING_RUNS_MAX;
}

static void run_library(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_http_server *server = context;
    size_t count_before = server->count;
    bool has_work = true;
    bool is_still = false;
    for (int runs = 0; has_work && !is_still && runs < RUNS_PER_ANSWER; runs++) {
        server->still_runs += server->still_runs <= STILL_RUNS_MAX;
        MHD_run(server->library);
        has_work = MHD_get_timeout(server->library, &(MHD_UNSIGNED_LONG_LONG){0}) == MHD_YES;
        is_still = server->still_runs >= STILL_RUNS_MAX;
    }
    /* By a timer, so that the loop's other sockets get their turn first. */
    if (has_work)
        evtimer_add(server->soon, &(struct timeval){.tv_usec = is_still ? LULL_US : 0});
    if (server->listener && server->count < count_before)
        accept_if_room(server);
    void (*stopped)(void *context) = server->stopped;
    if (stopped && server->count == 0) {
        server->stopped = NULL;
        stopped(server->stopped_context);
    }
}

static void keep_time(const struct ow_http_server *server)
{
    const struct timeval second = ow_timeval(OW_SECOND_MS);
    if (!evtimer_pending(server->each_second, NULL))
        evtimer_add(server->each_second, &second);
}

static void on_second(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_http_server *server = context;
    struct ow_connection *each = NULL;
    LIST_FOREACH (each, &server->connections, link)
        ow_connection_sweep(each);
    if (server->listener)
        accept_if_room(server);
    if (server->count > 0)
        keep_time(server);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t descriptor,
                      struct sockaddr *address, int length, void *context)
{
    (void)listener;
    struct ow_http_server *server = context;
    MHD_add_connection(server->library, descriptor, address, (socklen_t)length);
    accept_if_room(server);
    keep_time(server);
}

/* Without the pause, a lack of descriptors would spin the loop. on_second() ends it. */
static void on_accept_error(struct evconnlistener *listener, void *server)
{
    OW_REPORT_ERROR("cannot accept a connection: %s", strerror(errno));
    evconnlistener_disable(listener);
    keep_time(server);
}

static char *url_of(const char *host, int port)
{
    return ow_format(strchr(host, ':') ? "http://[%s]:%d" : "http://%s:%d", host, port);
}

static int port_of(evutil_socket_t descriptor)
{
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } bound = {.six = {0}};
    socklen_t length = sizeof bound;
    getsockname(descriptor, &bound.any, &length);
    return ntohs(bound.any.sa_family == AF_INET ? bound.four.sin_port : bound.six.sin6_port);
}

static enum ow_code listen_on(struct event_base *loop, const struct ow_authority *address,
                              struct evconnlistener **out, struct ow_error *err)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    char *port = ow_format("%d", address->port);
    int failure = getaddrinfo(address->host, port, &hints, &found);
    free(port);
    if (failure)
        return ow_fail(err, OW_INVALID, "cannot listen on %s: there is no such address",
                       address->host);

    enum ow_code code = OW_OK;
    *out = evconnlistener_new_bind(
        loop, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        SOMAXCONN, found->ai_addr, (int)found->ai_addrlen);
    if (!*out)
        code =
            ow_fail(err, OW_INVALID, "cannot listen on port %d of %s: %s; choose another address",
                    address->port, address->host, strerror(errno));
    freeaddrinfo(found);
    return code;
}

static struct MHD_Daemon *start_library(struct ow_http_server *server)
{
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | MHD_ALLOW_UPGRADE, 0,
        NULL, NULL, ow_receive, NULL, MHD_OPTION_URI_LOG_CALLBACK, ow_receive_target, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, ow_request_ended, NULL, MHD_OPTION_NOTIFY_CONNECTION,
        ow_connection_notice, server, MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, server->options.header_bytes_max + SPARE_HEAD_BYTES,
        MHD_OPTION_END);
}

enum ow_code ow_http_server_start(struct event_base *loop, const struct ow_authority *address,
                                  const struct ow_http_options *options,
                                  struct ow_http_server **out, struct ow_error *err)
{
    *out = NULL;
    struct evconnlistener *listener = NULL;
    if (listen_on(loop, address, &listener, err) != OW_OK)
        return err->code;
    struct ow_http_server *server = ow_alloc(1, sizeof *server);
    *server = (struct ow_http_server){.options = *options, .loop = loop, .listener = listener};
    server->library = start_library(server);
    if (!server->library) {
        ow_fail(err, OW_UNAVAILABLE, "cannot start an HTTP server: %s", strerror(errno));
        evconnlistener_free(listener);
        free(server);
        return err->code;
    }
    /* Connections inherit it. Megabytes queued in the kernel would hide a slow reader's progress.
     */
    setsockopt(evconnlistener_get_fd(listener), IPPROTO_TCP, TCP_NOTSENT_LOWAT,
               &(int){OW_SHORT_BODY_BYTES}, sizeof(int));
    int sockets = MHD_get_daemon_info(server->library, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    server->url = url_of(address->host, port_of(evconnlistener_get_fd(listener)));
    server->ready = ow_must(event_new(loop, sockets, EV_READ | EV_PERSIST, run_library, server));
    server->soon = ow_must(evtimer_new(loop, run_library, server));
    server->each_second = ow_must(evtimer_new(loop, on_second, server));
    event_add(server->ready, NULL);
    evconnlistener_set_cb(listener, on_accept, server);
    evconnlistener_set_error_cb(listener, on_accept_error);
    *out = server;
    return OW_OK;
}

const char *ow_http_server_url(const struct ow_http_server *server)
{
    return server->url;
}

void ow_http_server_stop(struct ow_http_server *server, void (*stopped)(void *context),
                         void *context)
{
    evconnlistener_free(server->listener);
    server->listener = NULL;
    server->stopped = stopped;
    server->stopped_context = context;
    struct ow_connection *each = NULL;
    LIST_FOREACH (each, &server->connections, link) {
        const struct ow_exchange *exchange = each->exchange;
        if (!exchange || (!exchange->is_held && exchange->reception != OW_RECEIVED))
            ow_connection_drop(each);
    }
    ow_server_run_soon(server);
}

void ow_http_server_free(struct ow_http_server *server)
{
    if (!server)
        return;
    if (server->listener)
        evconnlistener_free(server->listener);
    struct ow_connection *each = NULL;
    LIST_FOREACH (each, &server->connections, link)
        ow_connection_drop(each);
    event_free(server->ready);
    MHD_stop_daemon(server->library);
    event_free(server->soon);
    event_free(server->each_second);
    free(server->url);
    free(server);
}
