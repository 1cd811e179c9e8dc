#include "base/json.h"

#include <string.h>

#include "base/text.h"

enum { OBJECT_BYTES_MIN = 6, OBJECTS_UNCOUNTED = 100000 };

static void *allocate(size_t size)
{
    return ow_must(malloc(size));
}

void ow_json_init(void)
{
    json_set_alloc_funcs(allocate, free);
    json_object_seed(0);
    ow_json_number_init();
}

bool ow_json_is_too_dense(const char *bytes, size_t length)
{
    size_t count = 0;
    bool is_in_string = false;
    for (size_t at = 0; length > OBJECTS_UNCOUNTED && at < length; at++) {
        is_in_string ^= bytes[at] == '"';
        count += !is_in_string && bytes[at] == '{';
        at += bytes[at] == '\\';
    }
    return count > OBJECTS_UNCOUNTED && count > length / OBJECT_BYTES_MIN;
}

enum ow_code ow_json_parse(const char *bytes, size_t length, json_t **out, struct ow_error *err)
{
    *out = NULL;
    if (ow_json_is_too_dense(bytes, length))
        return ow_fail(err, OW_TOO_LARGE, "past the limit of one object for every %d bytes",
                       OBJECT_BYTES_MIN);
    return ow_json_parse_stored(bytes, length, out, err);
}

enum ow_code ow_json_parse_stored(const char *bytes, size_t length, json_t **out,
                                  struct ow_error *err)
{
    json_error_t problem;
    *out =
        ow_json_load_exactly(bytes ? bytes : "", length,
                             JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &problem);
    if (*out)
        return OW_OK;
    if (json_error_code(&problem) == json_error_stack_overflow)
        return ow_fail(err, OW_TOO_LARGE, "nested too deeply at line %d", problem.line);
    return ow_fail(err, OW_INVALID, "not valid JSON at line %d, column %d: %s", problem.line,
                   problem.column, problem.text);
}

static bool needs_escape(char byte)
{
    return ((unsigned char)byte < ' ') | (byte == '"') | (byte == '\\');
}

size_t ow_json_plain_length(const char *bytes, size_t length)
{
    enum { BLOCK_BYTES = 16 }; /* With no branch inside, a block is a few vector instructions. */
    size_t at = 0;
    for (; length - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        unsigned char found = 0;
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            found |= needs_escape(bytes[at + i]);
        if (found)
            break;
    }
    while (at < length && !needs_escape(bytes[at]))
        at++;
    return at;
}

/* Jansson's own limit on nesting bounds the recursion. */
size_t ow_json_depth(const json_t *value)
{
    if ((!json_is_array(value) && !json_is_object(value)) || ow_json_digits(value))
        return 0;
    size_t deepest = 0;
    size_t index = 0;
    const char *key = NULL;
    json_t *child = NULL;
    json_array_foreach (value, index, child) {
        size_t depth = ow_json_depth(child);
        deepest = depth > deepest ? depth : deepest;
    }
    json_object_foreach ((json_t *)value, key, child) {
        size_t depth = ow_json_depth(child);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static json_t *child_at(const json_t *parent, const char *token, size_t length)
{
    if (json_is_array(parent)) {
        bool is_index = length > 0 && strspn(token, "0123456789") == length;
        return is_index ? json_array_get(parent, strtoul(token, NULL, 10)) : NULL;
    }
    struct ow_text key = {0};
    for (size_t i = 0; i < length; i++) {
        if (token[i] == '~' && (token[i + 1] == '0' || token[i + 1] == '1'))
            ow_text_add(&key, token[++i] == '0' ? "~" : "/");
        else
            ow_text_add_bytes(&key, token + i, 1);
    }
    json_t *child = json_object_get(parent, ow_text_string(&key));
    ow_text_free(&key);
    return child;
}

json_t *ow_json_pointer(const json_t *root, const char *pointer)
{
    json_t *value = (json_t *)root;
    while (value && *pointer == '/') {
        size_t length = strcspn(++pointer, "/");
        value = child_at(value, pointer, length);
        pointer += length;
    }
    return *pointer ? NULL : value;
}

const char *ow_c_string(const json_t *value)
{
    const char *string = json_string_value(value);
    return string && strlen(string) == json_string_length(value) ? string : NULL;
}

const char *ow_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void ow_json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string(text));
}

json_t *ow_json_excerpt(const char *bytes)
{
    char *line = ow_excerpt(bytes, strlen(bytes), SIZE_MAX);
    json_t *string = json_string(line);
    free(line);
    return string;
}

bool ow_json_lists(const json_t *list, const char *text)
{
    size_t index = 0;
    const json_t *element = NULL;
    json_array_foreach (list, index, element) {
        if (json_is_string(element) && ow_same(json_string_value(element), text))
            return true;
    }
    return false;
}

json_t *ow_json_branch(json_t *object, const char *key)
{
    json_t *branch = json_object_get(object, key);
    if (!branch)
        json_object_set_new_nocheck(object, key, branch = json_object());
    return branch;
}

void ow_json_count(json_t *object, const char *key, json_int_t more)
{
    json_t *count = json_object_get(object, key);
    if (count)
        json_integer_set(count, json_integer_value(count) + more);
    else
        json_object_set_new_nocheck(object, key, json_integer(more));
}
