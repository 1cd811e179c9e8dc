#include "config/intent/signature.h"

#include <string.h>
#include <strings.h>

#include "base/base64.h"
#include "base/json.h"
#include "base/words.h"
#include "config/intent/http.h"
#include "config/setting/read.h"

#define HEADER "header:"

static void require_header(struct ow_loader *loader, const struct ow_setting *pattern,
                           const struct ow_setting *block, const char *name)
{
    const struct ow_setting *header =
        ow_read_first(loader, ow_setting_get(block, "headers"), OW_NODE_MAP);
    while (header && strcasecmp(header->key, name) != 0)
        header = header->next;
    if (!header)
        ow_refuse(loader, pattern->origin, "the request's `headers` have no \"%s\"", name);
}

/* A list in which the odd items are what stood in braces. */
static json_t *read_pattern(struct ow_loader *loader, const struct ow_setting *block,
                            const struct ow_setting *setting, const char *fallback,
                            const char *const *words)
{
    json_t *parts = json_array();
    for (const char *rest = ow_read_text(loader, setting, fallback); *rest;) {
        bool is_name = json_array_size(parts) % 2;
        size_t length = strcspn(rest, is_name ? "}" : "{");
        const char *part = ow_keep_bytes(loader->memory, rest, length);
        if (is_name && ow_starts_with(part, HEADER))
            require_header(loader, setting, block, part + strlen(HEADER));
        else if (is_name && ow_word_index(words, part) < 0)
            ow_refuse_word(loader, setting->origin, "part", part, words);
        json_array_append_new(parts, json_string(part));
        rest += length + (rest[length] != '\0');
    }
    return parts;
}

/* Such a secret often has a label, as in whsec_BASE64. */
static void read_key(struct ow_loader *loader, const struct ow_setting *setting, json_t *terms)
{
    const char *secret = ow_read_text(loader, setting, "");
    const char *label_end = strrchr(secret, '_');
    struct ow_text key = {0};
    ow_secrets_add(loader->secrets, secret);
    if (ow_same(setting->key, "secret")) {
        ow_text_add_base64(&key, secret, strlen(secret));
        ow_json_set_text(terms, "key", key.bytes);
    } else {
        secret = label_end ? label_end + 1 : secret;
        ow_json_set_text(terms, "key", secret);
        if (!ow_text_add_from_base64(&key, secret, strlen(secret)) || key.length == 0)
            ow_refuse(loader, setting->origin, "this is not in base64; copy all of it");
    }
    ow_text_free(&key);
}

static void read_word(struct ow_loader *loader, const struct ow_setting *setting, const char *key,
                      const char *const *words, json_t *terms)
{
    ow_json_set_text(terms, key,
                     words[ow_read_word(loader, ow_setting_get(setting, key), words, 0)]);
}

static json_t *read_headers(struct ow_loader *loader, const struct ow_setting *block,
                            const struct ow_setting *setting)
{
    json_t *headers = json_object();
    bool is_sent = false;
    for (const struct ow_setting *header = ow_read_first(loader, setting, OW_NODE_MAP); header;
         header = header->next) {
        const char *text = ow_read_text(loader, header, "");
        const char *objection = ow_place_forbids_text(OW_PLACE_HEADER, text, strlen(text));
        if (objection)
            ow_refuse(loader, header->origin, "this %s", objection);
        ow_check_header_name(loader, header);
        is_sent = is_sent || strstr(text, "{signature}");
        json_object_set_new(headers, header->key,
                            read_pattern(loader, block, header, "", OW_WORDS("signature", "time")));
    }
    if (setting && !is_sent)
        ow_refuse(loader, setting->origin, "one of these must hold {signature}");
    return headers;
}

struct ow_template *ow_read_signature(struct ow_scope *scope, const struct ow_setting *block)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *setting = ow_setting_get(block, "signature");
    const char *const *keys = OW_WORDS("secret", "base64_secret");
    if (!ow_read_keys(loader, setting, keys, OW_WORDS("algorithm", "encoding", "text", "headers")))
        return NULL;
    json_t *terms = ow_keep_json(loader->memory, json_object());
    const struct ow_setting *key = ow_read_one_of(loader, setting, keys);
    if (key)
        read_key(loader, key, terms);
    else
        ow_refuse(loader, setting->origin, "this needs \"secret\" or \"base64_secret\"");
    read_word(loader, setting, "algorithm", OW_WORDS("sha256", "sha512", "sha1"), terms);
    read_word(loader, setting, "encoding", OW_WORDS("hex", "base64"), terms);
    json_object_set_new(terms, "text",
                        read_pattern(loader, block, ow_setting_get(setting, "text"), "{body}",
                                     OW_WORDS("body", "time", "method", "path")));
    json_object_set_new(terms, "headers",
                        read_headers(loader, block, ow_require(loader, setting, "headers")));
    struct ow_template *template = ow_template_new(scope, OW_TEMPLATE_CONSTANT);
    template->constant = terms;
    return template;
}
