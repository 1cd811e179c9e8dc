#include "routes/mcp/protocol/message.h"

#include <string.h>

#include "base/json_number.h"
#include "base/json_scan.h"
#include "base/json_write.h"

enum { OUTLINE_BYTES_MAX = 4096, KEY_BYTES_MAX = 1024 };

char *ow_rpc_key(struct ow_span id)
{
    json_t *value = id.length <= KEY_BYTES_MAX ? ow_span_parse(id) : NULL;
    char *key = json_is_string(value) || ow_json_is_number(value) ? ow_json_write(value) : NULL;
    json_decref(value);
    return key;
}

/* Keeps a message's own members, with 0 for each list and object in it. */
static void add_outline(struct ow_text *text, struct ow_rpc_outline *outline, struct ow_span bytes)
{
    for (size_t i = 0; i < bytes.length && text->length < OUTLINE_BYTES_MAX; i++) {
        char byte = bytes.bytes[i];
        bool is_kept = outline->depth <= 1;
        if (outline->in_string) {
            outline->in_string = outline->is_escaped || byte != '"';
            outline->is_escaped = !outline->is_escaped && byte == '\\';
        } else if (byte == '{' || byte == '[') {
            if (outline->depth++ > 0)
                byte = '0';
            outline->is_too_deep |= outline->depth > OW_SCAN_DEPTH_MAX;
        } else if ((byte == '}' || byte == ']') && outline->depth > 0) {
            outline->depth--;
        } else {
            outline->in_string = byte == '"';
        }
        if (is_kept)
            ow_text_add_bytes(text, &byte, 1);
    }
}

static struct ow_span trim(struct ow_span span)
{
    static const char mark[] = "\uFEFF";
    if (span.length >= strlen(mark) && memcmp(span.bytes, mark, strlen(mark)) == 0)
        span = (struct ow_span){span.bytes + strlen(mark), span.length - strlen(mark)};
    for (; span.length > 0 && *span.bytes && strchr(" \t\r\n", *span.bytes); span.length--)
        span.bytes++;
    while (span.length > 0 && span.bytes[span.length - 1] &&
           strchr(" \t\r\n", span.bytes[span.length - 1]))
        span.length--;
    return span;
}

static struct ow_rpc_message read_envelope(struct ow_span object)
{
    struct ow_span id = ow_span_member(object, "id");
    struct ow_span method = ow_span_member(object, "method");
    struct ow_rpc_message message = {
        .kind = OW_RPC_RUBBISH, .key = ow_rpc_key(id), .method = ow_span_string(method)};
    if (method.bytes) {
        message.kind = id.bytes ? OW_RPC_REQUEST : OW_RPC_NOTIFICATION;
        message.params = ow_span_member(object, "params");
        return message;
    }
    message.result = ow_span_member(object, "result");
    message.error = message.result.bytes ? (struct ow_span){0} : ow_span_member(object, "error");
    if (ow_span_is(message.result, "null"))
        message.error = ow_span_member(object, "error");
    if (id.bytes && (message.result.bytes || message.error.bytes))
        message.kind = OW_RPC_RESPONSE;
    return message;
}

/* Takes `flaw`. An outline that breaks off is cut back to its last whole member. */
static struct ow_rpc_message guess(struct ow_text *outline, const struct ow_rpc_outline *scan,
                                   enum ow_rpc_code code, char *flaw)
{
    if (scan->depth > 0)
        ow_text_add(outline, scan->depth == 1 && scan->in_string ? "\"}" : "}");
    struct ow_span whole = trim(ow_span_of_text(outline));
    while (!ow_span_is_json(whole) && whole.length > 0) {
        char *comma = memrchr(whole.bytes, ',', whole.length);
        whole.length = comma ? (size_t)(comma - whole.bytes) + 1 : 0;
        if (comma)
            *comma = '}';
    }
    struct ow_rpc_message found = read_envelope(whole);
    return (struct ow_rpc_message){.kind = found.kind,
                                   .flaw = flaw,
                                   .flaw_code = code,
                                   .key = found.key,
                                   .method = found.method};
}

static const char *flaw_of(const struct ow_rpc_message *message)
{
    if (ow_span_is_list(message->whole))
        return "the message is a batch; send each message by itself";
    if (message->kind == OW_RPC_RUBBISH)
        return "the message is JSON, but no JSON-RPC request, notification or response";
    if (message->kind != OW_RPC_RESPONSE && !message->method)
        return "the message's method is not text";
    if (message->kind == OW_RPC_REQUEST && !message->key)
        return "the request's id is neither a short string nor a number";
    return NULL;
}

struct ow_rpc_message ow_rpc_read(struct ow_span bytes)
{
    struct ow_rpc_message message;
    bytes = trim(bytes);
    if (ow_span_is_json(bytes)) {
        message = read_envelope(bytes);
        message.whole = bytes;
        message.flaw = ow_copy(flaw_of(&message));
        message.flaw_code = OW_RPC_INVALID_REQUEST;
        if (message.flaw)
            message.params = message.result = message.error = (struct ow_span){0};
        return message;
    }
    struct ow_text outline = {0};
    struct ow_rpc_outline scan = {0};
    add_outline(&outline, &scan, bytes);
    char *flaw = scan.is_too_deep ? ow_format("the message is nested deeper than the limit of %d",
                                              OW_SCAN_DEPTH_MAX)
                                  : ow_copy("the message is not JSON");
    message = guess(&outline, &scan, OW_RPC_PARSE_ERROR, flaw);
    message.whole = bytes;
    ow_text_free(&outline);
    return message;
}

void ow_rpc_message_free(struct ow_rpc_message *message)
{
    free(message->flaw);
    free(message->key);
    free(message->method);
}

static void add_to_line(struct ow_rpc_framer *framer, struct ow_span piece)
{
    if (!framer->is_too_long && piece.length > framer->bytes_max - framer->line.length) {
        struct ow_text start = framer->line;
        framer->line = (struct ow_text){0};
        framer->outline = (struct ow_rpc_outline){0};
        framer->is_too_long = true;
        add_outline(&framer->line, &framer->outline, ow_span_of_text(&start));
        ow_text_free(&start);
    }
    if (framer->is_too_long)
        add_outline(&framer->line, &framer->outline, piece);
    else
        ow_text_add_bytes(&framer->line, piece.bytes, piece.length);
}

static void end_line(struct ow_rpc_framer *framer)
{
    if (framer->is_too_long || trim(ow_span_of_text(&framer->line)).length > 0) {
        struct ow_rpc_message message =
            framer->is_too_long
                ? guess(&framer->line, &framer->outline, OW_RPC_INVALID_REQUEST,
                        ow_format("the message is larger than the limit of %zu bytes",
                                  framer->bytes_max))
                : ow_rpc_read(ow_span_of_text(&framer->line));
        framer->take(framer->context, &message);
        ow_rpc_message_free(&message);
    }
    framer->is_too_long = false;
    ow_text_free(&framer->line);
}

void ow_rpc_framer_feed(struct ow_rpc_framer *framer, const char *bytes, size_t length)
{
    while (length > 0) {
        const char *line_end = memchr(bytes, '\n', length);
        size_t piece = line_end ? (size_t)(line_end - bytes) : length;
        add_to_line(framer, (struct ow_span){bytes, piece});
        if (!line_end)
            return;
        end_line(framer);
        bytes += piece + 1;
        length -= piece + 1;
    }
}

static struct ow_text write_message(const char *key, json_t *members)
{
    struct ow_text text = {0};
    char *rest = ow_json_write(members);
    ow_text_add(&text, "{\"jsonrpc\":\"2.0\",");
    if (key)
        ow_text_printf(&text, "\"id\":%s,", key);
    ow_text_add(&text, rest + 1);
    free(rest);
    json_decref(members);
    return text;
}

struct ow_text ow_rpc_request(const char *key, const char *method, json_t *params)
{
    return write_message(key, json_pack("{ss so*}", "method", method, "params", params));
}

struct ow_text ow_rpc_result(const char *key, json_t *result)
{
    return write_message(key, json_pack("{so}", "result", result));
}

struct ow_text ow_rpc_error(const char *key, int code, const char *sentence, json_t *data)
{
    return write_message(key ? key : "null", json_pack("{s{si ss so*}}", "error", "code", code,
                                                       "message", sentence, "data", data));
}

static struct ow_text end_with(struct ow_text start, const char *member, struct ow_span value)
{
    ow_text_printf(&start, ",\"%s\":", member);
    ow_text_add_bytes(&start, value.bytes, value.length);
    ow_text_add(&start, "}");
    return start;
}

struct ow_text ow_rpc_request_with(const char *key, const char *method, struct ow_span params)
{
    struct ow_text start = ow_rpc_request(key, method, NULL);
    start.length -= strlen("}");
    return end_with(start, "params", params);
}

struct ow_text ow_rpc_response_with(const char *key, const char *member, struct ow_span value)
{
    struct ow_text start = {0};
    ow_text_printf(&start, "{\"jsonrpc\":\"2.0\",\"id\":%s", key);
    return end_with(start, member, value);
}

struct ow_text ow_rpc_refusal(const struct ow_rpc_message *message)
{
    char *sentence = ow_format("onceward did nothing with this, since %s", message->flaw);
    struct ow_text error = ow_rpc_error(message->key, message->flaw_code, sentence, NULL);
    free(sentence);
    return error;
}
