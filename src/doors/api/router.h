/* Takes each request through the guards to its handler. */
#pragma once

#include "doors/api/guard.h"
#include "http/exchange.h"

struct ow_api {
    struct ow_engine *engine;
    struct ow_mcp_server *mcp;
    struct ow_host *host;
    struct ow_guard guard;
    struct ow_limits limits;
};

/* An ow_exchange_handler, whose `context` is a struct ow_api. */
void ow_api_route(void *context, struct ow_exchange *exchange, const struct ow_message *http);
