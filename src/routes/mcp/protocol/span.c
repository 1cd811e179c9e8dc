#include "routes/mcp/protocol/span.h"

#include <string.h>

#include "base/json.h"
#include "base/json_scan.h"

struct ow_span ow_span_of(const char *string)
{
    return (struct ow_span){string, strlen(string)};
}

struct ow_span ow_span_of_text(const struct ow_text *text)
{
    return (struct ow_span){text->bytes, text->length};
}

bool ow_span_is_json(struct ow_span span)
{
    if (span.length == 0)
        return false;
    struct ow_scan_cursor cursor = {span.bytes, span.bytes + span.length};
    return ow_scan_value(&cursor) && cursor.at == cursor.end;
}

bool ow_span_is(struct ow_span span, const char *literal)
{
    return span.bytes && span.length == strlen(literal) &&
           memcmp(span.bytes, literal, span.length) == 0;
}

bool ow_span_is_object(struct ow_span span)
{
    return span.length > 0 && *span.bytes == '{';
}

bool ow_span_is_list(struct ow_span span)
{
    return span.length > 0 && *span.bytes == '[';
}

/* Moves `*part` to the next key, value or element of a container. */
static bool step(struct ow_span container, struct ow_span *part)
{
    struct ow_scan_cursor cursor = {part->bytes ? part->bytes + part->length : container.bytes + 1,
                                    container.bytes + container.length};
    ow_scan_mark(&cursor, ",:");
    part->bytes = cursor.at;
    bool is_there = ow_scan_value(&cursor);
    part->length = (size_t)(cursor.at - part->bytes);
    return is_there;
}

bool ow_span_next_member(struct ow_span object, struct ow_span *key, struct ow_span *value)
{
    *key = *value;
    if (!ow_span_is_object(object) || !step(object, key))
        return false;
    *value = *key;
    return step(object, value);
}

static bool is_named(struct ow_span key, const char *name)
{
    if (!memchr(key.bytes, '\\', key.length))
        return ow_span_is((struct ow_span){key.bytes + 1, key.length - 2}, name);
    char *decoded = ow_span_string(key);
    bool is_same = ow_same(decoded, name);
    free(decoded);
    return is_same;
}

struct ow_span ow_span_member(struct ow_span object, const char *name)
{
    struct ow_span found = {0};
    for (struct ow_span key, value = {0}; ow_span_next_member(object, &key, &value);)
        if (is_named(key, name))
            found = value;
    return found;
}

bool ow_span_next(struct ow_span list, struct ow_span *item)
{
    return ow_span_is_list(list) && step(list, item);
}

json_t *ow_span_parse(struct ow_span span)
{
    return span.bytes ? ow_scan_document(span.bytes, span.length) : NULL;
}

char *ow_span_string(struct ow_span span)
{
    json_t *value = span.length > 0 && *span.bytes == '"' ? ow_span_parse(span) : NULL;
    char *copy = ow_copy(ow_c_string(value));
    json_decref(value);
    return copy;
}

static void add_member(struct ow_text *text, size_t start, struct ow_span key, struct ow_span old,
                       const char *const *rest, struct ow_span value)
{
    if (text->length > start)
        ow_text_add(text, ",");
    ow_text_add_bytes(text, key.bytes, key.length);
    ow_text_add(text, ":");
    if (rest && *rest)
        ow_text_add_edited(text, old, rest, value);
    else
        ow_text_add_bytes(text, value.bytes, value.length);
}

void ow_text_add_edited(struct ow_text *text, struct ow_span object, const char *const *path,
                        struct ow_span value)
{
    bool stays = value.bytes || path[1];
    bool was_there = false;
    ow_text_add(text, "{");
    size_t start = text->length;
    for (struct ow_span key, old = {0}; ow_span_next_member(object, &key, &old);) {
        bool is_ours = is_named(key, *path);
        was_there |= is_ours;
        if (!is_ours)
            add_member(text, start, key, old, NULL, old);
        else if (stays)
            add_member(text, start, key, old, path + 1, value);
    }
    if (!was_there && value.bytes) {
        char *key = ow_format("\"%s\"", *path);
        add_member(text, start, ow_span_of(key), (struct ow_span){0}, path + 1, value);
        free(key);
    }
    ow_text_add(text, "}");
}

void ow_text_edit(struct ow_text *text, const char *const *path, struct ow_span value)
{
    struct ow_text edited = {0};
    ow_text_add_edited(&edited, ow_span_of_text(text), path, value);
    ow_text_free(text);
    *text = edited;
}
