#include "doors/proxy/key.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/json_write.h"
#include "routes/mcp/protocol/scan.h"

#define DIGESTED_CALLER "proxy:"

enum { CALLER_DIGITS = 32, SHOWN_PATH_BYTES_MAX = 500 };

static const char *const usual_credentials[] = {"Authorization", "X-Api-Key", "Cookie"};

/* The header's value, which must be there once and not be empty. */
static enum ow_code only_value(const struct ow_message *request, const char *name, const char **out,
                               struct ow_error *err)
{
    const char *header = ow_header_find(request->headers, name);
    if (!header || !*ow_header_value(header) || ow_header_find(ow_header_next(header), name))
        return ow_fail(err, OW_INVALID, "this request needs one %s header; nothing was sent", name);
    *out = ow_header_value(header);
    return OW_OK;
}

/* The characters of an id, and those that base64 adds. */
static bool is_plain(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr("._:-+/=", text[i]))
            return false;
    return length > 0 && length <= OW_ID_BYTES_MAX;
}

static enum ow_code read_id(const struct ow_message *request, struct ow_key *out,
                            struct ow_error *err)
{
    const char *key = "";
    if (only_value(request, OW_KEY_HEADER, &key, err) != OW_OK)
        return err->code;
    size_t length = strlen(key);
    if (length >= 2 && key[0] == '"' && key[length - 1] == '"') {
        key++;
        length -= 2;
    }
    if (!is_plain(key, length))
        return ow_fail(err, OW_INVALID,
                       "an " OW_KEY_HEADER " is 1 to %d of A-Z a-z 0-9 . _ : - + / = and may be in "
                       "quotes; nothing was sent",
                       OW_ID_BYTES_MAX);
    memcpy(out->id, key, length);
    out->id[length] = '\0';
    return OW_OK;
}

static void add_cookies(struct ow_text *credentials, const char *header_value, const char *name)
{
    size_t name_length = strlen(name);
    for (const char *pair = header_value; *(pair += strspn(pair, "; \t"));) {
        size_t length = strcspn(pair, ";");
        if (strncmp(pair, name, name_length) == 0 && pair[name_length] == '=')
            ow_text_printf(credentials, "Cookie: %.*s\n", (int)length, pair);
        pair += length;
    }
}

static void add_credential(struct ow_text *credentials, const struct ow_message *request,
                           const char *name, const json_t *cookies)
{
    for (const char *header = request->headers; (header = ow_header_find(header, name));
         header = ow_header_next(header)) {
        if (!cookies || !ow_same(name, "Cookie")) {
            ow_text_printf(credentials, "%s: %s\n", name, ow_header_value(header));
            continue;
        }
        for (size_t i = 0; i < json_array_size(cookies); i++)
            add_cookies(credentials, ow_header_value(header),
                        json_string_value(json_array_get(cookies, i)));
    }
}

static void name_by_digest(struct ow_key *out, const char *bytes, size_t length)
{
    snprintf(out->caller, sizeof out->caller, DIGESTED_CALLER "%.*s", CALLER_DIGITS,
             ow_sha256(bytes, length).text);
}

static void name_by_credentials(const struct ow_message *request,
                                const struct ow_proxy_options *options, struct ow_key *out)
{
    struct ow_text credentials = {0};
    for (size_t i = 0; i < OW_COUNT(usual_credentials); i++)
        add_credential(&credentials, request, usual_credentials[i], options->credential_cookies);
    for (size_t i = 0; i < json_array_size(options->credential_headers); i++)
        add_credential(&credentials, request,
                       json_string_value(json_array_get(options->credential_headers, i)), NULL);
    if (credentials.length > 0)
        name_by_digest(out, credentials.bytes, credentials.length);
    else
        memcpy(out->caller, OW_LOCAL_CALLER, sizeof OW_LOCAL_CALLER);
    ow_text_free(&credentials);
}

static bool is_credential(const char *name, const struct ow_proxy_options *options)
{
    const json_t *added = options->credential_headers;
    bool found = false;
    for (size_t i = 0; i < OW_COUNT(usual_credentials); i++)
        found |= strcasecmp(name, usual_credentials[i]) == 0;
    for (size_t i = 0; i < json_array_size(added); i++)
        found |= strcasecmp(name, json_string_value(json_array_get(added, i))) == 0;
    return found;
}

enum ow_code ow_key_read(const struct ow_message *request, const struct ow_proxy_options *options,
                         struct ow_key *out, struct ow_error *err)
{
    if (read_id(request, out, err) != OW_OK)
        return err->code;
    if (!options->scope_header) {
        name_by_credentials(request, options, out);
        return OW_OK;
    }
    const char *scope = "";
    if (only_value(request, options->scope_header, &scope, err) != OW_OK)
        return err->code;
    size_t length = strlen(scope);
    if (is_plain(scope, length) && !ow_starts_with(scope, DIGESTED_CALLER) &&
        !is_credential(options->scope_header, options))
        memcpy(out->caller, scope, length + 1);
    else
        name_by_digest(out, scope, length);
    return OW_OK;
}

static bool is_json(const struct ow_message *request)
{
    const char *header = ow_header_find(request->headers, "Content-Type");
    const char *type = header ? ow_header_value(header) : "";
    size_t length = strcspn(type, "; \t");
    return length > 5 && strchr("/+", type[length - 5]) &&
           strncasecmp(type + length - 4, "json", 4) == 0;
}

/* A body that is not the JSON that it claims to be is the upstream's to refuse. */
static struct ow_hex digest_of(const struct ow_message *request, bool as_bytes)
{
    struct ow_text compared = {0};
    ow_text_add(&compared, request->second);
    ow_text_add(&compared, "\n");
    json_t *body = !as_bytes && is_json(request)
                       ? ow_scan_document(request->body, request->body_length)
                       : NULL;
    if (body)
        ow_text_add_canonical_json(&compared, body);
    else
        ow_text_add_bytes(&compared, request->body, request->body_length);
    json_decref(body);
    struct ow_hex digest = ow_sha256(compared.bytes, compared.length);
    ow_text_free(&compared);
    return digest;
}

json_t *ow_key_content(const struct ow_message *request, bool as_bytes)
{
    char *path = ow_excerpt(request->second, strcspn(request->second, "?"), SHOWN_PATH_BYTES_MAX);
    json_t *content = json_object();
    ow_json_set_text(content, "method", request->first);
    ow_json_set_text(content, "path", path);
    ow_json_set_text(content, "digest", digest_of(request, as_bytes).text);
    free(path);
    return content;
}
