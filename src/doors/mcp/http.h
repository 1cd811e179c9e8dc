/* `/mcp`: the Streamable HTTP transport. */
#pragma once

#include "doors/mcp/server.h"
#include "http/exchange.h"

/* An answer that becomes a stream of events if anything goes before its response. */
struct ow_mcp_reply {
    struct ow_exchange *exchange;
    bool may_stream;
    bool is_streaming;
};

bool ow_mcp_accepts_stream(const struct ow_message *http);

/* A NULL `message` only starts the stream. */
void ow_mcp_reply_add(struct ow_mcp_reply *reply, const char *message);

/* Frees the exchange, and `response`. If that is empty, the status is 202. */
void ow_mcp_reply_end(struct ow_mcp_reply *reply, int status, struct ow_text response);

/* The error that answers a request whose headers do not fit it; else empty. */
struct ow_text ow_mcp_check_headers(const struct ow_message *http,
                                    const struct ow_rpc_message *request);

/* Answers one POST, from a caller who has been let in. */
void ow_mcp_take_post(struct ow_mcp_server *server, const struct ow_actor *actor,
                      struct ow_exchange *exchange, const struct ow_message *http);
