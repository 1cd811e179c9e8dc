#include "config/template/lists.h"

#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/text.h"

static enum ow_code give(json_t *list, json_t **out)
{
    *out = json_array_size(list) > 0 ? json_incref(list) : NULL;
    json_decref(list);
    return OW_OK;
}

enum ow_code ow_filter_first(const struct ow_filter_input *input, json_t **out,
                             struct ow_error *err)
{
    (void)err;
    *out =
        json_incref(json_is_array(input->value) ? json_array_get(input->value, 0) : input->value);
    return OW_OK;
}

enum ow_code ow_filter_pluck(const struct ow_filter_input *input, json_t **out,
                             struct ow_error *err)
{
    (void)err;
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(input->value); i++)
        json_array_append(values, json_object_get(json_array_get(input->value, i),
                                                  json_string_value(input->arguments[0])));
    return give(values, out);
}

/* Some services keep names as HTML. */
static bool is_named(const json_t *item, const char *keys, const char *name)
{
    struct ow_text escaped = {0};
    ow_text_add_html(&escaped, name);
    bool is_it = false;
    for (const char *key = keys; !is_it && *(key += strspn(key, " ")); key += strcspn(key, " ")) {
        const char *own = json_string_value(json_object_getn(item, key, strcspn(key, " ")));
        is_it =
            own && (strcasecmp(own, name) == 0 || strcasecmp(own, ow_text_string(&escaped)) == 0);
    }
    ow_text_free(&escaped);
    return is_it;
}

/* Looks into lists of lists too, which is what `each` gives. */
static json_t *find_named(json_t *items, const json_t *keys, const json_t *name)
{
    if (!json_is_string(keys) || !json_is_string(name))
        return NULL;
    if (json_is_object(items))
        return is_named(items, json_string_value(keys), json_string_value(name)) ? items : NULL;
    json_t *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(items); i++)
        found = find_named(json_array_get(items, i), keys, name);
    return found;
}

enum ow_code ow_filter_where(const struct ow_filter_input *input, json_t **out,
                             struct ow_error *err)
{
    (void)err;
    const json_t *names = input->arguments[1];
    json_t *found = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        json_array_append(found,
                          find_named(input->value, input->arguments[0], json_array_get(names, i)));
    return give(found, out);
}

enum ow_code ow_filter_lacking(const struct ow_filter_input *input, json_t **out,
                               struct ow_error *err)
{
    (void)err;
    const json_t *names = input->arguments[1];
    json_t *lacking = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!find_named(input->value, input->arguments[0], json_array_get(names, i)))
            json_array_append(lacking, json_array_get(names, i));
    return give(lacking, out);
}
