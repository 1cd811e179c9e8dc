#include "doors/proxy/key.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/json_write.h"
#include "base/words.h"
#include "config/proxied.h"
#include "doors/proxy/caller.h"
#include "doors/proxy/content.h"
#include "doors/proxy/request.h"

#define KEY_HEADER "Idempotency-Key"

enum { RANDOM_BYTES_MIN = 20, RANDOM_TURNS_MIN = 6 };

bool ow_is_read(const struct ow_message *request)
{
    static const char *const methods[] = {"GET",    "HEAD",   "OPTIONS", "TRACE", "PROPFIND",
                                          "REPORT", "SEARCH", "QUERY",   NULL};
    return ow_word_index(methods, request->first) >= 0;
}

/* The name of the first of the user's that it has; or NULL. */
static const char *named_header(const struct ow_message *head,
                                const struct ow_proxy_options *options)
{
    for (size_t i = 0; i < json_array_size(options->key_headers); i++) {
        const char *name = json_string_value(json_array_get(options->key_headers, i));
        if (ow_message_header(head, name))
            return name;
    }
    return NULL;
}

static const char *usual_header(const struct ow_message *head)
{
    if (ow_message_header(head, KEY_HEADER))
        return KEY_HEADER;
    return ow_message_header(head, "X-" KEY_HEADER) ? "X-" KEY_HEADER : NULL;
}

static bool is_known_by_content(const struct ow_message *head,
                                const struct ow_proxy_options *options)
{
    char *line = options->by_content ? ow_request_line(head) : NULL;
    bool fits = false;
    for (size_t i = 0; i < json_array_size(options->by_content); i++)
        fits |= ow_request_fits(json_string_value(json_array_get(options->by_content, i)), line);
    free(line);
    return fits;
}

bool ow_may_be_guarded(const struct ow_message *head, const struct ow_proxy_options *options)
{
    return !ow_is_read(head) &&
           (options->requires_key || usual_header(head) || named_header(head, options) ||
            (options->key_fields && ow_may_have_fields(head)) ||
            is_known_by_content(head, options));
}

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

static enum ow_code take_key(const char *key, enum ow_key_source source, struct ow_key *out,
                             struct ow_error *err)
{
    out->source = source;
    out->is_random = is_random(key);
    size_t length = strlen(key);
    if (length >= 2 && key[0] == '"' && key[length - 1] == '"') {
        key++;
        length -= 2;
    }
    if (length == 0 || length > OW_KEY_BYTES_MAX)
        return ow_fail(err, OW_INVALID, "an idempotency key has 1 to %d bytes; nothing was sent",
                       OW_KEY_BYTES_MAX);
    memcpy(out->text, key, length);
    if (is_plain(key, length))
        memcpy(out->id, key, length);
    else
        snprintf(out->id, sizeof out->id, "key~%.32s", ow_sha256(key, length).text);
    return OW_OK;
}

/* The upstream may read what we cannot, such as JSON with half a character in it. */
static bool may_hide(const struct ow_message *request, const char *pointer)
{
    const char *name = strrchr(pointer, '/') + 1;
    return ow_may_have_fields(request) && request->body_length > 0 &&
           (ow_message_header(request, "Content-Encoding") ||
            memmem(request->body, request->body_length, name, strlen(name)));
}

/* `key` stays empty if the body has none of the user's fields. */
static enum ow_code read_field(const struct ow_message *request, const json_t *pointers,
                               struct ow_text *key, struct ow_error *err)
{
    json_t *fields =
        ow_message_header(request, "Content-Encoding") ? NULL : ow_body_fields(request);
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && key->length == 0 && i < json_array_size(pointers); i++) {
        const char *pointer = json_string_value(json_array_get(pointers, i));
        const json_t *value = fields ? ow_json_pointer(fields, pointer) : NULL;
        if (json_is_string(value) || ow_json_is_number(value))
            ow_text_add_spelled(key, value);
        if (fields ? strlen(ow_text_string(key)) != key->length : may_hide(request, pointer))
            code = ow_fail(err, OW_INVALID,
                           "the key at %s cannot be read: the body is compressed, or is not valid "
                           "JSON in UTF-8 with each name once. Nothing was sent",
                           pointer);
    }
    json_decref(fields);
    return code;
}

/* The user's choice comes first: an SDK may make up a new Idempotency-Key for the same action. */
enum ow_code ow_key_read(const struct ow_message *request, const struct ow_proxy_options *options,
                         struct ow_key *out, struct ow_error *err)
{
    *out = (struct ow_key){0};
    if (ow_is_read(request))
        return OW_OK;
    const char *named = named_header(request, options);
    const char *header = named ? named : usual_header(request);
    struct ow_text field = {0};
    const char *value = "";
    enum ow_code code = OW_OK;
    if (!named && options->key_fields &&
        read_field(request, options->key_fields, &field, err) != OW_OK) {
        code = err->code;
    } else if (field.length > 0) {
        code = take_key(field.bytes, OW_KEY_NAMED, out, err);
    } else if (!header && is_known_by_content(request, options)) {
        char *id = ow_id_new("request");
        code = take_key(id, OW_KEY_CONTENT, out, err);
        free(id);
    } else if (header || options->requires_key) {
        code = only_value(request, header ? header : KEY_HEADER, &value, err);
        if (code == OW_OK)
            code = take_key(value, named ? OW_KEY_NAMED : OW_KEY_USUAL, out, err);
    }
    ow_text_free(&field);
    return code;
}

enum ow_code ow_key_read_callers(const struct ow_message *request,
                                 const struct ow_proxy_options *options, struct ow_key *out,
                                 struct ow_error *err)
{
    const char *scope = "";
    if (!options->scope_header)
        ow_caller_by_credentials(request, options, out);
    else if (only_value(request, options->scope_header, &scope, err) == OW_OK)
        ow_caller_by_scope(scope, is_plain(scope, strlen(scope)), options, out);
    else
        return err->code;
    return OW_OK;
}
