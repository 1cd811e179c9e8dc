/* Writing on the socket ourselves, for two things that the library leaves to its user: another
 * protocol after an upgrade, and an answer that cannot wait until its request has arrived or whose
 * head or framing it cannot take.
 *
 * The connection closes after either. The rest of a request is first read and thrown away, since
 * a close with unread bytes would reset it, and take the answer from a client that still sends. */
#include <event2/bufferevent.h>
#include <inttypes.h>
#include <netinet/tcp.h>

#include "http/internal.h"

static void on_read(struct bufferevent *stream, void *context)
{
    const struct ow_exchange *exchange = ((struct ow_connection *)context)->exchange;
    bufferevent_read_buffer(stream, exchange->input);
    if (evbuffer_get_length(exchange->input) > OW_BUFFERED_BYTES_MAX)
        bufferevent_disable(stream, EV_READ);
    ow_exchange_notify(exchange);
}

static void on_written(struct bufferevent *stream, void *context)
{
    (void)stream;
    struct ow_connection *connection = context;
    const struct ow_exchange *exchange = connection->exchange;
    if (exchange->delivery == OW_ANSWER_BEGUN)
        ow_exchange_notify(exchange);
    else if (exchange->reception == OW_RECEIVED)
        ow_connection_drop(connection);
    else
        shutdown(connection->socket, SHUT_WR);
}

/* After the client's last bytes, the next sweep finds it gone. They have been read by then. */
static void on_event(struct bufferevent *stream, short events, void *connection)
{
    (void)stream;
    if (events & BEV_EVENT_ERROR)
        ow_connection_drop(connection);
}

static void take_socket(struct ow_connection *connection)
{
    connection->direct =
        ow_must(bufferevent_socket_new(connection->server->loop, connection->socket, 0));
    bufferevent_setcb(connection->direct, on_read, on_written, on_event, connection);
    bufferevent_set_max_single_write(connection->direct, OW_BUFFERED_BYTES_MAX);
}

static bool is_chunked(const struct ow_exchange *exchange)
{
    return exchange->length == OW_UNKNOWN_LENGTH && exchange->reads_chunks &&
           !exchange->is_in_chunks && exchange->status != OW_HTTP_SWITCHING &&
           exchange->status != OW_HTTP_NO_CONTENT && exchange->status != OW_HTTP_NOT_MODIFIED &&
           !exchange->is_head_request;
}

static void write_head(const struct ow_connection *connection)
{
    const struct ow_exchange *exchange = connection->exchange;
    struct ow_text head = {0};
    ow_text_printf(&head, "HTTP/1.1 %d %s\r\nConnection: close\r\n", exchange->status,
                   MHD_get_reason_phrase_for((unsigned)exchange->status));
    ow_text_add_header_lines(&head, ow_text_string(&exchange->headers));
    if (exchange->length != OW_UNKNOWN_LENGTH)
        ow_text_printf(&head, "Content-Length: %" PRIu64 "\r\n", exchange->length);
    ow_text_add(&head, is_chunked(exchange) ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
    bufferevent_write(connection->direct, head.bytes, head.length);
    ow_text_free(&head);
}

void ow_direct_flush(struct ow_connection *connection)
{
    const struct ow_exchange *exchange = connection->exchange;
    if (!connection->direct) {
        take_socket(connection);
        write_head(connection);
    }
    struct evbuffer *wire = bufferevent_get_output(connection->direct);
    if (exchange->is_head_request)
        evbuffer_drain(exchange->output, SIZE_MAX);
    size_t length = evbuffer_get_length(exchange->output);
    connection->moved_bytes += length;
    if (is_chunked(exchange) && length > 0) {
        evbuffer_add_printf(wire, "%zx\r\n", length);
        evbuffer_add_printf(exchange->output, "\r\n");
    }
    evbuffer_add_buffer(wire, exchange->output);
    if (is_chunked(exchange) && exchange->delivery == OW_ANSWER_WHOLE)
        evbuffer_add_printf(wire, "0\r\n\r\n");
    if (exchange->delivery == OW_ANSWER_BEGUN)
        return;
    if (exchange->reception != OW_RECEIVED)
        ow_connection_resume(connection);
    if (evbuffer_get_length(wire) == 0)
        on_written(connection->direct, connection);
}

void ow_direct_upgrade(void *context, struct MHD_Connection *library, void *state,
                       const char *bytes, size_t length, MHD_socket descriptor,
                       struct MHD_UpgradeResponseHandle *upgrade)
{
    (void)library, (void)state;
    struct ow_connection *connection = context;
    connection->upgrade = upgrade;
    if (connection->is_dropped) {
        MHD_upgrade_action(upgrade, MHD_UPGRADE_ACTION_CLOSE);
        ow_server_run_soon(connection->server);
        return;
    }
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    take_socket(connection);
    bufferevent_enable(connection->direct, EV_READ);
    evbuffer_add(connection->exchange->input, bytes, length);
    ow_exchange_notify(connection->exchange);
    ow_direct_flush(connection);
}
