#include "doors/proxy/content.h"

#include <event2/http.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/json_scan.h"
#include "base/json_write.h"
#include "config/credentials.h"
#include "config/hiding.h"

enum { SHOWN_PATH_BYTES_MAX = 500, SHOWN_DOCUMENT_DEPTH_MAX = 8 };

static const char *type_of(const struct ow_message *request)
{
    const char *type = ow_message_header(request, "Content-Type");
    return type ? type : "";
}

static bool is_json(const struct ow_message *request)
{
    const char *type = type_of(request);
    size_t length = strcspn(type, "; \t");
    return length > 5 && strchr("/+", type[length - 5]) &&
           strncasecmp(type + length - 4, "json", 4) == 0;
}

/* Clients draw a new boundary each time, so only the parts between count. False if it has none. */
static bool add_parts(struct ow_text *compared, const struct ow_message *request)
{
    const char *type = type_of(request);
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

json_t *ow_content_of(const struct ow_message *request, bool as_bytes)
{
    char *path = ow_excerpt(request->second, strcspn(request->second, "?"), SHOWN_PATH_BYTES_MAX);
    json_t *content = json_object();
    ow_json_set_text(content, "method", request->first);
    ow_json_set_text(content, "path", path);
    ow_json_set_text(content, "digest", digest_of(request, as_bytes).text);
    free(path);
    return content;
}

static bool is_form(const struct ow_message *request)
{
    return strcasestr(type_of(request), "x-www-form-urlencoded") != NULL;
}

/* Clients often send JSON under one of the other types. */
bool ow_may_have_fields(const struct ow_message *head)
{
    const char *type = type_of(head);
    return is_json(head) || is_form(head) || !*type || strncasecmp(type, "text/plain", 10) == 0;
}

/* A new object. Of a name that is there twice it has the last, and of what is no text nothing. */
static json_t *form_fields(const char *bytes, size_t length)
{
    json_t *fields = json_object();
    char *pairs = ow_must(strndup(bytes, length));
    for (char *rest = pairs, *value; (value = strsep(&rest, "&"));) {
        char *name = ow_must(evhttp_uridecode(strsep(&value, "="), true, NULL));
        char *text = ow_must(evhttp_uridecode(value ? value : "", true, NULL));
        if (*name)
            json_object_set_new(fields, name, json_string(text));
        free(text);
        free(name);
    }
    free(pairs);
    return fields;
}

json_t *ow_body_fields(const struct ow_message *request)
{
    static const char mark[] = "\uFEFF";
    if (!ow_may_have_fields(request))
        return NULL;
    size_t start =
        request->body_length >= strlen(mark) && memcmp(request->body, mark, strlen(mark)) == 0
            ? strlen(mark)
            : 0;
    json_t *fields = ow_scan_document(request->body + start, request->body_length - start);
    /* `curl -d` calls anything a form. */
    bool is_document = request->body_length > start && strchr("{[<", request->body[start]);
    return fields || is_document || !is_form(request)
               ? fields
               : form_fields(request->body, request->body_length);
}

static json_t *header_fields(const struct ow_message *request)
{
    json_t *fields = json_object();
    for (const char *header = request->headers; *header; header = ow_header_next(header)) {
        char *name = ow_lower_copy(header);
        json_object_set_new(fields, name, json_string(ow_header_value(header)));
        free(name);
    }
    return fields;
}

/* NULL for a body that is no text, or is nested past the limit. */
static json_t *body_of(const struct ow_message *request, const struct ow_limits *limits)
{
    json_t *body = ow_body_fields(request);
    if (!body)
        return request->body_length > 0 ? json_stringn(request->body, request->body_length) : NULL;
    if (ow_json_depth(body) < limits->json_depth)
        return body;
    json_decref(body);
    return NULL;
}

static void hide_fields(json_t *fields, bool (*is_secret)(const char *name),
                        struct ow_secrets *found)
{
    for (void *each = json_object_iter(fields); each; each = json_object_iter_next(fields, each))
        if (is_secret(json_object_iter_key(each))) {
            ow_secrets_add(found, json_string_value(json_object_iter_value(each)));
            json_object_iter_set_new(fields, each, json_string(OW_HIDDEN));
        }
}

/* A form's value may be a document, with credentials of its own. */
static void open_documents(json_t *fields)
{
    for (void *each = json_object_iter(fields); each; each = json_object_iter_next(fields, each)) {
        const char *text = json_string_value(json_object_iter_value(each));
        json_t *document = text && *text == '{' ? ow_scan_document(text, strlen(text)) : NULL;
        if (document && ow_json_depth(document) < SHOWN_DOCUMENT_DEPTH_MAX)
            json_object_iter_set(fields, each, document);
        else if (text && *text == '{')
            json_object_iter_set_new(fields, each, json_string(OW_HIDDEN));
        json_decref(document);
    }
}

/* OAuth's `code` can be traded for a token. */
static bool is_secret_parameter(const char *name)
{
    return ow_names_credential(name) || ow_same(name, "code");
}

static json_t *hidden_copy(const json_t *parts, const struct ow_config *config)
{
    struct ow_secrets found = {0};
    json_t *copy = json_deep_copy(parts);
    /* Credentials in plain text, or among the parts of an upload, have no name to be found by. */
    if (json_is_string(json_object_get(copy, "body")))
        json_object_set_new(copy, "body",
                            json_sprintf("%zu bytes that are neither JSON nor a form",
                                         json_string_length(json_object_get(copy, "body"))));
    hide_fields(json_object_get(copy, "headers"), ow_names_credential, &found);
    hide_fields(json_object_get(copy, "query"), is_secret_parameter, &found);
    open_documents(json_object_get(copy, "query"));
    open_documents(json_object_get(copy, "body"));
    ow_credentials_hide_in_arguments(copy, &found);
    ow_secrets_hide_in(&config->secrets, copy);
    ow_secrets_hide_in(&config->environment, copy);
    ow_secrets_free(&found);
    return copy;
}

/* `fields` is such as ".body.id". A list on the way is copied whole. */
static void copy_along(json_t *target, json_t *source, const char *fields)
{
    if (!*fields) {
        json_object_update(target, source);
        return;
    }
    const char *rest = strchrnul(fields + 1, '.');
    char *name = ow_must(strndup(fields + 1, (size_t)(rest - fields) - 1));
    json_t *value = json_object_get(source, name);
    if (!json_is_object(value)) {
        if (!*rest || json_is_array(value))
            json_object_set(target, name, value);
    } else {
        if (!json_is_object(json_object_get(target, name)))
            json_object_set_new(target, name, json_object());
        copy_along(json_object_get(target, name), value, rest);
    }
    free(name);
}

void ow_content_add_parts(json_t *content, const struct ow_message *request, const char *key,
                          const struct ow_proxied_path *path, const struct ow_config *config)
{
    if (!path || (!path->keeps_request && json_array_size(path->used_content) == 0))
        return;
    const char *query = ow_message_query(request);
    json_t *parts = json_pack("{so* so* so so*}", "key", key ? json_string(key) : NULL, "query",
                              *query ? form_fields(query, strlen(query)) : NULL, "headers",
                              header_fields(request), "body", body_of(request, &config->limits));
    if (path->keeps_request)
        json_object_update_new(content, hidden_copy(parts, config));
    for (size_t i = 0; i < json_array_size(path->used_content); i++)
        copy_along(content, parts, json_string_value(json_array_get(path->used_content, i)));
    json_decref(parts);
}
