#include "routes/mcp/protocol/mcp.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"

enum { CROSSING_MS_MAX = 5000 };

size_t ow_mcp_bytes_max(const struct ow_limits *limits)
{
    size_t request_bytes = limits->content_bytes + limits->header_bytes;
    return request_bytes > limits->answer_bytes ? request_bytes : limits->answer_bytes;
}

struct ow_span ow_mcp_version(const struct ow_rpc_message *request)
{
    return ow_span_member(ow_span_member(request->params, "_meta"), OW_MCP_META("protocolVersion"));
}

char *ow_mcp_agreed_version(const struct ow_rpc_message *response)
{
    char *version = ow_span_string(ow_span_member(response->result, "protocolVersion"));
    if (version && version[strspn(version, "0123456789-")] == '\0')
        return version;
    free(version);
    return ow_copy(OW_MCP_LEGACY);
}

char *ow_mcp_progress_key(struct ow_span params)
{
    return ow_rpc_key(ow_span_member(ow_span_member(params, "_meta"), "progressToken"));
}

char *ow_mcp_cancelled_key(const struct ow_rpc_message *message)
{
    bool cancels =
        message->kind == OW_RPC_NOTIFICATION && ow_same(message->method, "notifications/cancelled");
    return cancels ? ow_rpc_key(ow_span_member(message->params, "requestId")) : NULL;
}

bool ow_mcp_cancels_for_time(const struct ow_rpc_message *cancellation)
{
    char *reason = ow_span_string(ow_span_member(cancellation->params, "reason"));
    bool is_time = reason && (strcasestr(reason, "timeout") || strcasestr(reason, "timed out"));
    free(reason);
    return is_time;
}

bool ow_mcp_may_have_crossed(int64_t answered_at)
{
    return answered_at == 0 || ow_now() - answered_at < CROSSING_MS_MAX;
}

json_t *ow_mcp_greeting(void)
{
    return json_pack("{ss s{} s{ssss}}", "protocolVersion", OW_MCP_LEGACY, "capabilities",
                     "clientInfo", "name", "onceward", "version", ONCEWARD_VERSION);
}

json_t *ow_mcp_envelope(void)
{
    return json_pack("{ss s{} s{ssss}}", OW_MCP_META("protocolVersion"), OW_MCP_MODERN,
                     OW_MCP_META("clientCapabilities"), OW_MCP_META("clientInfo"), "name",
                     "onceward", "version", ONCEWARD_VERSION);
}

json_t *ow_mcp_tool_result(const char *text, bool is_error)
{
    return json_pack("{s[{ssss}] sb}", "content", "type", "text", "text", text, "isError",
                     is_error);
}

struct ow_span ow_mcp_task_id(struct ow_span result)
{
    if (ow_span_is(ow_span_member(result, "resultType"), "\"task\""))
        return ow_span_member(result, "taskId");
    return ow_span_member(ow_span_member(result, "task"), "taskId");
}

enum ow_tool_answer ow_mcp_tool_answer(const struct ow_rpc_message *response)
{
    if (ow_span_is_object(response->error)) {
        json_t *code = ow_span_parse(ow_span_member(response->error, "code"));
        json_int_t number = json_integer_value(code);
        json_decref(code);
        /* The TypeScript SDKs also say "invalid params" of a tool's result, after its effect. */
        static const json_int_t refusals[] = {-32600, -32601, -32042, -32020, -32021};
        for (size_t i = 0; i < OW_COUNT(refusals); i++)
            if (number == refusals[i])
                return OW_TOOL_REFUSED;
        return OW_TOOL_FAILED;
    }
    struct ow_span result = response->result;
    if (!ow_span_is_object(result))
        return OW_TOOL_UNREADABLE;
    if (ow_span_is(ow_span_member(result, "isError"), "true"))
        return OW_TOOL_FAILED;
    if (ow_span_is(ow_span_member(result, "resultType"), "\"input_required\""))
        return OW_TOOL_ASKS;
    return ow_mcp_task_id(result).bytes ? OW_TOOL_STARTED_TASK : OW_TOOL_SUCCEEDED;
}

static void add_string(struct ow_text *text, struct ow_span span)
{
    json_t *string = ow_span_parse(span);
    if (json_is_string(string))
        ow_text_add_bytes(text, json_string_value(string), json_string_length(string));
    json_decref(string);
}

void ow_text_add_tool_text(struct ow_text *text, const struct ow_rpc_message *response)
{
    size_t start = text->length;
    struct ow_span content = ow_span_member(response->result, "content");
    add_string(text, ow_span_member(response->error, "message"));
    for (struct ow_span block = {0}; ow_span_next(content, &block);) {
        struct ow_span words = ow_span_member(block, "text");
        if (words.bytes && text->length > start)
            ow_text_add(text, "\n");
        add_string(text, words);
    }
}

struct ow_trace ow_mcp_trace(struct ow_span params)
{
    char *text = ow_span_string(ow_span_member(ow_span_member(params, "_meta"), "traceparent"));
    struct ow_trace trace = ow_trace_read(text);
    free(text);
    return trace;
}
