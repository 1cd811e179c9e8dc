#include "routes/mcp/protocol/mirror.h"

#include <string.h>

#include "base/base64.h"
#include "base/json.h"
#include "http/message.h"
#include "routes/mcp/protocol/mcp.h"

#define MARK "x-mcp-header"

static bool is_plain_text(const char *text)
{
    bool is_plain = *text && *text != ' ' && !ow_ends_with(text, " ") &&
                    !(ow_starts_with(text, "=?base64?") && ow_ends_with(text, "?="));
    for (const char *at = text; *at; at++)
        is_plain = is_plain && *at >= ' ' && *at <= '~';
    return is_plain;
}

char *ow_mcp_header_encoded(const char *text)
{
    struct ow_text encoded = {0};
    ow_text_add(&encoded, "=?base64?");
    ow_text_add_base64(&encoded, text, strlen(text));
    ow_text_add(&encoded, "?=");
    return ow_text_take(&encoded);
}

void ow_mcp_learn_mirrors(json_t *schemas, struct ow_span result)
{
    struct ow_span tools = ow_span_member(result, "tools");
    for (struct ow_span tool = {0}; ow_span_next(tools, &tool);) {
        char *name = ow_span_string(ow_span_member(tool, "name"));
        if (name && memmem(tool.bytes, tool.length, MARK, strlen(MARK)))
            json_object_set_new(schemas, name, ow_span_parse(ow_span_member(tool, "inputSchema")));
        else if (name)
            json_object_del(schemas, name);
        free(name);
    }
}

static void set(json_t *headers, const char *name, struct ow_span value)
{
    if (!value.bytes || strchr("n[{", *value.bytes))
        return;
    char *text = *value.bytes == '"' ? ow_span_string(value)
                                     : ow_format("%.*s", (int)value.length, value.bytes);
    char *encoded = text && !is_plain_text(text) ? ow_mcp_header_encoded(text) : NULL;
    ow_json_set_text(headers, name, encoded ? encoded : text);
    free(encoded);
    free(text);
}

/* Jansson's limit on the schema's depth bounds the recursion. */
static void set_arguments(json_t *headers, const json_t *schema, struct ow_span value)
{
    const char *mark = ow_json_text(schema, MARK);
    if (mark && ow_header_name_is_valid(mark, strlen(mark))) {
        char *header = ow_format("Mcp-Param-%s", mark);
        set(headers, header, value);
        free(header);
    }
    const char *name = NULL;
    const json_t *part = NULL;
    json_object_foreach (json_object_get(schema, "properties"), name, part)
        set_arguments(headers, part, ow_span_member(value, name));
}

void ow_mcp_mirror(json_t *headers, const json_t *schemas, const struct ow_rpc_message *request)
{
    static const char *const namers[] = {"taskId", "uri", "name"};
    set(headers, "MCP-Protocol-Version", ow_mcp_version(request));
    set(headers, "Mcp-Method", ow_span_member(request->whole, "method"));
    for (size_t i = 0; i < OW_COUNT(namers); i++)
        set(headers, "Mcp-Name", ow_span_member(request->params, namers[i]));
    char *tool = ow_span_string(ow_span_member(request->params, "name"));
    if (tool && ow_same(request->method, "tools/call"))
        set_arguments(headers, json_object_get(schemas, tool),
                      ow_span_member(request->params, "arguments"));
    free(tool);
}
