/* What the demo's blog and the drill's proxy share. */
#pragma once

#include "http/server.h"

/* A server on a free port of loopback. */
enum ow_code ow_loopback_start(struct event_base *loop, ow_exchange_handler *handle, void *context,
                               struct ow_http_server **out, struct ow_error *err);

void ow_loopback_reply(struct ow_exchange *exchange, int status, const char *type,
                       const char *body);
