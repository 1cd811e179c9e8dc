/* An answer on its way to the library. */
#include <event2/bufferevent.h>

#include "http/internal.h"

/* Version 0.9.75 frees a connection that a body's end closes only once all older ones are gone. But
 * it looks at each run at those that have a time-out of their own. */
static ssize_t close_with(const struct ow_connection *connection, ssize_t ending)
{
    MHD_set_connection_option(connection->library, MHD_CONNECTION_OPTION_TIMEOUT, 1U);
    return ending;
}

static ssize_t give_piece(void *context, uint64_t position, char *bytes, size_t length_max)
{
    (void)position;
    struct ow_connection *connection = context;
    struct ow_exchange *exchange = connection->exchange;
    ow_server_note_move(connection->server);
    if (!exchange)
        return close_with(connection, MHD_CONTENT_READER_END_WITH_ERROR);
    int length = evbuffer_remove(exchange->output, bytes, length_max);
    if (length > 0) {
        connection->moved_bytes += (size_t)length;
        ow_exchange_notify(exchange);
        return length;
    }
    if (exchange->delivery == OW_ANSWER_BEGUN) {
        ow_connection_suspend(connection);
        return 0;
    }
    if (exchange->delivery == OW_ANSWER_CUT)
        return close_with(connection, MHD_CONTENT_READER_END_WITH_ERROR);
    return exchange->reads_chunks ? MHD_CONTENT_READER_END_OF_STREAM
                                  : close_with(connection, MHD_CONTENT_READER_END_OF_STREAM);
}

static struct MHD_Response *new_response(struct ow_connection *connection)
{
    struct ow_exchange *exchange = connection->exchange;
    size_t buffered = evbuffer_get_length(exchange->output);
    bool is_unknown = exchange->length == OW_UNKNOWN_LENGTH;
    if (exchange->status == OW_HTTP_SWITCHING)
        return ow_must(MHD_create_response_for_upgrade(ow_direct_upgrade, connection));
    if (exchange->status == OW_HTTP_NO_CONTENT ||
        (is_unknown && exchange->status == OW_HTTP_NOT_MODIFIED))
        return ow_must(MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
    /* In one piece, it leaves together with its head. */
    if (exchange->delivery == OW_ANSWER_WHOLE && buffered <= OW_SHORT_BODY_BYTES &&
        (is_unknown ? !exchange->is_head_request : exchange->length == buffered))
        return ow_must(MHD_create_response_from_buffer(
            buffered, evbuffer_pullup(exchange->output, -1), MHD_RESPMEM_MUST_COPY));
    struct MHD_Response *response = ow_must(MHD_create_response_from_callback(
        exchange->length, OW_SHORT_BODY_BYTES, give_piece, connection, NULL));
    /* Or version 0.9.75 would end the missing body with a last chunk. */
    if (is_unknown && exchange->is_head_request)
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    return response;
}

enum MHD_Result ow_deliver(struct ow_connection *connection)
{
    struct ow_exchange *exchange = connection->exchange;
    if (!exchange)
        return MHD_NO;
    if (exchange->delivery == OW_UNANSWERED && ow_server_lets_linger(connection->server, exchange))
        return MHD_YES;
    ow_server_note_move(connection->server);
    if (connection->direct && exchange->delivery > OW_ANSWER_BEGUN &&
        ow_exchange_unsent_bytes(exchange) == 0)
        return MHD_NO;
    if (connection->direct || exchange->delivery == OW_UNANSWERED) {
        ow_connection_suspend(connection);
        return MHD_YES;
    }
    struct MHD_Response *response = new_response(connection);
    for (const char *header = ow_text_string(&exchange->headers); *header;
         header = ow_header_next(header)) {
        const char *value = ow_header_value(header);
        MHD_add_response_header(response, header, *value ? value : " "); /* It takes no "". */
    }
    if (!connection->server->listener)
        MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result result =
        MHD_queue_response(connection->library, (unsigned)exchange->status, response);
    MHD_destroy_response(response);
    return result;
}
