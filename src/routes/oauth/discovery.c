#include "routes/oauth/discovery.h"

#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/url.h"
#include "http/authority.h"
#include "routes/exchange.h"
#include "routes/headers.h"
#include "routes/url.h"

enum { TIMEOUT_MS = 30000, DOCUMENT_BYTES_MAX = 256 << 10 };

struct search {
    const struct ow_resource *resource;
    struct event_base *loop;
    struct ow_routes *routes;
    /* Of the latest request. */
    json_t *document; /* NULL unless it succeeded. */
    json_t *challenge;
    char *trouble;
    bool is_answered;
};

static bool is_loopback(const char *url)
{
    char *place = ow_url_host_and_port(url);
    struct ow_authority address;
    bool is_it = ow_authority_parse(place, &address) && ow_authority_is_loopback(&address);
    free(place);
    return is_it;
}

/* No credential crosses a network in the clear, and no distant server points us at this machine. */
static bool is_safe(const struct search *search, const char *url)
{
    if (!url || !ow_is_ascii(url) || strpbrk(url, " \t\r\n\x1b"))
        return false;
    if (is_loopback(url))
        return is_loopback(search->resource->url) && ow_starts_with(url, "http");
    return ow_starts_with(url, "https://");
}

static void forget(struct search *search)
{
    json_decref(search->document);
    json_decref(search->challenge);
    free(search->trouble);
    *search = (struct search){
        .resource = search->resource, .loop = search->loop, .routes = search->routes};
}

static void keep_answer(void *context, const struct ow_answer *answer)
{
    struct search *search = context;
    search->is_answered = answer->ending == OW_WHOLE;
    search->challenge = ow_headers_get(&answer->headers, "www-authenticate");
    if (ow_answer_is_success(answer))
        search->document = ow_answer_json(answer, &(struct ow_error){0});
    search->trouble = ow_answer_failure(answer);
}

static void stop(void *search)
{
    event_base_loopbreak(((struct search *)search)->loop);
}

/* A GET, or else a POST of `body`, which it takes. Returns the document, which the caller owns. */
static json_t *fetch(struct search *search, const char *url, json_t *body)
{
    static const struct ow_answer_reader reader = {keep_answer, stop, stop};
    const struct ow_call call = {.transport = OW_TRANSPORT_HTTP,
                                 .timeout_ms = TIMEOUT_MS,
                                 .ca_file = search->resource->ca_file};
    json_t *fields =
        json_pack("{ss ss s{ss} so*}", "method", body ? "POST" : "GET", "url", url, "headers",
                  "Accept", "application/json, text/event-stream", "json", body);
    forget(search);
    ow_exchange_start(search->routes,
                      &(struct ow_request){.purpose = body ? OW_TO_SEND_ONCE : OW_TO_READ,
                                           .call = &call,
                                           .fields = fields,
                                           .deadline_at = ow_now() + TIMEOUT_MS,
                                           .answer_bytes_max = DOCUMENT_BYTES_MAX},
                      &reader, search);
    event_base_dispatch(search->loop);
    json_decref(fields);
    return json_incref(search->document);
}

static int origin_length(const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    return (int)(host + strcspn(host, "/?#") - url);
}

/* Without its query, or a slash at the end. */
static int address_length(const char *url)
{
    int length = (int)strcspn(url, "?#");
    return length - (length > 0 && url[length - 1] == '/');
}

/* The well-known name goes after the first `split` bytes of `url`, and before the rest up to `end`.
 */
static json_t *fetch_known(struct search *search, const char *url, int split, int end,
                           const char *name)
{
    char *place = ow_format("%.*s/.well-known/%s%.*s", split, url, name, end - split, url + split);
    json_t *document = fetch(search, place, NULL);
    free(place);
    return document;
}

/* A quoted parameter of WWW-Authenticate, which the caller frees; or NULL. */
static char *parameter(const json_t *challenge, const char *name)
{
    const char *header = json_is_string(challenge) ? json_string_value(challenge) : "";
    for (const char *at = header; (at = strstr(at, name)); at++) {
        const char *value = at + strlen(name);
        if (at > header && strchr(" ,", at[-1]) && ow_starts_with(value, "=\""))
            return ow_format("%.*s", (int)strcspn(value + 2, "\""), value + 2);
    }
    return NULL;
}

static void set_scope(json_t *terms, const char *asked, const json_t *supported)
{
    struct ow_text all = {0};
    for (size_t i = 0; i < json_array_size(supported); i++) {
        ow_text_add(&all, i > 0 ? " " : "");
        ow_text_add_spelled(&all, json_array_get(supported, i));
    }
    ow_json_set_text(terms, "scope", asked ? asked : all.bytes);
    ow_text_free(&all);
}

/* Or a server could have us fetch another's token, and hand it over. */
static bool covers(const char *resource, const char *url)
{
    int length = resource ? address_length(resource) : 0;
    return length >= origin_length(url) && strncmp(resource, url, (size_t)length) == 0 &&
           strchr("/?#", url[length]);
}

/* Sets `issuer`, `scope` and `parameters`. An older server has no metadata, and is its own issuer.
 */
static enum ow_code find_issuer(struct search *search, json_t *terms, struct ow_error *err)
{
    static const char name[] = "oauth-protected-resource";
    const char *url = search->resource->url;
    int origin = origin_length(url);
    json_decref(
        fetch(search, url, json_pack("{ss si ss}", "jsonrpc", "2.0", "id", 0, "method", "ping")));
    if (!search->is_answered)
        return ow_fail(err, OW_UNAVAILABLE, "the server gave no answer: %s", search->trouble);
    char *named = parameter(search->challenge, "resource_metadata");
    char *scope = parameter(search->challenge, "scope");
    json_t *about = is_safe(search, named) ? fetch(search, named, NULL) : NULL;
    about = about ? about : fetch_known(search, url, origin, address_length(url), name);
    about = about ? about : fetch_known(search, url, origin, origin, name);

    char *own = ow_format("%.*s", address_length(url), url);
    const char *resource = about ? ow_json_text(about, "resource") : own;
    json_object_set_new(terms, "parameters", json_pack("{ss*}", "resource", resource));
    json_object_set_new(terms, "issuer",
                        about ? json_incref(ow_json_pointer(about, "/authorization_servers/0"))
                              : json_stringn(url, (size_t)origin));
    set_scope(terms, scope, json_object_get(about, "scopes_supported"));
    enum ow_code code =
        covers(resource, url)
            ? OW_OK
            : ow_fail(err, OW_UNAUTHENTICATED, "the server's metadata is that of another resource");
    json_decref(about);
    free(own);
    free(scope);
    free(named);
    return code;
}

static enum ow_code check_authority(const struct search *search, const json_t *about,
                                    const char *issuer, struct ow_error *err)
{
    const char *own_name = ow_json_text(about, "issuer");
    const char *fault = NULL;
    if (!about)
        fault = "has no OAuth metadata";
    else if (!own_name || address_length(own_name) != address_length(issuer) ||
             !covers(own_name, issuer))
        fault = "names another issuer in its metadata";
    else if (!ow_json_lists(json_object_get(about, "code_challenge_methods_supported"), "S256"))
        fault = "does not offer PKCE with S256";
    else if (!ow_json_text(about, "registration_endpoint"))
        fault = "does not let clients register";
    else if (!is_safe(search, ow_json_text(about, "registration_endpoint")) ||
             !is_safe(search, ow_json_text(about, "authorization_endpoint")) ||
             !is_safe(search, ow_json_text(about, "token_endpoint")))
        fault = "has an endpoint that is not https://";
    return fault ? ow_fail(err, OW_UNAUTHENTICATED,
                           "%.200s %s; give wrap a token with --header instead", issuer, fault)
                 : OW_OK;
}

static enum ow_code enrol(struct search *search, const json_t *about, json_t *terms,
                          struct ow_error *err)
{
    const json_t *methods = json_object_get(about, "token_endpoint_auth_methods_supported");
    const char *method = !methods || ow_json_lists(methods, "none")      ? "none"
                         : ow_json_lists(methods, "client_secret_basic") ? "client_secret_basic"
                                                                         : "client_secret_post";
    json_t *client = fetch(
        search, ow_json_text(about, "registration_endpoint"),
        json_pack("{ss ss s[s] s[ss] s[s] ss ss*}", "client_name", "Onceward", "application_type",
                  "native", "redirect_uris", ow_json_text(terms, "redirect"), "grant_types",
                  "authorization_code", "refresh_token", "response_types", "code",
                  "token_endpoint_auth_method", method, "scope", ow_json_text(terms, "scope")));
    if (ow_json_text(client, "token_endpoint_auth_method"))
        method = ow_json_text(client, "token_endpoint_auth_method");
    ow_json_set_text(terms, "client_id", ow_json_text(client, "client_id"));
    ow_json_set_text(terms, "client_secret", ow_json_text(client, "client_secret"));
    ow_json_set_text(terms, "client_auth", ow_same(method, "client_secret_basic") ? NULL : "body");
    bool has_document = client != NULL;
    json_decref(client);
    if (ow_json_text(terms, "client_id"))
        return OW_OK;
    return ow_fail(err, OW_UNAUTHENTICATED, "onceward could not register as a client: %s",
                   has_document ? "the answer has no client_id" : search->trouble);
}

static enum ow_code find_authority(struct search *search, json_t *terms, struct ow_error *err)
{
    const char *issuer = ow_json_text(terms, "issuer");
    if (!is_safe(search, issuer) || !ow_is_web_address(issuer))
        return ow_fail(err, OW_UNAUTHENTICATED,
                       "the server names no authorization server with https://");
    int origin = origin_length(issuer);
    int end = address_length(issuer);
    json_t *about = fetch_known(search, issuer, origin, end, "oauth-authorization-server");
    about = about ? about : fetch_known(search, issuer, origin, end, "openid-configuration");
    about = about ? about : fetch_known(search, issuer, end, end, "openid-configuration");
    enum ow_code code = check_authority(search, about, issuer, err);
    if (code == OW_OK) {
        ow_json_set_text(terms, "issuer", ow_json_text(about, "issuer"));
        ow_json_set_text(terms, "authorize_url", ow_json_text(about, "authorization_endpoint"));
        ow_json_set_text(terms, "token_url", ow_json_text(about, "token_endpoint"));
        json_object_set(terms, "names_issuer",
                        json_object_get(about, "authorization_response_iss_parameter_supported"));
        code = enrol(search, about, terms, err);
    }
    json_decref(about);
    return code;
}

/* Whoever uses the terms knows these better than whoever logged in. */
static void set_paths(json_t *terms, const struct ow_resource *resource)
{
    json_object_set_new(terms, "folder", json_string_nocheck(resource->folder));
    if (resource->ca_file)
        json_object_set_new(terms, "ca_file", json_string_nocheck(resource->ca_file));
}

enum ow_code ow_resource_discover(const struct ow_resource *resource, const char *redirect,
                                  json_t **terms, struct ow_error *err)
{
    struct search search = {.resource = resource};
    *terms = NULL;
    if (!ow_is_web_address(resource->url) || !is_safe(&search, resource->url))
        return ow_fail(
            err, OW_INVALID,
            "a login needs a URL that starts with https://, or with http:// on loopback");
    const struct ow_limits limits = OW_DEFAULT_LIMITS;
    const struct ow_secrets secrets = {0};
    search.loop = ow_must(event_base_new());
    search.routes = ow_routes_new(search.loop, &limits, &secrets);
    json_t *found = json_pack("{ss ss}", "name", "--url URL", "redirect", redirect);
    set_paths(found, resource);
    if (find_issuer(&search, found, err) == OW_OK && find_authority(&search, found, err) == OW_OK)
        *terms = json_incref(found);
    json_decref(found);
    forget(&search);
    ow_routes_free(search.routes);
    event_base_free(search.loop);
    return *terms ? OW_OK : err->code;
}

static char *path_of(const struct ow_resource *resource)
{
    return ow_format("%s/%.32s.client.json", resource->folder,
                     ow_sha256(resource->url, strlen(resource->url)).text);
}

enum ow_code ow_resource_keep_terms(const struct ow_resource *resource, const json_t *terms,
                                    struct ow_error *err)
{
    json_t *kept = json_copy((json_t *)terms);
    json_object_del(kept, "folder");
    json_object_del(kept, "ca_file");
    char *path = path_of(resource);
    char *text = ow_json_write(kept);
    enum ow_code code = ow_file_write(path, text, strlen(text), S_IRUSR | S_IWUSR, err);
    free(text);
    free(path);
    json_decref(kept);
    return code;
}

json_t *ow_resource_terms(const struct ow_resource *resource)
{
    char *path = path_of(resource);
    json_t *terms = json_load_file(path, 0, NULL);
    free(path);
    if (!ow_json_text(terms, "client_id") || !ow_json_text(terms, "token_url") ||
        !ow_json_text(terms, "name")) {
        json_decref(terms);
        return NULL;
    }
    set_paths(terms, resource);
    return terms;
}
