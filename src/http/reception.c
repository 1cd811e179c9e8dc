/* A request on its way from the library to its handler. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "http/internal.h"
#include "http/problem.h"

enum { LARGEST_REQUESTS_AT_ONCE = 32, QUICK_BODY_MS = 250 };

/* Of a whole URL only the path and query count, so a client cannot choose the host. */
static void add_target(struct ow_text *head, const char *target)
{
    const char *authority = target[0] == '/' ? NULL : strstr(target, "://");
    const char *rest = authority ? authority + 3 + strcspn(authority + 3, "/?") : target;
    ow_text_add(head, authority && *rest != '/' ? "/" : "");
    ow_text_add(head, rest);
}

/* Only here does the library show the target as it was written. */
void *ow_receive_target(void *unused, const char *target, struct MHD_Connection *library)
{
    (void)unused;
    struct ow_connection *connection = ow_connection_of(library);
    if (connection->is_dropped)
        return NULL;
    ow_exchange_attach(connection);
    add_target(&connection->exchange->head, target ? target : "");
    /* Or it would go on to split the query, which we never ask for, and run out of room. */
    char *query = target ? strchr(target, '?') : NULL;
    if (query)
        memset(query + 1, 0, strlen(query + 1));
    return NULL;
}

void ow_request_ended(void *unused, struct MHD_Connection *library, void **state,
                      enum MHD_RequestTerminationCode how)
{
    (void)unused, (void)state, (void)how;
    struct ow_connection *connection = ow_connection_of(library);
    ow_server_note_move(connection->server);
    ow_exchange_detach(connection);
    ow_connection_start_period(connection);
    if (connection->direct || !connection->server->listener)
        ow_connection_drop(connection);
}

void ow_refuse_request(struct ow_connection *connection, json_t *problem)
{
    const struct ow_http_options *options = &connection->server->options;
    enum ow_reception reception = connection->exchange->reception;
    struct ow_text bytes = connection->exchange->head;
    struct ow_message head;
    /* The refusal gets an exchange of its own, since a handler may hold the request's. */
    connection->exchange->head = (struct ow_text){0};
    ow_exchange_detach(connection);
    ow_exchange_attach(connection);
    connection->exchange->reception = reception;
    connection->exchange->is_held = true;
    if (options->refuse)
        options->refuse(options->context, connection->exchange,
                        ow_message_read(&bytes, &head) ? &head : NULL, problem);
    else
        ow_exchange_answer_problem(connection->exchange, problem);
    ow_text_free(&bytes);
}

static void hand_over(struct ow_exchange *exchange)
{
    const struct ow_http_options *options = &exchange->connection->server->options;
    struct ow_text head = exchange->head;
    struct ow_message request;
    struct evbuffer *body = NULL;
    ow_message_read(&head, &request);
    if (exchange->reception == OW_RECEIVED && evbuffer_get_length(exchange->input) > 0) {
        body = exchange->input;
        exchange->input = ow_must(evbuffer_new());
        request.body_length = evbuffer_get_length(body);
        request.body = ow_must(evbuffer_pullup(body, -1));
    }
    exchange->head = (struct ow_text){0};
    exchange->is_held = true;
    ow_exchange_stop_waiting(exchange);
    options->handle(options->context, exchange, &request);
    if (body)
        evbuffer_free(body);
    ow_text_free(&head);
}

static void lose_patience(evutil_socket_t unused, short events, void *exchange)
{
    (void)unused, (void)events;
    hand_over(exchange);
}

struct head_reading {
    struct ow_text *head;
    int framings;
    bool is_malformed;
};

static enum MHD_Result add_header(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    (void)kind;
    struct head_reading *reading = context;
    size_t length = strlen(value);
    while (length > 0 && isblank((unsigned char)value[length - 1]))
        length--;
    bool is_encoding = strcasecmp(name, "Transfer-Encoding") == 0;
    reading->framings += is_encoding || strcasecmp(name, "Content-Length") == 0;
    /* Version 0.9.75 adds a folded line to the name, and moves that to make room. */
    bool is_folded = length > 0 && (uintptr_t)value < (uintptr_t)name;
    if (is_folded || !ow_header_name_is_valid(name, strlen(name)) || strpbrk(value, "\r\n") ||
        (is_encoding && strcasecmp(value, "chunked") != 0) || reading->framings > 1) {
        reading->is_malformed = true;
        return MHD_NO;
    }
    ow_text_add_bytes(reading->head, name, strlen(name) + 1);
    ow_text_add_bytes(reading->head, value, length);
    ow_text_add_bytes(reading->head, "", 1);
    return MHD_YES;
}

static bool is_target(const char *target)
{
    for (const char *at = target; *at; at++)
        if ((unsigned char)*at <= ' ' || *at == '\x7f')
            return false;
    return target[0] == '/' || ow_same(target, "*");
}

/* The library lets through some heads that another server could read otherwise. */
static enum ow_code read_head(struct ow_connection *connection, const char *method,
                              struct ow_error *err)
{
    struct ow_text *head = &connection->exchange->head;
    char *target = ow_text_take(head);
    struct head_reading reading = {.head = head};
    ow_message_add(head, method, target);
    MHD_get_connection_values(connection->library, MHD_HEADER_KIND, add_header, &reading);
    ow_message_end_head(head);
    bool opens_well = ow_header_name_is_valid(method, strlen(method)) && is_target(target);
    free(target);
    if (!opens_well)
        return ow_fail(err, OW_INVALID, "the request does not begin with a method and a path");
    if (reading.is_malformed)
        return ow_fail(err, OW_INVALID,
                       "a header is malformed, or the body has neither one Content-Length nor "
                       "Transfer-Encoding: chunked alone");
    return OW_OK;
}

static enum ow_code refuse_size(const struct ow_http_options *options, struct ow_error *err)
{
    return ow_fail(err, OW_TOO_LARGE, "the body is larger than the limit of %zu bytes",
                   options->body_bytes_max);
}

static enum ow_code take_head(struct ow_connection *connection, const char *method,
                              struct ow_error *err)
{
    const struct ow_http_options *options = &connection->server->options;
    struct ow_exchange *exchange = connection->exchange;
    if (read_head(connection, method, err) != OW_OK)
        return err->code;
    if (connection->is_surplus)
        return ow_fail(err, OW_UNAVAILABLE,
                       "nothing was recorded or sent: %zu connections are open, which is the "
                       "limit. Repeat the request later",
                       options->connections_max);
    exchange->head_bytes =
        MHD_get_connection_info(connection->library, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
            ->header_size;
    if (exchange->head_bytes > options->header_bytes_max)
        return ow_fail(err, OW_TOO_LARGE, "the headers are larger than the limit of %zu bytes",
                       options->header_bytes_max);

    struct ow_message head;
    ow_message_read(&exchange->head, &head);
    const char *digits = ow_message_header(&head, "Content-Length");
    uint64_t length = digits ? strtoull(digits, NULL, 10) : 0;
    if ((length > 0 || ow_message_header(&head, "Transfer-Encoding")) && options->streams &&
        options->streams(options->context, &head)) {
        const struct timeval delay = ow_timeval(QUICK_BODY_MS);
        exchange->patience =
            ow_must(evtimer_new(connection->server->loop, lose_patience, exchange));
        evtimer_add(exchange->patience, &delay);
        return OW_OK;
    }
    return length > options->body_bytes_max ? refuse_size(options, err) : OW_OK;
}

static enum ow_code take_piece(struct ow_connection *connection, const char *bytes, size_t length,
                               struct ow_error *err)
{
    struct ow_http_server *server = connection->server;
    const struct ow_http_options *options = &server->options;
    struct ow_exchange *exchange = connection->exchange;
    connection->moved_bytes += length;
    if (exchange->delivery > OW_ANSWER_BEGUN)
        return OW_OK;
    evbuffer_add(exchange->input, bytes, length);
    size_t buffered = evbuffer_get_length(exchange->input);
    if (exchange->is_held) {
        ow_exchange_notify(exchange);
        if (buffered > OW_BUFFERED_BYTES_MAX)
            ow_connection_suspend(connection);
        return OW_OK;
    }
    if (exchange->patience) {
        if (buffered > OW_SHORT_BODY_BYTES)
            hand_over(exchange);
        return OW_OK;
    }
    exchange->waiting_bytes += length;
    server->waiting_bytes += length;
    size_t most = LARGEST_REQUESTS_AT_ONCE * (options->body_bytes_max + options->header_bytes_max);
    if (buffered > options->body_bytes_max)
        return refuse_size(options, err);
    /* A small request gets through, whatever large ones do. */
    if (server->waiting_bytes > most && buffered > options->header_bytes_max)
        return ow_fail(err, OW_UNAVAILABLE,
                       "nothing was recorded or sent: the requests that are arriving are together "
                       "larger than the limit of %zu bytes. Repeat this one later",
                       most);
    return OW_OK;
}

static void take_end(struct ow_exchange *exchange)
{
    exchange->reception = OW_RECEIVED;
    ow_connection_start_period(exchange->connection);
    if (exchange->is_held)
        ow_exchange_notify(exchange);
    else if (exchange->delivery == OW_UNANSWERED)
        hand_over(exchange);
}

/* It is called for the head, for each piece of the body, and then until there is an answer. */
enum MHD_Result ow_receive(void *unused, struct MHD_Connection *library, const char *path,
                           const char *method, const char *version, const char *bytes,
                           size_t *length, void **state)
{
    (void)unused, (void)path, (void)state;
    struct ow_connection *connection = ow_connection_of(library);
    struct ow_exchange *exchange = connection->exchange;
    struct ow_error err;
    enum ow_code code = OW_OK;
    if (!exchange)
        return MHD_NO;
    if (exchange->reception == OW_AWAITS_HEAD) {
        exchange->reception = OW_AWAITS_BODY;
        exchange->is_head_request = ow_same(method, "HEAD");
        exchange->reads_chunks = !ow_same(version, MHD_HTTP_VERSION_1_0);
        code = exchange->delivery == OW_UNANSWERED ? take_head(connection, method, &err) : OW_OK;
    } else if (*length > 0) {
        code = take_piece(connection, bytes, *length, &err);
        *length = 0;
    } else {
        if (exchange->reception == OW_AWAITS_BODY)
            take_end(exchange);
        return ow_deliver(connection);
    }
    ow_server_note_move(connection->server);
    if (code != OW_OK)
        ow_refuse_request(connection, ow_problem_from_error(&err));
    return MHD_YES;
}
