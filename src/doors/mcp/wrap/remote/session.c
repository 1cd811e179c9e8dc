#include "doors/mcp/wrap/remote/session.h"

#include <fnmatch.h>

#include "base/clock.h"
#include "base/json.h"
#include "doors/mcp/wrap/remote/login.h"
#include "routes/headers.h"
#include "routes/mcp/protocol/events.h"
#include "routes/mcp/protocol/mcp.h"
#include "routes/mcp/protocol/mirror.h"

void ow_session_init(struct ow_remote_session *session, struct event_base *loop,
                     const struct ow_config *config, const struct ow_server *server)
{
    *session = (struct ow_remote_session){
        .loop = loop,
        .config = config,
        .server = server,
        .routes = ow_routes_new(loop, &config->limits, &config->secrets),
        .call = {.transport = OW_TRANSPORT_HTTP, .ca_file = server->ca_file},
        .schemas = json_object(),
    };
}

void ow_session_free(struct ow_remote_session *session)
{
    ow_routes_free(session->routes);
    ow_session_forget(session);
    json_decref(session->schemas);
}

void ow_session_forget(struct ow_remote_session *session)
{
    json_decref(session->id);
    free(session->version);
    session->id = NULL;
    session->version = NULL;
}

void ow_session_begin(struct ow_remote_session *session, const struct ow_post_outcome *greeting)
{
    ow_session_forget(session);
    session->count++;
    session->id = ow_headers_get(greeting->headers, "mcp-session-id");
    session->version = ow_mcp_agreed_version(greeting->response);
}

uint64_t ow_session_number(const struct ow_remote_session *session)
{
    return session->id ? session->count : 0;
}

void ow_session_learn_tools(struct ow_remote_session *session, struct ow_span result)
{
    ow_mcp_learn_mirrors(session->schemas, result);
}

/* Anything else avoids a connection that has lain idle, which the server may be closing. */
static bool only_reads(const struct ow_rpc_message *message)
{
    static const char reads[] =
        "@(ping|initialize|server/discover|*/list|resources/read|tasks/get)";
    return !message || (message->method && fnmatch(reads, message->method, FNM_EXTMATCH) == 0);
}

static json_t *headers_of(const struct ow_remote_session *session,
                          const struct ow_rpc_message *message)
{
    json_t *headers = json_pack("{ss ss*}", "Accept", "application/json, " OW_EVENT_STREAM,
                                "Content-Type", message ? "application/json" : NULL);
    json_object_update(headers, (json_t *)session->server->headers);
    if (message && ow_same(message->method, "initialize"))
        return headers;
    if (session->id)
        json_object_set(headers, "Mcp-Session-Id", session->id);
    ow_json_set_text(headers, "MCP-Protocol-Version", session->version);
    if (message && ow_mcp_version(message).bytes)
        ow_mcp_mirror(headers, session->schemas, message);
    return headers;
}

struct ow_post *ow_session_ask(struct ow_remote_session *session, const char *method,
                               const struct ow_rpc_message *message, int64_t within_ms,
                               struct ow_post_options options)
{
    json_t *fields = json_pack("{ss ss so}", "method", method, "url", session->server->url,
                               "headers", headers_of(session, message));
    if (message)
        json_object_set_new(fields, "body",
                            json_stringn_nocheck(message->whole.bytes, message->whole.length));
    json_t *login = ow_login_of(session->config, session->server);
    if (login)
        json_object_set_new(fields, "auth", json_pack("{so}", "oauth2", login));
    session->call.timeout_ms = within_ms;
    options.loop = session->loop;
    options.routes = session->routes;
    options.request =
        (struct ow_request){.purpose = only_reads(message) ? OW_TO_READ : OW_TO_SEND_ONCE,
                            .call = &session->call,
                            .fields = fields,
                            .deadline_at = ow_now() + within_ms};
    return ow_post_start(&options);
}
