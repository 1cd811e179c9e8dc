#include "doors/api/router.h"

#include <fnmatch.h>
#include <string.h>

#include "base/json.h"
#include "doors/api/console.h"
#include "doors/api/handlers.h"
#include "doors/mcp/host/host.h"
#include "doors/mcp/http.h"
#include "doors/problem.h"

enum method { GET, PUT, POST, DELETE };

struct route {
    enum method method;
    const char *path; /* `?*` stands for an operation's id, or a file's name. */
    void (*handle)(const struct ow_api_request *request);
    const char *const *parameters; /* NULL for none; a GET then ignores its query. */
    /* The engine has the last word on roles. They are here too so that `forbidden` comes before
     * what is wrong with a body that cannot even be handed to it. */
    unsigned roles;
    ow_view *view;
    bool ignores_token;
    bool takes_bytes; /* Its body is no JSON. */
    bool is_hosted;
    bool is_mcp; /* Another protocol, which reads and refuses bodies in its own way. */
};

static const char *const none[] = {NULL};
static const char *const to_submit[] = {"wait", "dry_run", NULL};
static const char *const to_act[] = {"wait", "caller", NULL};
static const char *const to_read[] = {"caller", NULL};
static const char *const to_page[] = {"limit", "after", NULL};
static const char *const to_survey[] = {"destination", "limit", "after", NULL};
static const char *const to_list[] = {"state",  "destination", "intent",        "subject",
                                      "search", "caller",      "own",           "limit",
                                      "after",  "evidence",    "changed_after", NULL};

static const struct route routes[] = {
    {PUT, "/v1/operations/?*", ow_api_submit, .parameters = to_submit},
    {POST, "/v1/operations", ow_api_submit, .parameters = to_submit},
    {POST, "/v1/ids", .handle = ow_api_choose_id},
    {POST, "/v1/calls", .handle = ow_api_ask_to_call},
    {POST, "/v1/calls/?*/report", .handle = ow_api_report_call},
    {PUT, "/v1/files/?*", ow_api_put_file, .takes_bytes = true},
    {GET, "/v1/operations/?*", ow_api_read, .view = ow_view_record, .parameters = to_read},
    {GET, "/v1/operations/?*/evidence", ow_api_read, .view = ow_view_evidence,
     .parameters = to_read},
    {GET, "/v1/operations/?*/review", ow_api_read, .view = ow_view_review, .parameters = to_read},
    {GET, "/v1/operations/?*/preview", ow_api_preview, .parameters = to_read},
    {GET, "/v1/inbox", ow_api_read, .view = ow_view_inbox, .parameters = to_page},
    {GET, "/v1/articles", ow_api_read, .view = ow_view_articles, .parameters = to_survey},
    {GET, "/v1/destinations", ow_api_read, .view = ow_view_destinations},
    {GET, "/v1/session", .handle = ow_api_session},
    {GET, "/v1/operations", ow_api_read, .view = ow_view_list, .parameters = to_list},
    {POST, "/v1/operations/?*/resume", ow_api_act, .parameters = to_act},
    {POST, "/v1/operations/?*/recheck", ow_api_act, .parameters = to_act},
    {POST, "/v1/operations/?*/cancel", ow_api_act, .parameters = to_act},
    {POST, "/v1/operations/?*/approve", ow_api_act, to_act, .roles = OW_ROLE_APPROVER},
    {POST, "/v1/operations/?*/reject", ow_api_act, to_act, .roles = OW_ROLE_APPROVER},
    {POST, "/v1/operations/?*/resolve", ow_api_act, to_act, .roles = OW_ROLE_OPERATOR},
    {POST, "/v1/operations/?*/correct", ow_api_act, to_act, .roles = OW_ROLE_OPERATOR},
    {POST, "/v1/operations/?*/retry", ow_api_act, to_act, .roles = OW_ROLE_OPERATOR},
    {POST, "/v1/operations/?*/acknowledge", ow_api_act, to_act, .roles = OW_ROLE_OPERATOR},
    {POST, "/v1/subjects/find", ow_api_find, .roles = OW_ROLE_OPERATOR},
    {POST, "/v1/subjects/adopt", ow_api_reset, .roles = OW_ROLE_OPERATOR},
    {POST, "/v1/subjects/release", ow_api_reset, .roles = OW_ROLE_OPERATOR},
    {POST, "/mcp", .is_mcp = true},
    {POST, "/mcp/?*", .is_hosted = true},
    {GET, "/mcp/?*", .is_hosted = true},
    {DELETE, "/mcp/?*", .is_hosted = true},
    {GET, "/healthz", ow_api_read, .view = ow_view_health, .ignores_token = true},
    {GET, "/metrics", ow_api_read, .view = ow_view_census},
    {GET, "/v1/openapi.json", .handle = ow_api_openapi},
    {GET, "/", ow_api_console_page, .ignores_token = true},
    {GET, "/console/?*", ow_api_console_file, .ignores_token = true},
};

static bool has_path(const struct route *route, const char *path)
{
    return fnmatch(route->path, path, FNM_PATHNAME) == 0;
}

static const struct route *find_route(const char *method, const char *path)
{
    static const char *const names[] = {
        [GET] = "GET", [PUT] = "PUT", [POST] = "POST", [DELETE] = "DELETE"};
    method = ow_same(method, "HEAD") ? "GET" : method;
    for (const struct route *route = routes; route < routes + OW_COUNT(routes); route++) {
        if (ow_same(names[route->method], method) && has_path(route, path))
            return route;
    }
    return NULL;
}

static const char *method_names(enum method method)
{
    return method == GET ? "GET, HEAD" : method == PUT ? "PUT" : method == POST ? "POST" : "DELETE";
}

static void refuse_unrouted(struct ow_exchange *exchange, const char *path)
{
    static const struct ow_problem_kind wrong_method = {"method_not_allowed", 405,
                                                        "The path does not take this method"};
    struct ow_text allowed = {0};
    for (const struct route *route = routes; route < routes + OW_COUNT(routes); route++) {
        if (has_path(route, path))
            ow_text_printf(&allowed, "%s%s", allowed.length ? ", " : "",
                           method_names(route->method));
    }
    struct ow_error err;
    if (allowed.length == 0) {
        ow_fail(&err, OW_NOT_FOUND, "there is nothing at %s; /v1/openapi.json lists the paths",
                path);
        ow_exchange_refuse(exchange, &err);
        return;
    }
    ow_fail(&err, OW_INVALID, "%s takes only %s", path, allowed.bytes);
    ow_exchange_add_header(exchange, "Allow", allowed.bytes);
    ow_exchange_answer_problem(exchange, ow_problem_new(&wrong_method, err.message));
    ow_text_free(&allowed);
}

/* `route` is NULL if there is none: a stranger is not told which paths exist. */
static enum ow_code admit(const struct ow_api *api, const struct route *route,
                          const struct ow_message *http, struct ow_api_request *request,
                          struct ow_error *err)
{
    struct ow_actor *actor = &request->actor;
    bool ignores_token = route && route->ignores_token;
    if (!ignores_token &&
        ow_guard_authenticate(&api->guard, request->exchange, http, actor, err) != OW_OK)
        return err->code;
    if (ow_guard_check_origin(&api->guard, http, err) != OW_OK)
        return err->code;
    return ow_guard_check_roles(&api->guard, actor, route ? route->roles : 0, err);
}

/* Reads on after a mistake, since the rest may show that the request is forbidden. */
static enum ow_code read_input(const struct ow_api *api, const struct route *route,
                               const struct ow_message *http, const char *path,
                               struct ow_input *input, struct ow_error *err)
{
    const char *id = strchr(route->path, '?');
    err->code = OW_OK;
    if (route->takes_bytes)
        ow_input_read_bytes(input, http);
    else if (route->method != GET)
        ow_input_read_body(input, http, &api->limits, err);
    /* A write that ignored `dry_run` would do the real thing. */
    if (route->parameters || route->method != GET)
        ow_input_read_query(input, http, route->parameters ? route->parameters : none, err);
    if (id)
        ow_input_read_id(input, path + (id - route->path), err);
    return err->code;
}

/* `forbidden` comes before `invalid`, also for a request that the engine will not see. */
static void refuse_unread(const struct ow_api *api, const struct route *route,
                          const struct ow_api_request *request, struct ow_error *err)
{
    const struct ow_actor *actor = &request->actor;
    if (route->handle == ow_api_submit || route->handle == ow_api_choose_id)
        ow_caller_check_request(api->guard.config, actor->caller, request->input.body, err);
    ow_actor_check_access(actor, ow_json_text(request->input.query, "caller"),
                          route->handle == ow_api_act ? request->last_segment : NULL, err);
    ow_exchange_refuse(request->exchange, err);
}

void ow_api_route(void *context, struct ow_exchange *exchange, const struct ow_message *http)
{
    const struct ow_api *api = context;
    char *path = ow_message_path(http);
    const struct route *route = find_route(http->first, path);
    struct ow_api_request request = {.engine = api->engine,
                                     .exchange = exchange,
                                     .trace =
                                         ow_trace_read(ow_message_header(http, "traceparent"))};
    struct ow_error err;

    ow_exchange_add_header(exchange, "Cache-Control", "no-store");
    ow_exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
    if (route && route->ignores_token)
        ow_confine_browser(exchange);
    if (admit(api, route, http, &request, &err) != OW_OK) {
        if (err.code == OW_UNAUTHENTICATED)
            ow_exchange_add_header(exchange, "WWW-Authenticate", "Bearer realm=\"onceward\"");
        ow_exchange_refuse(exchange, &err);
    } else if (!route) {
        refuse_unrouted(exchange, path);
    } else if (route->is_hosted) {
        ow_host_take(api->host, request.actor.caller, strrchr(path, '/') + 1, exchange, http);
    } else if (route->is_mcp) {
        ow_mcp_take_post(api->mcp, &request.actor, exchange, http);
    } else {
        request.last_segment = strrchr(route->path, '/') + 1;
        request.view = route->view;
        if (read_input(api, route, http, path, &request.input, &err) == OW_OK)
            route->handle(&request);
        else
            refuse_unread(api, route, &request, &err);
    }
    ow_input_free(&request.input);
    free(path);
}
