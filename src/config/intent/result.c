#include "config/intent/result.h"

#include "config/setting/read.h"

static json_t *read_pointers(struct ow_loader *loader, const struct ow_setting *list)
{
    json_t *pointers = json_array();
    for (const struct ow_setting *item = ow_read_first(loader, list, OW_NODE_LIST); item;
         item = item->next)
        json_array_append_new(pointers, json_string(ow_read_pointer(loader, item)));
    if (json_array_size(pointers) == 0)
        ow_refuse(loader, list->origin, "expected a list of pointers, such as [/id, /data/id]");
    return pointers;
}

static json_t *read_field(struct ow_loader *loader, const struct ow_setting *field)
{
    if (field->kind != OW_NODE_MAP)
        return json_string(ow_read_pointer(loader, field));
    const char *const *kinds = OW_WORDS("optional", "first_of", "digest", "header", "answer");
    ow_read_keys(loader, field, kinds, NULL);
    const struct ow_setting *kind = ow_read_one_of(loader, field, kinds);
    if (!kind) {
        ow_refuse(loader, field->origin,
                  "expected a pointer, or \"optional\", \"first_of\", \"digest\", \"header\" "
                  "or \"answer\"");
        return NULL;
    }
    if (ow_same(kind->key, "answer") && !ow_same(ow_read_text(loader, kind, ""), "text"))
        ow_refuse(loader, kind->origin, "expected `answer: text`");
    if (ow_same(kind->key, "header") || ow_same(kind->key, "answer"))
        return json_pack("{ss}", kind->key, ow_read_text(loader, kind, ""));
    return json_pack("{so}", kind->key,
                     ow_same(kind->key, "optional") ? json_string(ow_read_pointer(loader, kind))
                                                    : read_pointers(loader, kind));
}

const json_t *ow_read_result(struct ow_loader *loader, const struct ow_setting *setting)
{
    if (!ow_read_kind(loader, setting, OW_NODE_MAP))
        return NULL;
    json_t *result = ow_keep_json(loader->memory, json_object());
    for (const struct ow_setting *field = setting->first; field; field = field->next) {
        ow_check_name(loader, field->origin, field->key);
        json_object_set_new(result, field->key, read_field(loader, field));
    }
    return result;
}
