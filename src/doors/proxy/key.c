#include "doors/proxy/key.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/json_write.h"
#include "doors/proxy/caller.h"
#include "routes/mcp/protocol/scan.h"

enum {
    SHOWN_PATH_BYTES_MAX = 500,
    KEY_BYTES_MAX = 255,
    RANDOM_BYTES_MIN = 20,
    RANDOM_TURNS_MIN = 6
};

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

/* A UUID, or a long run in which digits, capitals and small letters keep taking turns. */
static bool is_random(const char *key)
{
    size_t turns = 0;
    for (const unsigned char *at = (const unsigned char *)key; at[0] && at[1]; at++)
        turns += isalnum(at[0]) && isalnum(at[1]) &&
                 (!isdigit(at[0]) != !isdigit(at[1]) || (islower(at[0]) && isupper(at[1])));
    return fnmatch("*????????"
                   "-????"
                   "-????"
                   "-????"
                   "-????????????*",
                   key, 0) == 0 ||
           (strlen(key) >= RANDOM_BYTES_MIN && turns >= RANDOM_TURNS_MIN);
}

static enum ow_code read_id(const struct ow_message *request, struct ow_key *out,
                            struct ow_error *err)
{
    const char *key = "";
    bool is_other = !ow_header_find(request->headers, OW_KEY_HEADER) &&
                    ow_header_find(request->headers, OW_OTHER_KEY_HEADER);
    if (only_value(request, is_other ? OW_OTHER_KEY_HEADER : OW_KEY_HEADER, &key, err) != OW_OK)
        return err->code;
    out->is_random = is_random(key);
    size_t length = strlen(key);
    if (length >= 2 && key[0] == '"' && key[length - 1] == '"') {
        key++;
        length -= 2;
    }
    if (length == 0 || length > KEY_BYTES_MAX)
        return ow_fail(err, OW_INVALID, "an " OW_KEY_HEADER " has 1 to %d bytes; nothing was sent",
                       KEY_BYTES_MAX);
    if (is_plain(key, length))
        snprintf(out->id, sizeof out->id, "%.*s", (int)length, key);
    else
        snprintf(out->id, sizeof out->id, "key~%.32s", ow_sha256(key, length).text);
    return OW_OK;
}

enum ow_code ow_key_read(const struct ow_message *request, const struct ow_proxy_options *options,
                         struct ow_key *out, struct ow_error *err)
{
    const char *scope = NULL;
    if (read_id(request, out, err) != OW_OK ||
        (options->scope_header && only_value(request, options->scope_header, &scope, err) != OW_OK))
        return err->code;
    if (scope)
        ow_caller_by_scope(scope, is_plain(scope, strlen(scope)), options, out);
    else
        ow_caller_by_credentials(request, options, out);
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

/* Clients draw a new boundary each time, so only the parts between count. False if it has none. */
static bool add_parts(struct ow_text *compared, const struct ow_message *request)
{
    const char *header = ow_header_find(request->headers, "Content-Type");
    const char *type = header ? ow_header_value(header) : "";
    const char *name =
        strncasecmp(type, "multipart/", 10) == 0 ? strcasestr(type, "boundary=") : NULL;
    if (!name)
        return false;
    name += strlen("boundary=");
    size_t length = *name == '"' ? strcspn(++name, "\"") : strcspn(name, "; \t");
    char *boundary = ow_format("--%.*s", (int)length, name);
    const char *end = request->body + request->body_length;
    for (const char *part = request->body, *next = part; next;
         part = next ? next + length + 2 : end) {
        next = memmem(part, (size_t)(end - part), boundary, length + 2);
        size_t size = (size_t)((next ? next : end) - part);
        ow_text_printf(compared, "%zu:", size);
        ow_text_add_bytes(compared, part, size);
    }
    free(boundary);
    return true;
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
    else if (as_bytes || !add_parts(&compared, request))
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
