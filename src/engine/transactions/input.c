#include "engine/transactions/input.h"

#include <assert.h>
#include <string.h>

#include "base/json.h"
#include "base/json_write.h"
#include "base/words.h"
#include "core/identity.h"

enum { MEMBERS_MAX = 15, DISTINCT_FROM_MAX = 1000 };

static const char *const type_names[] = {
    [JSON_TRUE] = "true or false", [JSON_OBJECT] = "an object",       [JSON_ARRAY] = "a list",
    [JSON_STRING] = "text",        [JSON_INTEGER] = "a whole number",
};

json_t *ow_input_member(const json_t *input, const char *name)
{
    json_t *value = json_object_get(input, name);
    return json_is_null(value) ? NULL : value;
}

static enum ow_code check_names(const json_t *input, const struct ow_member *members,
                                struct ow_error *err)
{
    const char *names[MEMBERS_MAX + 1] = {NULL};
    for (size_t i = 0; members[i].name; i++) {
        assert(i < MEMBERS_MAX);
        names[i] = members[i].name;
    }
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)input, name, value) {
        if (ow_word_index(names, name) >= 0)
            continue;
        struct ow_text hint = {0};
        ow_text_add_suggestion(&hint, names, name);
        ow_fail(err, OW_INVALID, "unknown field \"%.60s\"; %s", name, hint.bytes);
        ow_text_free(&hint);
        return OW_INVALID;
    }
    return OW_OK;
}

enum ow_code ow_input_check(const json_t *input, const struct ow_member *members,
                            struct ow_error *err)
{
    if (!json_is_object(input))
        return ow_fail(err, OW_INVALID, "the request must be a JSON object");
    if (check_names(input, members, err) != OW_OK)
        return OW_INVALID;
    for (; members->name; members++) {
        const json_t *value = ow_input_member(input, members->name);
        if (!value && members->required)
            return ow_fail(err, OW_INVALID, "the field \"%s\" is missing", members->name);
        if (members->type == JSON_NULL)
            continue;
        if (value && (json_is_false(value) ? JSON_TRUE : json_typeof(value)) != members->type)
            return ow_fail(err, OW_INVALID, "the field \"%s\" must be %s", members->name,
                           type_names[members->type]);
        if (json_is_string(value) && !ow_c_string(value))
            return ow_fail(err, OW_INVALID, "the field \"%s\" holds a NUL", members->name);
    }
    return OW_OK;
}

enum ow_code ow_input_check_distinct_from(const json_t *ids, struct ow_error *err)
{
    if (ids && !json_is_null(ids) && !json_is_array(ids))
        return ow_fail(err, OW_INVALID, "distinct_from must be a list of ids");
    if (json_array_size(ids) > DISTINCT_FROM_MAX)
        return ow_fail(err, OW_INVALID, "distinct_from names at most %d ids", DISTINCT_FROM_MAX);
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (!id)
            return ow_fail(err, OW_INVALID, "distinct_from must be a list of ids");
        if (ow_id_check(id, err) != OW_OK)
            return ow_fail(err, OW_INVALID, "distinct_from: %s", err->message);
    }
    return OW_OK;
}

enum ow_code ow_input_check_size(const json_t *content, const struct ow_limits *limits,
                                 struct ow_error *err)
{
    if (ow_json_depth(content) > limits->json_depth)
        return ow_fail(err, OW_TOO_LARGE, "the content is nested deeper than the limit of %zu",
                       limits->json_depth);
    struct ow_text written = {0};
    ow_text_add_json(&written, content);
    size_t bytes = written.length;
    ow_text_free(&written);
    if (bytes > limits->content_bytes)
        return ow_fail(err, OW_TOO_LARGE, "the content has %zu bytes as JSON; the limit is %zu",
                       bytes, limits->content_bytes);
    return OW_OK;
}
