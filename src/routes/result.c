#include "routes/result.h"

#include <string.h>

#include "base/digest.h"
#include "base/json.h"
#include "routes/headers.h"

#define EVERY_ITEM "/*"

static const char *find_every_item(const char *pointer)
{
    const char *at = pointer;
    while ((at = strstr(at, EVERY_ITEM)) && !strchr("/", at[strlen(EVERY_ITEM)]))
        at++;
    return at;
}

/* A new value, or NULL if the pointer leads nowhere. */
static json_t *gather(const json_t *root, const char *pointer)
{
    const char *star = find_every_item(pointer);
    if (!star)
        return json_incref(ow_json_pointer(root, pointer));
    char *head = ow_format("%.*s", (int)(star - pointer), pointer);
    const json_t *list = ow_json_pointer(root, head);
    free(head);
    json_t *values = json_is_array(list) ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(list); i++)
        json_array_append_new(values, gather(json_array_get(list, i), star + strlen(EVERY_ITEM)));
    return values;
}

static json_t *digest_of(const json_t *item, const json_t *pointers)
{
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(pointers); i++)
        json_array_append_new(values, gather(item, json_string_value(json_array_get(pointers, i))));
    bool has_all = json_array_size(values) == json_array_size(pointers);
    json_t *digest = has_all ? json_string(ow_sha256_of_json(values).text) : NULL;
    json_decref(values);
    return digest;
}

static json_t *copy_at(const json_t *item, const json_t *pointer)
{
    const json_t *value = ow_json_pointer(item, json_string_value(pointer));
    return json_is_null(value) ? NULL : json_deep_copy(value);
}

/* `*out` is a new value, or NULL for a field that is left out. */
static enum ow_code take_field(const struct ow_answer *answer, const json_t *item, const char *name,
                               const json_t *field, json_t **out, struct ow_error *err)
{
    const char *header = ow_json_text(field, "header");
    if (header) {
        json_t *raw = ow_headers_get(&answer->headers, header);
        *out = json_string(json_string_value(raw)); /* Only if it is UTF-8. */
        json_decref(raw);
        return *out ? OW_OK
                    : ow_fail(err, OW_INVALID, "the result field \"%s\" is missing (no header %s)",
                              name, header);
    }
    if (json_object_get(field, "answer")) {
        *out = ow_same(ow_json_text(field, "answer"), "json") /* Only if it is that, or UTF-8. */
                   ? ow_answer_json(answer, &(struct ow_error){0})
                   : json_stringn(answer->body.bytes, answer->body.length);
        return OW_OK;
    }
    const json_t *optional = json_object_get(field, "optional");
    const json_t *digest = json_object_get(field, "digest");
    if (optional || digest) {
        *out = optional ? copy_at(item, optional) : digest_of(item, digest);
        return OW_OK;
    }
    const json_t *choices = json_object_get(field, "first_of");
    const json_t *first = choices ? json_array_get(choices, 0) : field;
    *out = copy_at(item, first);
    for (size_t i = 1; !*out && i < json_array_size(choices); i++)
        *out = copy_at(item, json_array_get(choices, i));
    return *out ? OW_OK
                : ow_fail(err, OW_INVALID, "the result field \"%s\" is missing (nothing at %s)",
                          name, json_string_value(first));
}

bool ow_result_reads_body(const json_t *fields)
{
    const char *name = NULL;
    const json_t *field = NULL;
    json_object_foreach ((json_t *)fields, name, field)
        if (!json_object_get(field, "header") && !json_object_get(field, "answer"))
            return true;
    return false;
}

json_t *ow_answer_result(const struct ow_answer *answer, const json_t *item, const json_t *fields,
                         struct ow_error *err)
{
    json_t *result = json_object();
    const char *name = NULL;
    const json_t *field = NULL;
    json_object_foreach ((json_t *)fields, name, field) {
        json_t *value = NULL;
        if (take_field(answer, item, name, field, &value, err) != OW_OK) {
            json_decref(result);
            return NULL;
        }
        json_object_set_new(result, name, value);
    }
    ow_secrets_hide_in(answer->secrets, result);
    return result;
}

json_t *ow_answer_take_result(const struct ow_answer *answer, const json_t *fields,
                              struct ow_error *err)
{
    json_t *json = ow_result_reads_body(fields) ? ow_answer_json(answer, err) : json_null();
    json_t *result = json ? ow_answer_result(answer, json, fields, err) : NULL;
    json_decref(json);
    return result;
}
