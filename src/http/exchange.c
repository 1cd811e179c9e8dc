#include "http/exchange.h"

#include <event2/bufferevent.h>
#include <string.h>
#include <strings.h>

#include "base/json_write.h"
#include "http/internal.h"
#include "http/problem.h"

void ow_exchange_attach(struct ow_connection *connection)
{
    struct ow_exchange *exchange = ow_alloc(1, sizeof *exchange);
    exchange->connection = connection;
    exchange->input = ow_must(evbuffer_new());
    exchange->output = ow_must(evbuffer_new());
    connection->exchange = exchange;
    ow_connection_start_period(connection);
}

static void free_if_unused(struct ow_exchange *exchange)
{
    if (exchange->connection || exchange->is_held)
        return;
    ow_text_free(&exchange->head);
    ow_text_free(&exchange->headers);
    evbuffer_free(exchange->input);
    evbuffer_free(exchange->output);
    free(exchange);
}

void ow_exchange_stop_waiting(struct ow_exchange *exchange)
{
    exchange->connection->server->waiting_bytes -= exchange->waiting_bytes;
    exchange->waiting_bytes = 0;
    if (exchange->patience)
        event_free(exchange->patience);
    exchange->patience = NULL;
}

void ow_exchange_detach(struct ow_connection *connection)
{
    struct ow_exchange *exchange = connection->exchange;
    if (!exchange)
        return;
    ow_exchange_stop_waiting(exchange);
    connection->exchange = NULL;
    exchange->connection = NULL;
    ow_exchange_notify(exchange);
    free_if_unused(exchange);
}

bool ow_exchange_has_client(const struct ow_exchange *exchange)
{
    return exchange->connection && ow_connection_has_client(exchange->connection);
}

int ow_exchange_socket(const struct ow_exchange *exchange)
{
    return exchange->connection->socket;
}

const char *ow_exchange_client_address(const struct ow_exchange *exchange)
{
    return exchange->connection->address;
}

void ow_exchange_add_header(struct ow_exchange *exchange, const char *name, const char *value)
{
    if (strcasecmp(name, "Content-Length") != 0 && !strpbrk(value, "\r\n"))
        ow_message_add(&exchange->headers, name, value);
}

/* The library keeps both heads, and the cookies a second time, in memory of a fixed size. It would
 * drop an answer that does not fit. */
static bool is_too_much_for_library(const struct ow_exchange *exchange)
{
    return exchange->status != OW_HTTP_SWITCHING &&
           exchange->head_bytes + exchange->headers.length >
               exchange->connection->server->options.header_bytes_max / 4;
}

static void flush(const struct ow_exchange *exchange)
{
    struct ow_connection *connection = exchange->connection;
    if (connection && (connection->direct || exchange->reception != OW_RECEIVED ||
                       exchange->is_in_chunks || is_too_much_for_library(exchange)))
        ow_direct_flush(connection);
    else if (connection)
        ow_connection_resume(connection);
}

void ow_exchange_begin(struct ow_exchange *exchange, int status, uint64_t length)
{
    exchange->delivery = OW_ANSWER_BEGUN;
    exchange->status = status;
    exchange->length = length;
    if (exchange->connection)
        ow_connection_start_period(exchange->connection);
    flush(exchange);
}

void ow_exchange_begin_in_chunks(struct ow_exchange *exchange, int status)
{
    exchange->is_in_chunks = true;
    ow_exchange_add_header(exchange, "Transfer-Encoding", "chunked");
    ow_exchange_begin(exchange, status, OW_UNKNOWN_LENGTH);
}

void ow_exchange_write(struct ow_exchange *exchange, const char *bytes, size_t length)
{
    if (exchange->connection)
        evbuffer_add(exchange->output, bytes, length);
    flush(exchange);
}

void ow_exchange_end(struct ow_exchange *exchange, bool is_whole)
{
    if (exchange->delivery == OW_UNANSWERED && exchange->connection)
        ow_connection_drop(exchange->connection);
    exchange->delivery = is_whole ? OW_ANSWER_WHOLE : OW_ANSWER_CUT;
    flush(exchange);
    if (exchange->notice)
        event_free(exchange->notice);
    exchange->notice = NULL;
    exchange->is_held = false;
    free_if_unused(exchange);
}

void ow_exchange_answer(struct ow_exchange *exchange, int status, const char *type,
                        const char *bytes, size_t length)
{
    if (type)
        ow_exchange_add_header(exchange, "Content-Type", type);
    ow_exchange_begin(exchange, status, length);
    ow_exchange_write(exchange, bytes, length);
    ow_exchange_end(exchange, true);
}

void ow_exchange_answer_file(struct ow_exchange *exchange, int descriptor, size_t length)
{
    /* The segment maps the file at once, so the descriptor stays the caller's to close. */
    struct evbuffer_file_segment *segment =
        length
            ? evbuffer_file_segment_new(descriptor, 0, (ev_off_t)length, EVBUF_FS_DISABLE_SENDFILE)
            : NULL;
    bool is_added =
        segment && evbuffer_add_file_segment(exchange->output, segment, 0, (ev_off_t)length) == 0;
    if (is_added)
        evbuffer_file_segment_free(segment);
    ow_exchange_begin(exchange, OW_HTTP_OK, length);
    ow_exchange_end(exchange, is_added || length == 0);
}

static void answer_as(struct ow_exchange *exchange, int status, const char *type,
                      const json_t *document)
{
    struct ow_text text = {0};
    ow_text_add_json(&text, document);
    ow_text_add(&text, "\n");
    ow_exchange_answer(exchange, status, type, text.bytes, text.length);
    ow_text_free(&text);
}

void ow_exchange_answer_json(struct ow_exchange *exchange, int status, const json_t *document)
{
    answer_as(exchange, status, "application/json", document);
}

void ow_exchange_answer_problem(struct ow_exchange *exchange, json_t *problem)
{
    int status = (int)json_integer_value(json_object_get(problem, "status"));
    answer_as(exchange, status, OW_PROBLEM_TYPE, problem);
    json_decref(problem);
}

void ow_exchange_refuse(struct ow_exchange *exchange, const struct ow_error *err)
{
    ow_exchange_answer_problem(exchange, ow_problem_from_error(err));
}

static void on_notice(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    const struct ow_exchange *exchange = context;
    exchange->changed(exchange->context);
}

void ow_exchange_watch(struct ow_exchange *exchange, void (*changed)(void *context), void *context)
{
    if (!exchange->connection)
        return;
    exchange->changed = changed;
    exchange->context = context;
    exchange->notice =
        ow_must(evtimer_new(exchange->connection->server->loop, on_notice, exchange));
}

void ow_exchange_notify(const struct ow_exchange *exchange)
{
    if (exchange->notice)
        event_active(exchange->notice, EV_TIMEOUT, 0);
}

enum ow_flow ow_exchange_inflow(const struct ow_exchange *exchange)
{
    if (evbuffer_get_length(exchange->input) > 0)
        return OW_FLOW_OPEN;
    if (exchange->reception == OW_RECEIVED && exchange->status != OW_HTTP_SWITCHING)
        return OW_FLOW_ENDED;
    return exchange->connection ? OW_FLOW_STALLED : OW_FLOW_CLOSED;
}

size_t ow_exchange_unsent_bytes(const struct ow_exchange *exchange)
{
    struct bufferevent *direct = exchange->connection->direct;
    return evbuffer_get_length(direct ? bufferevent_get_output(direct) : exchange->output);
}

enum ow_flow ow_exchange_outflow(const struct ow_exchange *exchange)
{
    if (!exchange->connection)
        return OW_FLOW_CLOSED;
    return ow_exchange_unsent_bytes(exchange) > OW_BUFFERED_BYTES_MAX ? OW_FLOW_STALLED
                                                                      : OW_FLOW_OPEN;
}

size_t ow_exchange_read(struct ow_exchange *exchange, char *bytes, size_t length_max)
{
    int length = evbuffer_remove(exchange->input, bytes, length_max);
    struct ow_connection *connection = exchange->connection;
    if (connection && evbuffer_get_length(exchange->input) < OW_BUFFERED_BYTES_MAX / 2) {
        if (connection->upgrade)
            bufferevent_enable(connection->direct, EV_READ);
        else if (exchange->reception != OW_RECEIVED || !connection->direct)
            ow_connection_resume(connection);
    }
    return length > 0 ? (size_t)length : 0;
}
