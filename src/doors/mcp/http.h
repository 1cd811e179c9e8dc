/* `/mcp`: the Streamable HTTP transport. */
#pragma once

#include "doors/mcp/server.h"
#include "http/exchange.h"

/* Answers one POST, from a caller who has been let in. */
void ow_mcp_take_post(struct ow_mcp_server *server, const struct ow_actor *actor,
                      struct ow_exchange *exchange, const struct ow_message *http);
