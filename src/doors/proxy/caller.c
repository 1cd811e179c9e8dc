#include "doors/proxy/caller.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/json_write.h"

#define DIGESTED_CALLER "proxy:"

enum { CALLER_DIGITS = 32 };

static const char *const usual_credentials[] = {"Authorization", "X-Api-Key", "Cookie"};

/* Parts of a header's name. A needless one costs a 409, and a missing one leaks. */
static const char *const personal[] = {
    "auth",       "token",     "secret",    "passw",    "credential", "key",     "session",
    "signature",  "jwt",       "cert",      "login",    "account",    "tenant",  "org",
    "user",       "customer",  "consumer",  "identity", "principal",  "subject", "member",
    "owner",      "email",     "client-id", "clientid", "app-id",     "appid",   "application-id",
    "ssl-client", "workspace", "project",   "team",     "company",    "shop",    "merchant",
    "partner",    "behalf",    "realm"};
static const char *const impersonal[] = {"idempotency", "user-agent", "csrf", "xsrf"};

/* Analytics cookies change between a request and its repeat. */
static const char *const analytics[] = {
    "_ga=*",    "_ga_*",           "_gid=*",         "_gat*",
    "_gcl_*",   "__utm*",          "_fbp=*",         "_fbc=*",
    "_hj*",     "_pk_*",           "ajs_*",          "amp_[0-9a-f][0-9a-f][0-9a-f][0-9a-f]*",
    "AMP_*",    "mp_*_mixpanel=*", "ph_*_posthog=*", "_dd_s=*",
    "_clck=*",  "_clsk=*",         "_uet*",          "__hs*",
    "__cf_bm=*"};

/* `name` is in lower case. */
static bool has_part(const char *name, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

/* Nearly every request has these, and they are spared the search. */
static bool is_commonplace(const char *name)
{
    static const char *const names[] = {"Content-Type",    "Content-Length",  "Accept",
                                        "Accept-Encoding", "Idempotency-Key", "User-Agent",
                                        "X-Forwarded-For"};
    for (size_t i = 0; i < OW_COUNT(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return false;
}

static bool is_listed(const char *name, const struct ow_proxy_options *options)
{
    const json_t *added = options->credential_headers;
    bool found = false;
    for (size_t i = 0; i < OW_COUNT(usual_credentials); i++)
        found |= strcasecmp(name, usual_credentials[i]) == 0;
    for (size_t i = 0; i < json_array_size(added); i++)
        found |= strcasecmp(name, json_string_value(json_array_get(added, i))) == 0;
    return found;
}

static void add_named_cookies(struct ow_text *credentials, const char *value, const char *name)
{
    size_t name_length = strlen(name);
    for (const char *pair = value; *(pair += strspn(pair, "; \t"));) {
        size_t length = strcspn(pair, ";");
        if (strncmp(pair, name, name_length) == 0 && pair[name_length] == '=')
            ow_text_printf(credentials, "Cookie: %.*s\n", (int)length, pair);
        pair += length;
    }
}

static void add_cookies_but_analytics(struct ow_text *credentials, const char *value)
{
    size_t count = 0;
    for (const char *pair = value; *(pair += strspn(pair, "; \t")); pair += strcspn(pair, ";")) {
        char *name = ow_must(strndup(pair, strcspn(pair, "=;") + 1));
        bool counts = true;
        for (size_t i = 0; i < OW_COUNT(analytics); i++)
            counts &= fnmatch(analytics[i], name, 0) != 0;
        free(name);
        if (counts)
            ow_text_printf(credentials, "%s%.*s",
                           count++ ? "; " : "Cookie: ", (int)strcspn(pair, ";"), pair);
    }
    ow_text_add(credentials, count > 0 ? "\n" : "");
}

/* To `texts[0]` for the caller's name, and to `texts[1]` for its name in a ledger of format 1. */
static void add_listed(struct ow_text texts[2], const struct ow_message *request, const char *name,
                       const json_t *cookies)
{
    bool is_cookie = ow_same(name, "Cookie");
    for (const char *header = request->headers; (header = ow_header_find(header, name));
         header = ow_header_next(header)) {
        const char *value = ow_header_value(header);
        for (size_t text = 0; text < 2; text++) {
            for (size_t i = 0; is_cookie && i < json_array_size(cookies); i++)
                add_named_cookies(&texts[text], value,
                                  json_string_value(json_array_get(cookies, i)));
            if (is_cookie && !cookies && text == 0)
                add_cookies_but_analytics(&texts[text], value);
            else if (!is_cookie || !cookies)
                ow_text_printf(&texts[text], "%s: %s\n", name, value);
        }
    }
}

/* An address only tells which of several proxies was asked. */
static size_t length_of_site(const char *host)
{
    size_t length = strcspn(host, ":");
    bool is_address =
        *host == '[' || strspn(host, "0123456789.") == length ||
        (length == strlen("localhost") && strncasecmp(host, "localhost", length) == 0);
    return is_address ? 0 : length;
}

/* In an order of their own, since clients keep none. */
static void add_personal(struct ow_text *credentials, const struct ow_message *request,
                         const struct ow_proxy_options *options, enum ow_key_source source)
{
    json_t *found = NULL;
    for (const char *header = request->headers; *header; header = ow_header_next(header)) {
        if (is_commonplace(header))
            continue;
        const char *value = ow_header_value(header);
        char *name = ow_lower_copy(header);
        for (char *at = name; (at = strchr(at, '_'));)
            *at = '-';
        bool is_host = ow_same(name, "x-forwarded-host");
        size_t length = is_host ? length_of_site(value) : strlen(value);
        bool counts = length > 0 && (is_host || has_part(name, personal, OW_COUNT(personal))) &&
                      !has_part(name, impersonal, OW_COUNT(impersonal)) &&
                      !is_listed(header, options);
        /* A webhook is signed anew at each delivery. */
        if (source == OW_KEY_NAMED && strstr(name, "signature"))
            length = 0;
        char *line = counts ? ow_format("%s: %.*s", name, (int)length, value) : NULL;
        free(name);
        if (!line)
            continue;
        for (char *at = line; is_host && *at; at++)
            *at = (char)tolower((unsigned char)*at);
        found = found ? found : json_object();
        json_object_set_new(found, ow_sha256(line, strlen(line)).text, json_true());
        free(line);
    }
    if (found)
        ow_text_add_canonical_json(credentials, found);
    json_decref(found);
}

static void name_by_digest(char caller[OW_ID_BYTES_MAX + 1], const char *bytes, size_t length)
{
    if (length > 0)
        snprintf(caller, OW_ID_BYTES_MAX + 1, DIGESTED_CALLER "%.*s", CALLER_DIGITS,
                 ow_sha256(bytes, length).text);
    else
        memcpy(caller, OW_LOCAL_CALLER, sizeof OW_LOCAL_CALLER);
}

void ow_caller_by_credentials(const struct ow_message *request,
                              const struct ow_proxy_options *options, struct ow_key *out)
{
    struct ow_text texts[2] = {{0}, {0}};
    for (size_t i = 0; i < OW_COUNT(usual_credentials); i++)
        add_listed(texts, request, usual_credentials[i], options->credential_cookies);
    for (size_t i = 0; i < json_array_size(options->credential_headers); i++)
        add_listed(texts, request,
                   json_string_value(json_array_get(options->credential_headers, i)), NULL);
    add_personal(&texts[0], request, options, out->source);
    name_by_digest(out->caller, texts[0].bytes, texts[0].length);
    name_by_digest(out->former_caller, texts[1].bytes, texts[1].length);
    ow_text_free(&texts[0]);
    ow_text_free(&texts[1]);
}

void ow_caller_by_scope(const char *scope, bool is_plain, const struct ow_proxy_options *options,
                        struct ow_key *out)
{
    if (is_plain && !ow_starts_with(scope, DIGESTED_CALLER) &&
        !is_listed(options->scope_header, options))
        memcpy(out->caller, scope, strlen(scope) + 1);
    else
        name_by_digest(out->caller, scope, strlen(scope));
    memcpy(out->former_caller, out->caller, sizeof out->caller);
}
