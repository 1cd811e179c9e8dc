/* Onceward's own MCP server, in both eras of the protocol and over any transport. */
#pragma once

#include "engine/engine.h"
#include "routes/mcp/protocol/mcp.h"

/* Under the minute after which clients commonly give up. */
#define OW_ANSWER_WITHIN_MS INT64_C(50000)

enum ow_mcp_code { OW_MCP_HEADER_MISMATCH = -32020, OW_MCP_UNSUPPORTED_VERSION = -32022 };

struct ow_mcp_server;

struct ow_mcp_options {
    struct event_base *loop;
    struct ow_engine *engine;
    const struct ow_config *config;
    int64_t answer_within_ms;
    bool is_local; /* Its client started it, and so may be told this machine's paths. */
};

struct ow_mcp_server *ow_mcp_server_new(const struct ow_mcp_options *options);

/* Not while a request lacks its response. Accepts NULL. */
void ow_mcp_server_free(struct ow_mcp_server *server);

struct ow_mcp_response {
    struct ow_text message; /* For `respond` to free. Empty if the request was cancelled. */
    int status;             /* For HTTP. */
    /* Unless it is NULL, to be called once the message has left, or never will. */
    void (*sent)(void *context, bool has_left);
    void *context;
};

/* The way back to the client of one request. Its last use is one call of `respond`. */
struct ow_mcp_channel {
    void (*notify)(void *context, struct ow_text message); /* Frees it. */
    void (*respond)(void *context, struct ow_mcp_response response);
    bool (*has_client)(void *context);
    void *context;
};

struct ow_mcp_sender {
    struct ow_actor actor; /* Its name must outlive the server. */
    const char *session;   /* Among which requests its ids are unique; may be NULL. */
};

/* `message` is a request, or has a flaw. */
void ow_mcp_answer(struct ow_mcp_server *server, const struct ow_mcp_sender *sender,
                   const struct ow_rpc_message *message, const struct ow_mcp_channel *channel);

/* Takes any other message. */
void ow_mcp_hear(struct ow_mcp_server *server, const struct ow_mcp_sender *sender,
                 const struct ow_rpc_message *message);

/* Records which of the waiting calls have lost their client. */
void ow_mcp_notice_departures(struct ow_mcp_server *server);

bool ow_mcp_is_legacy_version(const char *version);
