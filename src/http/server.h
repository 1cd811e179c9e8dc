/* A listening HTTP port that no client can wedge: sizes, times and connections are all bounded.
 * libmicrohttpd speaks the protocol, on the caller's event loop. */
#pragma once

#include <event2/event.h>

#include "http/authority.h"
#include "http/exchange.h"

struct ow_http_server;

struct ow_http_options {
    size_t header_bytes_max;
    size_t body_bytes_max;
    size_t connections_max;
    /* When it is full, newcomers wait and the old are closed. Otherwise newcomers get 503. */
    bool makes_room;
    ow_exchange_handler *handle;
    /* May be NULL. Whether this body has no limit, and is handed over while it is still arriving
     * unless it is short and quick. */
    bool (*streams)(void *context, const struct ow_message *head);
    /* May be NULL. Takes each problem that the server itself finds, and answers the exchange with
     * it. `head` is NULL if that has not arrived. */
    void (*refuse)(void *context, struct ow_exchange *exchange, const struct ow_message *head,
                   json_t *problem);
    void *context;
};

/* Port 0 takes any free one. The process must ignore SIGPIPE. */
enum ow_code ow_http_server_start(struct event_base *loop, const struct ow_authority *address,
                                  const struct ow_http_options *options,
                                  struct ow_http_server **out, struct ow_error *err);

/* As http://HOST:PORT, borrowed. */
const char *ow_http_server_url(const struct ow_http_server *server);

/* Closes the port and takes no further request. `stopped` is called, perhaps at once, when each
 * exchange has had its answer written or has lost its client. */
void ow_http_server_stop(struct ow_http_server *server, void (*stopped)(void *context),
                         void *context);

void ow_http_server_free(struct ow_http_server *server); /* Accepts NULL. */
