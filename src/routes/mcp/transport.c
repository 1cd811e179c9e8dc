#include <string.h>

#include "base/json.h"
#include "base/json_write.h"
#include "routes/mcp/connection.h"
#include "routes/mcp/way.h"

enum { HTTP_STATUS_LOWEST = 100 };

const char *ow_mcp_stage_method(enum ow_mcp_stage stage)
{
    return stage == OW_MCP_GREETING      ? "initialize"
           : stage == OW_MCP_DISCOVERING ? "server/discover"
                                         : "tools/call";
}

struct ow_text ow_mcp_stage_request(const struct ow_mcp_way *way, enum ow_mcp_stage stage,
                                    bool is_modern)
{
    json_t *params = stage == OW_MCP_GREETING      ? ow_mcp_greeting()
                     : stage == OW_MCP_DISCOVERING ? json_object()
                                                   : json_copy(way->params);
    if (is_modern)
        json_object_set_new(params, "_meta", ow_mcp_envelope());
    return ow_rpc_request((char[]){(char)('0' + stage), '\0'}, ow_mcp_stage_method(stage), params);
}

bool ow_mcp_stage_is_answered(enum ow_mcp_stage stage, const struct ow_rpc_message *message)
{
    return message->kind == OW_RPC_RESPONSE &&
           ow_same(message->key, (char[]){(char)('0' + stage), '\0'});
}

static void add_text_as_json(struct ow_text *body, const struct ow_text *text)
{
    json_t *lines = json_array();
    const char *start = ow_text_string(text);
    for (const char *at = start, *end = start + text->length; at < end;) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((line_end ? line_end : end) - at);
        json_array_append_new(lines,
                              json_stringn(at, length - (length > 0 && at[length - 1] == '\r')));
        at += length + 1;
    }
    json_t *document = json_pack("{ss% so}", "text", start, text->length, "lines", lines);
    ow_text_add_json(body, document);
    json_decref(document);
}

/* Text that could not be read must not pass for text without a match. */
static bool has_unreadable_text(const struct ow_rpc_message *response)
{
    json_t *content = ow_span_parse(ow_span_member(response->result, "content"));
    bool is_unreadable = !json_is_array(content);
    json_decref(content);
    return is_unreadable;
}

void ow_mcp_take_response(const struct ow_mcp_way *way, const struct ow_rpc_message *response)
{
    struct ow_answer *answer = &way->trip->answer;
    if (response->flaw) {
        ow_text_printf(&answer->trouble, "the answer cannot be read: %s", response->flaw);
        return;
    }
    struct ow_span structured = ow_span_member(response->result, "structuredContent");
    struct ow_text text = {0};
    ow_text_add_tool_text(&text, response);
    answer->ending = OW_WHOLE;
    answer->status = (int)ow_mcp_tool_answer(response);
    if (answer->status == OW_TOOL_SUCCEEDED && way->reads_text) {
        if (!has_unreadable_text(response))
            add_text_as_json(&answer->body, &text);
    } else if (structured.bytes) {
        ow_text_add_bytes(&answer->body, structured.bytes, structured.length);
    } else {
        ow_text_add_bytes(&answer->body, ow_text_string(&text), text.length);
    }
    if (answer->status == OW_TOOL_FAILED || answer->status == OW_TOOL_REFUSED)
        ow_text_printf(&answer->remark, "the tool answered with an error: %s",
                       ow_text_string(&text));
    else if (answer->status != OW_TOOL_SUCCEEDED)
        ow_text_add(&answer->remark, "the tool's answer is no final result");
    ow_text_free(&text);
}

void ow_mcp_take_refusal(const struct ow_mcp_way *way, const struct ow_rpc_message *response)
{
    struct ow_text text = {0};
    ow_text_add_tool_text(&text, response);
    ow_trip_give_up(way->trip, "the server did not accept a connection: %s",
                    response->flaw ? response->flaw : ow_text_string(&text));
    ow_text_free(&text);
}

/* The way over a connection that someone else keeps. */
struct borrowed {
    struct ow_mcp_way way;
    const struct ow_mcp_connection *connection;
    void *asking; /* NULL once answered. */
};

static void on_lent_answer(void *context, const struct ow_rpc_message *response,
                           const char *trouble)
{
    struct borrowed *borrowed = context;
    borrowed->asking = NULL;
    if (response)
        ow_mcp_take_response(&borrowed->way, response);
    ow_trip_give_up(borrowed->way.trip, "%s", response ? "" : trouble);
}

static void stop_borrowing(struct ow_mcp_way *way)
{
    const struct borrowed *borrowed = (struct borrowed *)way;
    if (borrowed->asking)
        borrowed->connection->forget(borrowed->asking);
    free(way);
}

static struct ow_mcp_way *borrow(const struct ow_mcp_way *common, const struct ow_request *request)
{
    (void)request;
    const struct ow_mcp_connection *connection = *common->trip->shared;
    struct borrowed *borrowed = ow_alloc(1, sizeof *borrowed);
    *borrowed = (struct borrowed){.way = *common, .connection = connection};
    borrowed->way.stop = stop_borrowing;
    common->trip->answer.ending = OW_NO_ANSWER;
    borrowed->asking =
        connection->ask(connection->context, common->params, on_lent_answer, borrowed);
    return &borrowed->way;
}

static void *start(struct ow_trip *trip, const struct ow_request *request)
{
    const json_t *fields = request->fields;
    const json_t *arguments = json_object_get(fields, "arguments");
    const struct ow_mcp_way common = {
        .trip = trip,
        .params = json_pack("{sO so}", "name", json_object_get(fields, "tool"), "arguments",
                            arguments ? json_deep_copy(arguments) : json_object()),
        .reads_text = ow_same(ow_json_text(fields, "answer"), "text"),
    };
    ow_mcp_way_start *way = json_object_get(fields, "argv")  ? ow_mcp_over_stdio
                            : json_object_get(fields, "url") ? ow_mcp_over_http
                                                             : borrow;
    return way(&common, request);
}

static void stop(void *state)
{
    struct ow_mcp_way *way = state;
    json_decref(way->params);
    way->stop(way);
}

/* A question is never answered here, so asking again would not help. */
static enum ow_verdict verdict(int status)
{
    if (status >= HTTP_STATUS_LOWEST && status != OW_MCP_SESSION_ENDED)
        return ow_http_transport.verdict(status);
    return status == OW_TOOL_SUCCEEDED ? OW_VERDICT_APPLIED
           : status == OW_TOOL_REFUSED ? OW_VERDICT_REJECTED
                                       : OW_VERDICT_UNKNOWN;
}

const struct ow_transport_table ow_mcp_transport = {
    .start = start,
    .stop = stop,
    .verdict = verdict,
};
