/* A request in the words of the HTTP API, and what its answer, or the lack of one, means. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "doors/cli/client/client.h"
#include "doors/cli/client/http.h"
#include "doors/cli/show/problem.h"

#define SPARE_TIME_MS (30 * OW_SECOND_MS) /* For the server to answer once its wait is over. */
#define PART_TIME_MS (5 * OW_MINUTE_MS)

enum { HTTP_TOO_LARGE = 413 };

static const struct {
    const char *method;
    const char *path;
    const char *member; /* That every right answer has. */
} endpoints[] = {
    [OW_ASK_SUBMIT] = {"PUT", "/v1/operations", "state"},
    [OW_ASK_DRY_RUN] = {"PUT", "/v1/operations", "change"},
    [OW_ASK_CHOOSE_ID] = {"POST", "/v1/ids", "id"},
    [OW_ASK_PUT_FILE] = {"PUT", "/v1/files", "digest"},
    [OW_ASK_ACT] = {"POST", "/v1/operations", "state"},
    [OW_ASK_RECORD] = {"GET", "/v1/operations", "state"},
    [OW_ASK_EVIDENCE] = {"GET", "/v1/operations", "evidence"},
    [OW_ASK_REVIEW] = {"GET", "/v1/operations", "revision"},
    [OW_ASK_LIST] = {"GET", "/v1/operations", "operations"},
    [OW_ASK_ARTICLES] = {"GET", "/v1/articles", "articles"},
    [OW_ASK_FIND] = {"POST", "/v1/subjects/find", "match"},
    [OW_ASK_ADOPT] = {"POST", "/v1/subjects/adopt", "summary"},
    [OW_ASK_RELEASE] = {"POST", "/v1/subjects/release", "summary"},
};

static void add_parameter(struct ow_text *target, const char *name, const char *value)
{
    ow_text_printf(target, "%s%s=", strchr(target->bytes, '?') ? "&" : "?", name);
    ow_text_add_percent_encoded(target, value, strlen(value));
}

static char *target_of(const struct ow_ask *ask)
{
    struct ow_text target = {0};
    ow_text_add(&target, endpoints[ask->kind].path);
    if (ask->reference.id) {
        ow_text_add(&target, "/");
        ow_text_add_percent_encoded(&target, ask->reference.id, strlen(ask->reference.id));
    }
    if (ask->kind == OW_ASK_ACT || ask->kind == OW_ASK_EVIDENCE)
        ow_text_printf(&target, "/%s", ask->kind == OW_ASK_ACT ? ask->action : "evidence");
    if (ask->kind == OW_ASK_REVIEW)
        ow_text_add(&target, "/review");
    if (ask->kind == OW_ASK_DRY_RUN)
        ow_text_add(&target, "?dry_run=true");
    if (ow_ask_drives(ask))
        ow_text_printf(&target, "?wait=%" PRId64 ".%03" PRId64, ask->wait_ms / OW_SECOND_MS,
                       ask->wait_ms % OW_SECOND_MS);
    if (ask->reference.id && ask->reference.caller)
        add_parameter(&target, "caller", ask->reference.caller);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (
        ask->kind == OW_ASK_LIST || ask->kind == OW_ASK_ARTICLES ? ask->body : NULL, name, value)
        add_parameter(&target, name, json_string_value(value));
    return ow_text_take(&target);
}

/* An answer without a body if the reply is none of onceward's: a gateway's page, say. */
static struct ow_response read_reply(const struct ow_ask *ask, const struct ow_http_reply *reply)
{
    struct ow_error err;
    json_t *document = NULL;
    if (ow_json_parse(ow_text_string(&reply->body), reply->body.length, &document, &err) != OW_OK)
        document = NULL;
    const char *code = ow_json_text(document, "code");
    if (code && ow_same(code, ow_code_name(ow_code_named(code))) && ow_code_named(code) != OW_OK)
        return (struct ow_response){.body = document};
    if (json_object_get(document, endpoints[ask->kind].member))
        return (struct ow_response){.ok = true, .body = document};
    json_decref(document);
    if (reply->status != HTTP_TOO_LARGE)
        return (struct ow_response){0};
    ow_fail(&err, OW_TOO_LARGE, "the server refused the request as too large; nothing was done");
    return ow_response_of_error(&err);
}

enum ow_code ow_server_request(const struct ow_cli *cli, const struct ow_ask *ask,
                               struct ow_http_transfer **out, struct ow_error *err)
{
    const char *method = endpoints[ask->kind].method;
    char *target = target_of(ask);
    const struct ow_http_call call = {
        .method = ow_ask_submits(ask) && !ask->reference.id ? "POST" : method,
        .bytes = ask->bytes,
        .target = target,
        .body = ow_same(method, "GET") ? NULL : ask->body,
        .timeout_ms =
            ask->bytes ? PART_TIME_MS : (ow_ask_drives(ask) ? ask->wait_ms : 0) + SPARE_TIME_MS};
    enum ow_code code = ow_http_prepare(cli, &call, out, err);
    free(target);
    return code;
}

struct ow_response ow_server_response(const struct ow_cli *cli, const struct ow_ask *ask,
                                      struct ow_http_transfer *transfer, CURLcode result)
{
    bool reads = ow_same(endpoints[ask->kind].method, "GET") || ask->kind == OW_ASK_DRY_RUN ||
                 ask->kind == OW_ASK_FIND;
    struct ow_http_reply reply;
    struct ow_error err;
    struct ow_response answer = {0};
    if (ow_http_finish(transfer, result, &reply, &err) == OW_OK) {
        answer = read_reply(ask, &reply);
        ow_fail(&err, OW_UNAVAILABLE, "%s answered with HTTP %ld, but not as onceward does",
                ow_cli_option(cli, OW_OPTION_SERVER), reply.status);
    }
    ow_text_free(&reply.body);
    if (answer.body)
        return answer;
    if (reply.has_left && !reads && ask->kind != OW_ASK_CHOOSE_ID && ask->kind != OW_ASK_PUT_FILE)
        return (struct ow_response){
            .body = ow_problem_outcome_unknown(cli, err.message, ask->reference.id)};
    if (err.code == OW_UNAVAILABLE)
        ow_fail(&err, err.code, "%s. Nothing was changed. Is `onceward serve` running there?",
                err.message);
    return ow_response_of_error(&err);
}

static struct ow_response ask_once(void *context, const struct ow_ask *ask)
{
    const struct ow_cli *cli = context;
    struct ow_http_transfer *transfer = NULL;
    struct ow_error err;
    if (ow_server_request(cli, ask, &transfer, &err) != OW_OK)
        return ow_response_of_error(&err);
    return ow_server_response(cli, ask, transfer, ow_http_perform(transfer));
}

struct ow_response ow_ask_server(struct ow_cli *cli, const struct ow_ask *ask)
{
    if (ask->kind != OW_ASK_SUBMIT || ask->reference.id)
        return ow_ask_with_files(ask_once, cli, ask);

    /* With the id known beforehand, a lost answer can be asked about. If two commands race here,
     * the server holds the second id. */
    struct ow_response chosen =
        ask_once(cli, &(struct ow_ask){.kind = OW_ASK_CHOOSE_ID, .body = ask->body});
    if (!chosen.ok)
        return chosen;
    struct ow_ask named = *ask;
    named.reference.id = ow_shown(chosen.body, "id");
    struct ow_response answer = ow_ask_with_files(ask_once, cli, &named);
    json_decref(chosen.body);
    return answer;
}
