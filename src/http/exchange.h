/* One request that awaits its answer. An exchange outlives a client that hangs up, so whoever holds
 * one just answers it, once, whenever the answer is ready. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "http/message.h"

enum ow_http_status {
    OW_HTTP_SWITCHING = 101,
    OW_HTTP_OK = 200,
    OW_HTTP_CREATED = 201,
    OW_HTTP_ACCEPTED = 202,
    OW_HTTP_NO_CONTENT = 204,
    OW_HTTP_MOVED = 301,
    OW_HTTP_NOT_MODIFIED = 304,
    OW_HTTP_BAD_REQUEST = 400,
    OW_HTTP_UNAUTHORIZED = 401,
    OW_HTTP_FORBIDDEN = 403,
    OW_HTTP_NOT_FOUND = 404,
    OW_HTTP_WRONG_METHOD = 405,
    OW_HTTP_CONFLICT = 409,
    OW_HTTP_UNPROCESSABLE = 422,
    OW_HTTP_FAILED_DEPENDENCY = 424,
    OW_HTTP_UNAVAILABLE = 503,
};

struct ow_exchange;

/* `request` is borrowed until the handler returns. Its target is a path and a query, or `*`. */
typedef void ow_exchange_handler(void *context, struct ow_exchange *exchange,
                                 const struct ow_message *request);

/* False once the client has closed its side of the connection. */
bool ow_exchange_has_client(const struct ow_exchange *exchange);

/* These two are for a handler to ask before it returns. */
int ow_exchange_socket(const struct ow_exchange *exchange);
const char *ow_exchange_client_address(const struct ow_exchange *exchange);

/* Adds a header to the coming answer. Its framing is the server's to add. */
void ow_exchange_add_header(struct ow_exchange *exchange, const char *name, const char *value);

/* Each of these answers and frees the exchange. The other arguments are borrowed, and `type` may be
 * NULL. */
void ow_exchange_answer(struct ow_exchange *exchange, int status, const char *type,
                        const char *bytes, size_t length);
void ow_exchange_answer_json(struct ow_exchange *exchange, int status, const json_t *document);
void ow_exchange_answer_file(struct ow_exchange *exchange, int descriptor, size_t length);
void ow_exchange_refuse(struct ow_exchange *exchange, const struct ow_error *err);

/* The same for a document from http/problem.h, which it releases. */
void ow_exchange_answer_problem(struct ow_exchange *exchange, json_t *problem);

/* Bodies in pieces. */

enum ow_flow {
    OW_FLOW_OPEN,
    OW_FLOW_STALLED, /* Until the client sends more, or catches up. */
    OW_FLOW_ENDED,   /* All of the request has been read. */
    OW_FLOW_CLOSED,
};

/* `changed` is called, on the loop, whenever one of the flows may have. */
void ow_exchange_watch(struct ow_exchange *exchange, void (*changed)(void *context), void *context);
enum ow_flow ow_exchange_inflow(const struct ow_exchange *exchange);
enum ow_flow ow_exchange_outflow(const struct ow_exchange *exchange);

/* Of a body that was still arriving, and so is not in the handler's `request`. */
size_t ow_exchange_read(struct ow_exchange *exchange, char *bytes, size_t length_max);

#define OW_UNKNOWN_LENGTH UINT64_MAX

/* After OW_HTTP_SWITCHING, what is read and written is the other protocol's. */
void ow_exchange_begin(struct ow_exchange *exchange, int status, uint64_t length);
/* Likewise, for a body that is in chunks already. The connection serves no further request. */
void ow_exchange_begin_in_chunks(struct ow_exchange *exchange, int status);
void ow_exchange_write(struct ow_exchange *exchange, const char *bytes, size_t length);

/* Frees the exchange. An answer that is not whole, or not begun, is cut, so that its client can
 * tell. */
void ow_exchange_end(struct ow_exchange *exchange, bool is_whole);
