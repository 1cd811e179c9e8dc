/* What servers and clients of the Model Context Protocol have in common. It has two eras: a legacy
 * connection opens with `initialize`, and a modern request carries its version in `_meta`. */
#pragma once

#include "base/limits.h"
#include "base/trace.h"
#include "core/terms.h"
#include "routes/mcp/protocol/message.h"

#define OW_MCP_MODERN "2026-07-28"
#define OW_MCP_LEGACY "2025-11-25"
#define OW_MCP_META(name) "io.modelcontextprotocol/" name
#define OW_MCP_OPERATION "onceward/operation" /* In the `_meta` of a result. */

size_t ow_mcp_bytes_max(const struct ow_limits *limits);

/* The version that a request names; absent in the legacy era. */
struct ow_span ow_mcp_version(const struct ow_rpc_message *request);

/* That of an accepted `initialize`, fit for a header. The caller frees it. */
char *ow_mcp_agreed_version(const struct ow_rpc_message *response);

/* Each is as a message's `key`, or NULL: a request's progress token, and the request that a message
 * cancels. The caller frees it. */
char *ow_mcp_progress_key(struct ow_span params);
char *ow_mcp_cancelled_key(const struct ow_rpc_message *message);

/* Whether a cancellation is a client's time-out, and not the user's Stop. */
bool ow_mcp_cancels_for_time(const struct ow_rpc_message *cancellation);

/* Whether a cancellation that comes now may have been sent before its client read the answer.
 * `answered_at` is 0 for an answer that has not left yet. */
bool ow_mcp_may_have_crossed(int64_t answered_at);

/* New objects: the `params` of our own `initialize`, and the `_meta` of our own modern request. */
json_t *ow_mcp_greeting(void);
json_t *ow_mcp_envelope(void);

/* A new result of a tool, with one block of text. */
json_t *ow_mcp_tool_result(const char *text, bool is_error);

/* What the response to a `tools/call` is. The first four are the statuses of an `mcp` route. */
enum ow_tool_answer {
    OW_TOOL_SUCCEEDED,
    OW_TOOL_FAILED,  /* `isError`, or a JSON-RPC error that does not blame the request. */
    OW_TOOL_REFUSED, /* A JSON-RPC error that comes only before the tool runs. */
    OW_TOOL_ASKS,    /* `input_required`: it is to be called again, with answers. */
    OW_TOOL_STARTED_TASK,
    OW_TOOL_UNREADABLE,
};

enum ow_tool_answer ow_mcp_tool_answer(const struct ow_rpc_message *response);

/* The id of the task that a result stands for; absent if it is no such result. */
struct ow_span ow_mcp_task_id(struct ow_span result);

/* Adds a response's blocks of text, one after another on lines, or its error's message. */
void ow_text_add_tool_text(struct ow_text *text, const struct ow_rpc_message *response);

/* That in the `_meta` of a request's parameters. */
struct ow_trace ow_mcp_trace(struct ow_span params);
