/* The life of an exchange: carried by its transport until it finishes or the deadline comes, then
 * read, then reported. */
#include "routes/exchange.h"

#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "routes/judge.h"
#include "routes/transport.h"

/* Parsing this much takes about a millisecond. */
enum { READ_ON_LOOP_BYTES_MAX = 64 << 10 };

static const struct ow_transport_table *const transports[] = {
    [OW_TRANSPORT_HTTP] = &ow_http_transport, [OW_TRANSPORT_EXEC] = &ow_exec_transport,
    [OW_TRANSPORT_FILE] = &ow_file_transport, [OW_TRANSPORT_GIT] = &ow_git_transport,
    [OW_TRANSPORT_SMTP] = &ow_smtp_transport, [OW_TRANSPORT_IMAP] = &ow_imap_transport,
    [OW_TRANSPORT_MCP] = &ow_mcp_transport,
};

struct exchange {
    struct ow_trip trip; /* First, so that a trip is its exchange. */
    struct ow_routes *routes;
    LIST_ENTRY(exchange) link;
    void *state;
    struct event *end; /* Fires at the deadline, or as soon as it is finished. */
    int64_t timeout_ms;
    bool is_finished;
    bool is_overdue;
    const struct ow_answer_reader *reader;
    void (*pour)(void *context, struct ow_answer *answer);
    void *context;
};

struct ow_routes {
    struct event_base *loop;
    const struct ow_limits *limits;
    const struct ow_secrets *secrets;
    struct ow_workers *workers;
    void *shared[OW_COUNT(transports)];
    LIST_HEAD(, exchange) carried;
    bool is_closing;
};

void ow_trip_finish(struct ow_trip *trip)
{
    struct exchange *exchange = (struct exchange *)trip;
    exchange->is_finished = true;
    event_active(exchange->end, EV_TIMEOUT, 0);
}

void ow_trip_give_up(struct ow_trip *trip, const char *format, ...)
{
    if (((struct exchange *)trip)->is_finished)
        return;
    va_list arguments;
    va_start(arguments, format);
    ow_text_vprintf(&trip->answer.trouble, format, arguments);
    va_end(arguments);
    ow_trip_finish(trip);
}

void ow_trip_call_off(struct ow_trip *trip)
{
    trip->deadline_at = 0;
    ow_trip_give_up(trip, "it was called off");
}

bool ow_trip_receive(struct ow_trip *trip, const char *bytes, size_t length)
{
    const struct exchange *exchange = (struct exchange *)trip;
    if (length > trip->answer_bytes_max - trip->answer.body.length) {
        ow_trip_give_up(trip, "the answer is larger than the limit of %zu bytes",
                        trip->answer_bytes_max);
        return false;
    }
    ow_text_add_bytes(&trip->answer.body, bytes, length);
    if (exchange->pour && (memchr(bytes, '\n', length) || memchr(bytes, '\r', length))) {
        if (trip->tokens)
            ow_secrets_hide(trip->tokens, &trip->answer.body);
        exchange->pour(exchange->context, &trip->answer);
    }
    return true;
}

static void time_out(struct exchange *exchange)
{
    bool has_left = exchange->trip.answer.ending != OW_NOTHING_LEFT;
    ow_trip_give_up(&exchange->trip, "timed out after %s%s",
                    ow_duration_format(exchange->timeout_ms).text,
                    has_left ? "" : ", before anything was sent");
}

bool ow_trip_is_in_time(struct ow_trip *trip)
{
    if (ow_now() < trip->deadline_at)
        return true;
    time_out((struct exchange *)trip);
    return false;
}

static void stop_carrying(struct exchange *exchange)
{
    LIST_REMOVE(exchange, link);
    if (exchange->state)
        exchange->trip.answer.transport->stop(exchange->state);
    event_free(exchange->end);
}

static void read_answer(void *context)
{
    struct exchange *exchange = context;
    ow_answer_judge(&exchange->trip.answer);
    exchange->reader->read(exchange->context, &exchange->trip.answer);
}

static void conclude(void *context)
{
    struct exchange *exchange = context;
    ow_answer_free(&exchange->trip.answer);
    if (exchange->routes->is_closing)
        exchange->reader->drop(exchange->context);
    else
        exchange->reader->report(exchange->context);
    free(exchange);
}

static void on_end(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor, (void)what;
    struct exchange *exchange = context;
    if (!exchange->is_finished && !exchange->is_overdue) {
        /* One more turn of the loop: if this process was held up, the answer may be waiting. */
        exchange->is_overdue = true;
        evtimer_add(exchange->end, &(struct timeval){0});
        return;
    }
    if (!exchange->is_finished)
        time_out(exchange);
    stop_carrying(exchange);
    if (exchange->trip.answer.body.length > READ_ON_LOOP_BYTES_MAX) {
        ow_workers_run(exchange->routes->workers, read_answer, conclude, exchange);
        return;
    }
    read_answer(exchange);
    conclude(exchange);
}

struct ow_trip *ow_exchange_start(struct ow_routes *routes, const struct ow_request *request,
                                  const struct ow_answer_reader *reader, void *context)
{
    const struct ow_transport_table *transport = transports[request->call->transport];
    struct exchange *exchange = ow_alloc(1, sizeof *exchange);
    exchange->trip = (struct ow_trip){
        .loop = routes->loop,
        .routes = routes,
        .workers = routes->workers,
        .shared = &routes->shared[request->call->transport],
        .deadline_at = request->deadline_at,
        .answer_bytes_max =
            request->answer_bytes_max ? request->answer_bytes_max : routes->limits->answer_bytes,
        .answer = {.reading = request->call->reading,
                   .transport = transport,
                   .limits = routes->limits,
                   .secrets = routes->secrets},
    };
    exchange->routes = routes;
    exchange->timeout_ms = request->call->timeout_ms;
    exchange->reader = reader;
    exchange->pour = request->pour;
    exchange->context = context;
    exchange->end = ow_must(evtimer_new(routes->loop, on_end, exchange));
    LIST_INSERT_HEAD(&routes->carried, exchange, link);

    struct timeval time_left = ow_timeval(request->deadline_at - ow_now());
    event_base_update_cache_time(routes->loop);
    evtimer_add(exchange->end, &time_left);
    if (ow_trip_is_in_time(&exchange->trip))
        exchange->state = transport->start(&exchange->trip, request);
    return &exchange->trip;
}

struct ow_routes *ow_routes_new(struct event_base *loop, const struct ow_limits *limits,
                                const struct ow_secrets *secrets)
{
    struct ow_routes *routes = ow_alloc(1, sizeof *routes);
    routes->loop = loop;
    routes->limits = limits;
    routes->secrets = secrets;
    routes->workers = ow_workers_new(loop);
    return routes;
}

void ow_routes_use_connection(struct ow_routes *routes, const struct ow_mcp_connection *connection)
{
    routes->shared[OW_TRANSPORT_MCP] = (void *)connection;
}

void ow_routes_free(struct ow_routes *routes)
{
    if (!routes)
        return;
    routes->is_closing = true;
    for (struct exchange *next = LIST_FIRST(&routes->carried); next;) {
        struct exchange *exchange = next;
        next = LIST_NEXT(exchange, link);
        stop_carrying(exchange);
        conclude(exchange);
    }
    ow_workers_free(routes->workers);
    for (size_t i = 0; i < OW_COUNT(transports); i++) {
        if (routes->shared[i] && transports[i]->free_shared)
            transports[i]->free_shared(routes->shared[i]);
    }
    free(routes);
}

enum ow_verdict ow_route_judge(const struct ow_route *route, enum ow_ending ending, int status)
{
    struct ow_answer answer = {.ending = ending,
                               .status = status,
                               .reading = route->call.reading,
                               .transport = transports[route->call.transport]};
    ow_answer_judge(&answer);
    return answer.verdict;
}
