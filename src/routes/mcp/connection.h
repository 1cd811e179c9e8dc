/* A connection that a door keeps to an MCP server, for `mcp` calls that name no server. */
#pragma once

#include "core/intent.h"
#include "routes/mcp/protocol/message.h"

/* Either the response, or else why none will come. */
typedef void ow_mcp_answered(void *context, const struct ow_rpc_message *response,
                             const char *trouble);

struct ow_mcp_connection {
    /* Calls a tool. `done` is not called before it returns, or after `forget`. */
    void *(*ask)(void *connection, const json_t *params, ow_mcp_answered *done, void *context);
    void (*forget)(void *asking);
    void *context;
};
