#include "base/words.h"
#include "doors/mcp/internal.h"
#include "doors/mcp/toolbox.h"
#include "http/exchange.h"

static const char instructions[] =
    "These tools carry out actions so that a retry cannot do them twice. A time-out or an unknown "
    "outcome is not a failure: the action may have happened. Never repeat it in other words or by "
    "another tool; ask onceward_status or onceward_resume. Report only the state that a result "
    "gives: saved is not delivered, and delivered is not publicly verified.";

bool ow_mcp_is_legacy_version(const char *version)
{
    static const char *const versions[] = {OW_MCP_LEGACY, "2025-06-18", "2025-03-26", "2024-11-05",
                                           NULL};
    return ow_word_index(versions, version) >= 0;
}

struct ow_mcp_server *ow_mcp_server_new(const struct ow_mcp_options *options)
{
    struct ow_mcp_server *server = ow_alloc(1, sizeof *server);
    server->options = *options;
    server->toolbox = ow_toolbox_new(options->config);
    TAILQ_INIT(&server->waiting);
    TAILQ_INIT(&server->answered);
    return server;
}

void ow_mcp_server_free(struct ow_mcp_server *server)
{
    if (!server)
        return;
    ow_mcp_forget_calls(server);
    ow_toolbox_free(server->toolbox);
    free(server);
}

static json_t *own_name(void)
{
    return json_pack("{ss ss}", "name", "onceward", "version", ONCEWARD_VERSION);
}

struct ow_text ow_mcp_result(const char *key, bool is_modern, json_t *result)
{
    if (is_modern) {
        json_t *additions = json_pack("{ss s{so}}", "resultType", "complete", "_meta",
                                      OW_MCP_META("serverInfo"), own_name());
        json_object_update_recursive(result, additions);
        json_decref(additions);
    }
    return ow_rpc_result(key, result);
}

void ow_mcp_refuse(const struct ow_mcp_channel *channel, int status, struct ow_text error)
{
    channel->respond(channel->context,
                     (struct ow_mcp_response){.message = error, .status = status});
}

static json_t *greeting(struct ow_span params)
{
    char *asked = ow_span_string(ow_span_member(params, "protocolVersion"));
    json_t *result =
        json_pack("{ss s{s{}} so ss}", "protocolVersion",
                  ow_mcp_is_legacy_version(asked) ? asked : OW_MCP_LEGACY, "capabilities", "tools",
                  "serverInfo", own_name(), "instructions", instructions);
    free(asked);
    return result;
}

/* What is offered depends on the caller, and on a configuration that a restart may change. */
static json_t *uncached(json_t *result)
{
    json_object_update_new(result, json_pack("{si ss}", "ttlMs", 0, "cacheScope", "private"));
    return result;
}

/* NULL if the era has no such method. */
static json_t *result_of(const struct ow_mcp_server *server, const char *caller,
                         const struct ow_rpc_message *request, bool is_modern)
{
    if (ow_same(request->method, "tools/list")) {
        json_t *list = json_pack("{so}", "tools", ow_toolbox_list(server->toolbox, caller));
        return is_modern ? uncached(list) : list;
    }
    if (ow_same(request->method, "server/discover"))
        return uncached(json_pack("{s[s] s{s{}} ss}", "supportedVersions", OW_MCP_MODERN,
                                  "capabilities", "tools", "instructions", instructions));
    if (is_modern)
        return NULL;
    if (ow_same(request->method, "initialize"))
        return greeting(request->params);
    return ow_same(request->method, "ping") ? json_object() : NULL;
}

/* Empty if a modern request has all that it must. */
static struct ow_text check_envelope(const struct ow_rpc_message *request)
{
    struct ow_span meta = ow_span_member(request->params, "_meta");
    char *version = ow_span_string(ow_mcp_version(request));
    struct ow_text error = {0};
    if (version && !ow_same(version, OW_MCP_MODERN))
        error =
            ow_rpc_error(request->key, OW_MCP_UNSUPPORTED_VERSION, "Unsupported protocol version",
                         json_pack("{s[s] ss}", "supported", OW_MCP_MODERN, "requested", version));
    else if (!version ||
             !ow_span_is_object(ow_span_member(meta, OW_MCP_META("clientCapabilities"))))
        error = ow_rpc_error(
            request->key, OW_RPC_INVALID_PARAMS,
            "_meta needs " OW_MCP_META("protocolVersion") " and " OW_MCP_META("clientCapabilities"),
            NULL);
    free(version);
    return error;
}

void ow_mcp_answer(struct ow_mcp_server *server, const struct ow_mcp_sender *sender,
                   const struct ow_rpc_message *message, const struct ow_mcp_channel *channel)
{
    bool is_modern = ow_mcp_version(message).bytes || ow_same(message->method, "server/discover");
    struct ow_text error = message->flaw ? ow_rpc_refusal(message)
                           : is_modern   ? check_envelope(message)
                                         : (struct ow_text){0};
    if (error.bytes) {
        ow_mcp_refuse(channel, OW_HTTP_BAD_REQUEST, error);
        return;
    }
    if (ow_same(message->method, "tools/call")) {
        ow_mcp_call_tool(server, sender, message, channel);
        return;
    }
    json_t *result = result_of(server, sender->actor.caller, message, is_modern);
    if (result)
        channel->respond(
            channel->context,
            (struct ow_mcp_response){.message = ow_mcp_result(message->key, is_modern, result),
                                     .status = OW_HTTP_OK});
    else
        ow_mcp_refuse(channel, is_modern ? OW_HTTP_NOT_FOUND : OW_HTTP_OK,
                      ow_rpc_error(message->key, OW_RPC_NO_SUCH_METHOD,
                                   "Method not found: onceward offers only tools", NULL));
}
