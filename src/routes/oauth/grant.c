#include "routes/oauth/grant.h"

#include <string.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/secrets.h"
#include "base/words.h"
#include "http/client.h"
#include "http/exchange.h"
#include "routes/transport.h"
#include "routes/transports/http_request.h"
#include "routes/url.h"

enum { TIMEOUT_MS = 30000, ANSWER_BYTES_MAX = 256 << 10, QUOTE_BYTES_MAX = 160 };

struct ow_grant ow_grant_of(const json_t *terms)
{
    return (struct ow_grant){
        .name = ow_json_text(terms, "name"),
        .folder = ow_json_text(terms, "folder"),
        .token_url = ow_json_text(terms, "token_url"),
        .client_id = ow_json_text(terms, "client_id"),
        .has_secret_in_body = ow_same(ow_json_text(terms, "client_auth"), "body"),
        .client_secret = ow_json_text(terms, "client_secret"),
        .scope = ow_json_text(terms, "scope"),
        .authorize_url = ow_json_text(terms, "authorize_url"),
        .redirect = ow_json_text(terms, "redirect"),
        .issuer = ow_json_text(terms, "issuer"),
        .names_issuer = json_is_true(json_object_get(terms, "names_issuer")),
        .refresh_token = ow_json_text(terms, "refresh_token"),
        .parameters = json_object_get(terms, "parameters"),
        .ca_file = ow_json_text(terms, "ca_file"),
        .client_cert = ow_json_text(terms, "client_cert"),
        .client_key = ow_json_text(terms, "client_key"),
    };
}

bool ow_grant_is_personal(const struct ow_grant *grant)
{
    return grant->authorize_url || grant->refresh_token;
}

/* RFC 6749 has both parts percent-encoded first. */
static char *basic_header(const struct ow_grant *grant, struct ow_secrets *secrets)
{
    struct ow_text pair = {0};
    struct ow_text header = {0};
    ow_text_add_percent_encoded(&pair, grant->client_id, strlen(grant->client_id));
    ow_text_add(&pair, ":");
    ow_text_add_percent_encoded(&pair, grant->client_secret, strlen(grant->client_secret));
    ow_text_add(&header, "Basic ");
    ow_text_add_base64(&header, pair.bytes, pair.length);
    ow_secrets_add(secrets, header.bytes + strlen("Basic "));
    ow_text_free(&pair);
    return ow_text_take(&header);
}

/* As routes.h describes a request. What is secret in it is added to `secrets`. */
static json_t *make_fields(const struct ow_grant *grant, const json_t *proof,
                           struct ow_secrets *secrets)
{
    static const char *const secret_names[] = {"client_secret", "refresh_token", "code",
                                               "code_verifier"};
    json_t *form = json_deep_copy(proof);
    json_object_update_missing(form, (json_t *)grant->parameters);
    ow_json_set_text(form, "client_secret", grant->client_secret);
    for (size_t i = 0; i < OW_COUNT(secret_names); i++)
        if (ow_json_text(form, secret_names[i]))
            ow_secrets_add(secrets, ow_json_text(form, secret_names[i]));

    char *header = NULL;
    if (grant->client_secret && !grant->has_secret_in_body) {
        header = basic_header(grant, secrets);
        json_object_del(form, "client_secret");
    } else {
        ow_json_set_text(form, "client_id", grant->client_id);
    }
    json_t *fields =
        json_pack("{ss ss s{ss} s{ss*} so}", "method", "POST", "url", grant->token_url, "headers",
                  "Accept", "application/json", "auth", "header", header, "form", form);
    free(header);
    return fields;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct ow_text *body = context;
    ow_text_add_bytes(body, bytes, size * count);
    return body->length <= ANSWER_BYTES_MAX ? size * count : 0;
}

static int on_progress(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    const struct ow_token_request *request = context;
    return request->is_called_off && request->is_called_off(request->context);
}

/* Returns the status of a whole answer, or else 0 with the reason in `err`. */
static long post(const struct ow_grant *grant, const struct ow_token_request *request,
                 const json_t *fields, struct ow_text *body, struct ow_issue *issue,
                 struct ow_error *err)
{
    struct ow_departure departure = {.may_leave = request->may_leave, .context = request->context};
    struct ow_http_request prepared = {0};
    CURL *handle = ow_http_client_new(&departure);
    ow_http_client_trust(handle, grant->ca_file);
    ow_http_client_identify(handle, grant->client_cert, grant->client_key);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "onceward/" ONCEWARD_VERSION);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, request);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);

    long status = 0;
    curl_off_t wait_seconds = 0;
    if (ow_http_request_apply(&prepared, fields, NULL, handle, err) == OW_OK) {
        CURLcode code = curl_easy_perform(handle);
        if (code == CURLE_OK)
            curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
        ow_fail(err, OW_UNAVAILABLE, "%s", curl_easy_strerror(code));
        curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &wait_seconds);
    }
    issue->retry_after_ms = ow_earlier(ow_later(wait_seconds, 0), INT32_MAX) * OW_SECOND_MS;
    issue->is_lost = departure.has_left;
    curl_easy_cleanup(handle);
    ow_http_request_free(&prepared);
    return status;
}

/* NULL unless it can stand in a header. */
static char *copy_token(const json_t *answer, const char *name)
{
    const char *token = ow_c_string(json_object_get(answer, name));
    for (const char *at = token; at && *at; at++)
        if (*at < ' ' || *at > '~')
            return NULL;
    return token && *token ? ow_copy(token) : NULL;
}

/* Some servers write the number as text. */
static int64_t read_lifetime_ms(const json_t *seconds)
{
    struct ow_text spelled = {0};
    int64_t lifetime_ms = 0;
    if (seconds)
        ow_text_add_spelled(&spelled, seconds);
    ow_text_add(&spelled, "s");
    bool is_known = ow_duration_parse(spelled.bytes, &lifetime_ms);
    ow_text_free(&spelled);
    return is_known ? ow_later(lifetime_ms, 1) : 0;
}

/* Some servers refuse with a status of 200. */
static bool is_refusal(long status, const char *error)
{
    static const char *const passing[] = {"temporarily_unavailable", "server_error", "slow_down",
                                          NULL};
    if (!error)
        return status == OW_HTTP_UNAUTHORIZED;
    return (status == OW_HTTP_OK || status == OW_HTTP_BAD_REQUEST ||
            status == OW_HTTP_UNAUTHORIZED || status == OW_HTTP_FORBIDDEN) &&
           ow_word_index(passing, error) < 0;
}

static enum ow_code read_answer(long status, const json_t *answer, struct ow_secrets *secrets,
                                struct ow_issue *issue, struct ow_error *err)
{
    if (status / 100 == 2) {
        issue->access_token = copy_token(answer, "access_token");
        issue->refresh_token = copy_token(answer, "refresh_token");
        issue->lifetime_ms = read_lifetime_ms(json_object_get(answer, "expires_in"));
    }
    const char *error = ow_json_text(answer, "error");
    const char *description = ow_json_text(answer, "error_description");
    bool is_refused = is_refusal(status, error);
    issue->is_lost =
        !issue->access_token && !issue->refresh_token && !is_refused && status / 100 != 4;
    issue->blames_client = !error || strstr(error, "client");
    if (issue->access_token)
        return OW_OK;

    char *said = ow_format("%s%s%s", error ? error : "no token", description ? ": " : "",
                           description ? description : "");
    char *quote = ow_secrets_excerpt(secrets, said, strlen(said), QUOTE_BYTES_MAX);
    ow_fail(err, is_refused ? OW_UNAUTHENTICATED : OW_UNAVAILABLE, "HTTP %ld, %s", status, quote);
    free(quote);
    free(said);
    return err->code;
}

enum ow_code ow_grant_ask(const struct ow_grant *grant, const struct ow_token_request *request,
                          struct ow_issue *out, struct ow_error *err)
{
    struct ow_secrets secrets = {0};
    struct ow_text body = {0};
    json_t *answer = NULL;
    json_t *fields = make_fields(grant, request->form, &secrets);
    long status = post(grant, request, fields, &body, out, err);
    enum ow_code code = OW_UNAVAILABLE;
    if (status != 0) {
        (void)ow_json_parse(ow_text_string(&body), body.length, &answer, &(struct ow_error){0});
        code = read_answer(status, answer, &secrets, out, err);
    }
    char *place = ow_url_host_and_port(grant->token_url);
    if (code != OW_OK)
        ow_fail(err, code, "the token endpoint at %s %s (%s)", place,
                code == OW_UNAUTHENTICATED ? "refused" : "gave no token", err->message);
    free(place);
    json_decref(answer);
    json_decref(fields);
    ow_text_free(&body);
    ow_secrets_free(&secrets);
    return code;
}

void ow_issue_free(struct ow_issue *issue)
{
    free(issue->access_token);
    free(issue->refresh_token);
    *issue = (struct ow_issue){0};
}
