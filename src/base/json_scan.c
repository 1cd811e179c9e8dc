#include "base/json_scan.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"

static bool take_any(struct ow_scan_cursor *cursor, const char *set)
{
    bool fits = cursor->at < cursor->end && *cursor->at && strchr(set, *cursor->at);
    cursor->at += fits;
    return fits;
}

static bool take_run(struct ow_scan_cursor *cursor, const char *set)
{
    const char *start = cursor->at;
    while (take_any(cursor, set))
        continue;
    return cursor->at > start;
}

static void skip_space(struct ow_scan_cursor *cursor)
{
    if (cursor->at < cursor->end && *cursor->at <= ' ')
        take_run(cursor, " \t\r\n");
}

bool ow_scan_mark(struct ow_scan_cursor *cursor, const char *mark)
{
    skip_space(cursor);
    bool is_there = take_any(cursor, mark);
    skip_space(cursor);
    return is_there;
}

static bool take_word(struct ow_scan_cursor *cursor, const char *word)
{
    size_t length = strlen(word);
    bool fits =
        (size_t)(cursor->end - cursor->at) >= length && memcmp(cursor->at, word, length) == 0;
    cursor->at += fits ? length : 0;
    return fits;
}

static bool take_number(struct ow_scan_cursor *cursor)
{
    static const char digits[] = "0123456789";
    take_any(cursor, "-");
    if (!take_any(cursor, "0") && !take_run(cursor, digits))
        return false;
    if (take_any(cursor, ".") && !take_run(cursor, digits))
        return false;
    if (!take_any(cursor, "eE"))
        return true;
    take_any(cursor, "+-");
    return take_run(cursor, digits);
}

static bool take_escape(struct ow_scan_cursor *cursor)
{
    if (!take_any(cursor, "u"))
        return take_any(cursor, "\"\\/bfnrt");
    for (int i = 0; i < 4; i++)
        if (cursor->at == cursor->end || !isxdigit((unsigned char)*cursor->at++))
            return false;
    return true;
}

static bool take_string(struct ow_scan_cursor *cursor)
{
    if (!take_any(cursor, "\""))
        return false;
    do {
        cursor->at += ow_json_plain_length(cursor->at, (size_t)(cursor->end - cursor->at));
        if (take_any(cursor, "\""))
            return true;
    } while (take_any(cursor, "\\") && take_escape(cursor));
    return false;
}

static bool take_value(struct ow_scan_cursor *cursor, int depth)
{
    if (cursor->at == cursor->end || depth > OW_SCAN_DEPTH_MAX)
        return false;
    if (*cursor->at == '"')
        return take_string(cursor);
    bool is_object = *cursor->at == '{';
    if (!take_any(cursor, "{["))
        return take_word(cursor, "true") || take_word(cursor, "false") ||
               take_word(cursor, "null") || take_number(cursor);
    const char *closer = is_object ? "}" : "]";
    skip_space(cursor);
    if (take_any(cursor, closer))
        return true;
    do {
        if (is_object && !(take_string(cursor) && ow_scan_mark(cursor, ":")))
            return false;
        if (!take_value(cursor, depth + 1))
            return false;
    } while (ow_scan_mark(cursor, ","));
    return take_any(cursor, closer);
}

bool ow_scan_value(struct ow_scan_cursor *cursor)
{
    return take_value(cursor, 0);
}

/* Jansson reads every number and escape. It is spared only the strings that need no reading. */
static json_t *make_scalar(struct ow_scan_cursor *cursor)
{
    const char *start = cursor->at;
    if (!ow_scan_value(cursor))
        return NULL;
    size_t length = (size_t)(cursor->at - start);
    if (*start == '"' && !memchr(start, '\\', length))
        return ow_utf8_prefix(start, length) == length ? json_stringn_nocheck(start + 1, length - 2)
                                                       : NULL;
    json_t *value = NULL;
    struct ow_error ignored;
    ow_json_parse(start, length, &value, &ignored);
    return value;
}

static json_t *make_value(struct ow_scan_cursor *cursor, int depth);

static bool add_member(struct ow_scan_cursor *cursor, json_t *object, int depth)
{
    json_t *name = cursor->at < cursor->end && *cursor->at == '"' ? make_scalar(cursor) : NULL;
    const char *key = ow_c_string(name);
    bool is_added = key && !json_object_get(object, key) && ow_scan_mark(cursor, ":") &&
                    json_object_set_new_nocheck(object, key, make_value(cursor, depth)) == 0;
    json_decref(name);
    return is_added;
}

static json_t *make_value(struct ow_scan_cursor *cursor, int depth)
{
    if (depth >= OW_SCAN_DEPTH_MAX)
        return NULL;
    bool is_object = take_any(cursor, "{");
    if (!is_object && !take_any(cursor, "["))
        return make_scalar(cursor);
    json_t *container = is_object ? json_object() : json_array();
    const char *closer = is_object ? "}" : "]";
    if (ow_scan_mark(cursor, closer))
        return container;
    bool is_sound = true;
    do
        is_sound = is_object ? add_member(cursor, container, depth + 1)
                             : json_array_append_new(container, make_value(cursor, depth + 1)) == 0;
    while (is_sound && ow_scan_mark(cursor, ","));
    if (is_sound && take_any(cursor, closer))
        return container;
    json_decref(container);
    return NULL;
}

json_t *ow_scan_document(const char *bytes, size_t length)
{
    struct ow_scan_cursor cursor = {bytes, bytes + length};
    if (ow_json_is_too_dense(bytes, length))
        return NULL;
    skip_space(&cursor);
    json_t *value = make_value(&cursor, 0);
    skip_space(&cursor);
    if (cursor.at == cursor.end)
        return value;
    json_decref(value);
    return NULL;
}
