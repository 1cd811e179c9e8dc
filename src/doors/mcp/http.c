/* Nothing is kept of a session. Its id only tells whose request a cancellation means, so a client
 * can go on after a restart, or with another server on the same ledger. */
#include "doors/mcp/http.h"

#include <string.h>

#include "base/digest.h"
#include "routes/mcp/protocol/events.h"
#include "routes/mcp/protocol/mirror.h"

enum { SESSION_DIGITS = 32 };

bool ow_mcp_accepts_stream(const struct ow_message *http)
{
    const char *accepted = ow_message_header(http, "Accept");
    return accepted && strcasestr(accepted, OW_EVENT_STREAM);
}

void ow_mcp_reply_add(struct ow_mcp_reply *reply, const char *message)
{
    if (reply->may_stream && !reply->is_streaming) {
        reply->is_streaming = true;
        ow_exchange_add_header(reply->exchange, "Content-Type", OW_EVENT_STREAM);
        ow_exchange_add_header(reply->exchange, "X-Accel-Buffering", "no");
        ow_exchange_begin(reply->exchange, OW_HTTP_OK, OW_UNKNOWN_LENGTH);
    }
    if (reply->is_streaming && message) {
        char *event = ow_format("event: message\ndata: %s\n\n", message);
        ow_exchange_write(reply->exchange, event, strlen(event));
        free(event);
    }
}

void ow_mcp_reply_end(struct ow_mcp_reply *reply, int status, struct ow_text response)
{
    if (reply->is_streaming) {
        ow_mcp_reply_add(reply, response.bytes);
        ow_exchange_end(reply->exchange, true);
    } else if (response.bytes) {
        ow_exchange_answer(reply->exchange, status, "application/json", response.bytes,
                           response.length);
    } else {
        ow_exchange_answer(reply->exchange, OW_HTTP_ACCEPTED, NULL, "", 0);
    }
    ow_text_free(&response);
}

static void notify(void *reply, struct ow_text message)
{
    ow_mcp_reply_add(reply, message.bytes);
    ow_text_free(&message);
}

static bool has_client(void *reply)
{
    return ow_exchange_has_client(((const struct ow_mcp_reply *)reply)->exchange);
}

static void respond(void *reply, struct ow_mcp_response response)
{
    ow_mcp_reply_end(reply, response.status, response.message);
    if (response.sent)
        response.sent(response.context, true);
    free(reply);
}

static bool header_says(const char *header, const char *value)
{
    if (!header || !value || ow_same(header, value))
        return header && value;
    char *encoded = ow_mcp_header_encoded(value);
    bool is_same = ow_same(header, encoded);
    free(encoded);
    return is_same;
}

/* The name of a header that is missing or at odds with a modern request, or NULL. */
static const char *wrong_header(const struct ow_message *http, const struct ow_rpc_message *request)
{
    char *version = ow_span_string(ow_mcp_version(request));
    char *tool = ow_same(request->method, "tools/call")
                     ? ow_span_string(ow_span_member(request->params, "name"))
                     : NULL;
    const char *const expected[][2] = {
        {"MCP-Protocol-Version", version}, {"Mcp-Method", request->method}, {"Mcp-Name", tool}};
    const char *wrong = NULL;
    for (size_t i = 0; !wrong && i < OW_COUNT(expected); i++)
        if (expected[i][1] && !header_says(ow_message_header(http, expected[i][0]), expected[i][1]))
            wrong = expected[i][0];
    free(tool);
    free(version);
    return wrong;
}

struct ow_text ow_mcp_check_headers(const struct ow_message *http,
                                    const struct ow_rpc_message *request)
{
    const char *version = ow_message_header(http, "MCP-Protocol-Version");
    bool is_modern = ow_mcp_version(request).bytes != NULL;
    const char *wrong = is_modern ? wrong_header(http, request) : NULL;
    struct ow_text error = {0};
    if (wrong) {
        char *sentence = ow_format("Header mismatch: %s must say what the body says", wrong);
        error = ow_rpc_error(request->key, OW_MCP_HEADER_MISMATCH, sentence, NULL);
        free(sentence);
    } else if (!is_modern && version && !ow_mcp_is_legacy_version(version)) {
        error = ow_rpc_error(
            request->key, OW_RPC_INVALID_PARAMS,
            "MCP-Protocol-Version is unknown, or _meta lacks " OW_MCP_META("protocolVersion"),
            NULL);
    }
    return error;
}

static void answer(struct ow_mcp_server *server, const struct ow_mcp_sender *sender,
                   struct ow_mcp_reply *post, const struct ow_message *http,
                   const struct ow_rpc_message *message)
{
    struct ow_text error =
        message->flaw ? (struct ow_text){0} : ow_mcp_check_headers(http, message);
    if (error.bytes) {
        respond(post, (struct ow_mcp_response){.message = error, .status = OW_HTTP_BAD_REQUEST});
        return;
    }
    if (ow_same(message->method, "initialize") && !ow_mcp_version(message).bytes)
        ow_exchange_add_header(post->exchange, "Mcp-Session-Id",
                               ow_random_hex(SESSION_DIGITS).text);
    ow_mcp_answer(server, sender, message,
                  &(struct ow_mcp_channel){notify, respond, has_client, post});
}

void ow_mcp_take_post(struct ow_mcp_server *server, const struct ow_actor *actor,
                      struct ow_exchange *exchange, const struct ow_message *http)
{
    const struct ow_mcp_sender sender = {*actor, ow_message_header(http, "Mcp-Session-Id")};
    struct ow_rpc_message message = ow_rpc_read((struct ow_span){http->body, http->body_length});
    struct ow_mcp_reply *post = ow_alloc(1, sizeof *post);
    post->exchange = exchange;
    post->may_stream = ow_mcp_accepts_stream(http);
    if (message.kind == OW_RPC_REQUEST || message.flaw) {
        answer(server, &sender, post, http, &message);
    } else {
        ow_mcp_hear(server, &sender, &message);
        respond(post, (struct ow_mcp_response){0});
    }
    ow_rpc_message_free(&message);
}
