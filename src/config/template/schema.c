#include "config/template/schema.h"

#include <string.h>

#include "base/json.h"

json_t *ow_schema_new(void)
{
    return json_pack("{s:s, s:{}}", "type", "object", "properties");
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

/* Returns the field's own schema. */
static json_t *add_property(json_t *schema, const char *name, bool is_required)
{
    ow_json_set_text(schema, "type", "object");
    if (is_required && !ow_json_lists(json_object_get(schema, "required"), name))
        json_array_append_new(member(schema, "required", json_array), json_string(name));
    return member(member(schema, "properties", json_object), name, json_object);
}

void ow_schema_add_field(json_t *schema, const char *fields, bool is_required)
{
    char *names = ow_copy(fields);
    char *rest = NULL;
    for (char *name = strtok_r(names, ".", &rest); name; name = strtok_r(NULL, ".", &rest)) {
        if (!name[strspn(name, "0123456789")]) /* It may be an index into a list. */
            break;
        schema = add_property(schema, name, is_required);
    }
    free(names);
}

void ow_schema_add_text(json_t *schema, const char *name)
{
    ow_json_set_text(add_property(schema, name, true), "type", "string");
}

void ow_schema_add_files(json_t *schema)
{
    json_t *files = add_property(schema, "files", false);
    ow_json_set_text(files, "type", "object");
    ow_json_set_text(files, "description",
                     "The pictures, media and PDF files that the article shows, each under the "
                     "path by which it names them, as in {\"chart.png\": {\"base64\": \"...\"}}.");
}
