#include "article/source/writing.h"

#include <string.h>

#include "base/json.h"
#include "base/json_write.h"
#include "config/node.h"
#include "config/yaml.h"

/* JSON is YAML, and quotes every text, so no reader can take `no` or `1.10` for another type. */
static void add_value(struct ow_text *text, const json_t *value)
{
    char *json = ow_json_write(value);
    ow_text_add_json_as_yaml(text, json, strlen(json));
    free(json);
}

static void add_front_matter(struct ow_text *text, json_t *fields)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (fields, key, value) {
        if (*key && !key[strspn(key, "abcdefghijklmnopqrstuvwxyz_")]) {
            ow_text_add(text, key);
        } else {
            json_t *quoted = json_string(key);
            add_value(text, quoted);
            json_decref(quoted);
        }
        ow_text_add(text, ": ");
        add_value(text, value);
        ow_text_add(text, "\n");
    }
}

/* YAML limits the length of a key, and our reader limits depth and size. */
static enum ow_code check_readable(const struct ow_text *front_matter, struct ow_error *err)
{
    json_t *read = NULL;
    if (ow_yaml_to_json(front_matter->bytes, front_matter->length, "front matter", 1, &read, err) !=
        OW_OK)
        return ow_fail(err, OW_INVALID, "content.meta cannot be written as %s", err->message);
    json_decref(read);
    return OW_OK;
}

enum ow_code ow_article_source(const json_t *content, const char *slug, json_t **out,
                               struct ow_error *err)
{
    json_t *meta = json_object_get(content, "meta");
    json_t *fields = json_pack("{s:s, s:s}", "title", ow_json_text(content, "title"), "slug", slug);
    json_t *others = json_deep_copy(meta); /* Other threads may be reading the original. */
    json_object_update_missing(fields, others);
    struct ow_text text = {0};
    ow_text_add(&text, "---\n");
    add_front_matter(&text, fields);
    enum ow_code code = check_readable(&text, err);
    if (code == OW_OK) {
        ow_text_add(&text, "---\n\n");
        ow_text_add(&text, ow_json_text(content, "markdown"));
        *out = json_stringn_nocheck(text.bytes, text.length);
    }
    ow_text_free(&text);
    json_decref(others);
    json_decref(fields);
    return code;
}
