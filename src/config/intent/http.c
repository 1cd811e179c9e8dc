#include "config/intent/http.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/url.h"
#include "base/words.h"
#include "config/credentials.h"
#include "config/intent/auth.h"
#include "config/intent/signature.h"
#include "config/setting/read.h"

/* RFC 9110's word for a method or a header's name. */
static bool is_token(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("!#$%&'*+-.^_`|~", *at))
            return false;
    return *text;
}

static const char *marked_text(struct ow_loader *loader, const struct ow_setting *setting)
{
    struct ow_text text = {0};
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next) {
        bool is_value = piece->kind == OW_PIECE_PLACEHOLDER;
        for (const char *at = piece->text; !is_value && *at; at++)
            if (*at == ' ' || iscntrl((unsigned char)*at))
                ow_refuse(loader, piece->origin,
                          "a URL cannot hold a space or a line break; write a space as %%20");
        ow_text_add(&text, is_value ? OW_VALUE_MARK : piece->text);
    }
    return ow_keep(loader->memory, ow_text_take(&text));
}

const char *ow_check_url(struct ow_loader *loader, const struct ow_setting *setting)
{
    if (!ow_read_kind(loader, setting, OW_NODE_SCALAR))
        return NULL;
    const char *url = marked_text(loader, setting);
    bool is_http = ow_is_web_address(url);
    const char *host = is_http ? strchr(url, '/') + 2 : url;
    size_t length = strcspn(host, "/?#");
    const char *origin = ow_keep_bytes(loader->memory, url, (size_t)(host - url) + length);
    if (ow_ends_with(origin, OW_VALUE_MARK))
        ow_refuse(loader, setting->origin,
                  "a placeholder cannot choose the host, and is percent-encoded; write the URL out "
                  "up to a slash, as in https://example.com/items/{{result.id}}");
    else if (!is_http || length == 0)
        ow_refuse(loader, setting->origin, "expected a URL that starts with https:// or http://");
    return strstr(origin, OW_VALUE_MARK) ? NULL : origin;
}

static const char *read_method(struct ow_loader *loader, const struct ow_setting *setting,
                               enum ow_call_purpose purpose)
{
    const char *written = ow_read_text(loader, setting, purpose == OW_CALL_SENDS ? "POST" : "GET");
    if (setting && !is_token(written))
        ow_refuse(loader, setting->origin, "expected a method such as POST, but found \"%s\"",
                  written);
    char *method = ow_keep(loader->memory, ow_copy(written));
    for (char *at = method; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return method;
}

void ow_check_header_name(struct ow_loader *loader, const struct ow_setting *header)
{
    if (!is_token(header->key))
        ow_refuse(loader, header->origin, "this cannot be the name of a header");
}

static bool has_header(const struct ow_template *first, const char *name)
{
    while (first && strcasecmp(first->key, name) != 0)
        first = first->next;
    return first != NULL;
}

struct ow_template *ow_read_headers(struct ow_scope *scope, const struct ow_setting *setting)
{
    struct ow_template *headers = ow_compile_named_texts(scope, setting, OW_PLACE_HEADER);
    for (const struct ow_template *header = headers ? headers->first : NULL; header;
         header = header->next) {
        ow_check_header_name(scope->loader, ow_setting_get(setting, header->key));
        if (has_header(header->next, header->key))
            ow_refuse(scope->loader, ow_setting_get(setting, header->key)->origin,
                      "this header is given twice; letter case does not count");
    }
    return headers;
}

static struct ow_template *read_part(struct ow_scope *scope, const struct ow_setting *part,
                                     enum ow_place place)
{
    struct ow_loader *loader = scope->loader;
    struct ow_template *fields = ow_template_new(scope, OW_TEMPLATE_MAP);
    fields->place = place;
    if (!ow_read_one_of(loader, part, OW_WORDS("file", "base64")))
        ow_refuse(loader, part->origin, "this needs \"file\" or \"base64\"");
    for (const struct ow_setting *field = part->first; field; field = field->next) {
        ow_add_field(scope, fields, field, ow_compile_text,
                     ow_same(field->key, "base64") ? OW_PLACE_BASE64 : place);
        if (fields->last)
            fields->last->may_vanish = true;
    }
    return fields;
}

/* A part is a text, or {file or base64, name, type}. */
static struct ow_template *read_multipart(struct ow_scope *scope, const struct ow_setting *setting)
{
    struct ow_loader *loader = scope->loader;
    struct ow_template *parts = ow_template_new(scope, OW_TEMPLATE_MAP);
    for (const struct ow_setting *part = ow_read_first(loader, setting, OW_NODE_MAP); part;
         part = part->next) {
        if (part->kind == OW_NODE_SCALAR) {
            ow_add_field(scope, parts, part, ow_compile_text, OW_PLACE_BODY);
        } else if (ow_read_keys(loader, part, OW_WORDS("file", "base64", "name", "type"), NULL)) {
            ow_add_field(scope, parts, part, read_part, OW_PLACE_HEADER);
        }
    }
    return parts;
}

static struct ow_template *read_body(struct ow_scope *scope, const struct ow_setting *body)
{
    if (ow_same(body->key, "json"))
        return ow_compile_json(scope, body, OW_PLACE_JSON);
    if (ow_same(body->key, "form"))
        return ow_compile_form(scope, body, OW_PLACE_BODY);
    if (ow_same(body->key, "multipart"))
        return read_multipart(scope, body);
    return ow_compile_text(scope, body, OW_PLACE_BODY);
}

void ow_read_http(struct ow_scope *scope, const struct ow_setting *block,
                  enum ow_call_purpose purpose, struct ow_template *request)
{
    struct ow_loader *loader = scope->loader;
    const char *method = read_method(loader, ow_setting_get(block, "method"), purpose);
    ow_template_add(request, "method", ow_template_fixed(scope, method, false));

    const struct ow_setting *url = ow_require(loader, block, "url");
    ow_template_add(request, "url", ow_compile_text(scope, url, OW_PLACE_URL));
    ow_check_url(loader, url);
    ow_add_field(scope, request, ow_setting_get(block, "follow"), ow_compile_text, OW_PLACE_HEADER);

    struct ow_template *headers = ow_read_headers(scope, ow_setting_get(block, "headers"));
    const struct ow_setting *auth = ow_setting_get(block, "auth");
    ow_template_add(request, "auth", ow_read_auth(scope, block));
    ow_template_add(request, "headers", headers);

    const struct ow_setting *body =
        ow_read_one_of(loader, block, OW_WORDS("json", "form", "body", "file", "multipart"));
    const struct ow_setting *signature = ow_setting_get(block, "signature");
    ow_template_add(request, "signature", ow_read_signature(scope, block));
    if (body && (signature || ow_setting_get(auth, "sigv4")) &&
        ow_word_index(OW_WORDS("file", "multipart"), body->key) >= 0)
        ow_refuse(loader, body->origin, "%s cannot sign such a body",
                  signature ? "signature" : "sigv4");
    if (body)
        ow_template_add(request, body->key, read_body(scope, body));
}
