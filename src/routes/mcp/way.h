/* The `mcp` transport calls one tool, in one of three ways. Whatever goes before the call, such as
 * the greeting, has no effect: until the call itself leaves, nothing has been sent. */
#pragma once

#include "routes/mcp/protocol/mcp.h"
#include "routes/transport.h"

enum { OW_MCP_SESSION_ENDED = 404 }; /* An HTTP status. */

/* The start of each way's state. */
struct ow_mcp_way {
    void (*stop)(struct ow_mcp_way *way);
    struct ow_trip *trip;
    json_t *params; /* Of the call. */
    bool reads_text;
};

/* Each makes its state, with a copy of `common` at its start. */
typedef struct ow_mcp_way *ow_mcp_way_start(const struct ow_mcp_way *common,
                                            const struct ow_request *request);
ow_mcp_way_start ow_mcp_over_stdio;
ow_mcp_way_start ow_mcp_over_http;

/* A conversation's requests. A server that refuses the first is asked the second. */
enum ow_mcp_stage { OW_MCP_GREETING = 1, OW_MCP_DISCOVERING, OW_MCP_CALLING };

/* The request of a stage, whose number is its id. */
struct ow_text ow_mcp_stage_request(const struct ow_mcp_way *way, enum ow_mcp_stage stage,
                                    bool is_modern);
const char *ow_mcp_stage_method(enum ow_mcp_stage stage);
bool ow_mcp_stage_is_answered(enum ow_mcp_stage stage, const struct ow_rpc_message *message);

/* Makes the trip's answer of the call's response. It does not finish the trip. */
void ow_mcp_take_response(const struct ow_mcp_way *way, const struct ow_rpc_message *response);

/* Gives up, since the server has refused the greetings of both eras. */
void ow_mcp_take_refusal(const struct ow_mcp_way *way, const struct ow_rpc_message *response);
