#include "config/intent/revision.h"

#include "config/setting/read.h"
#include "config/template/schema.h"

const struct ow_intent *ow_read_base(struct ow_loader *loader, const struct ow_setting *setting,
                                     const struct ow_intent *first, const struct ow_intent *intent)
{
    const struct ow_setting *named =
        ow_read_one_of(loader, setting, OW_WORDS("withdraws", "renames"));
    const char *name = ow_read_text(loader, named, NULL);
    if (!name && intent > first && intent[-1].base)
        ow_refuse(loader, setting->origin, "put this above the intents that withdraw or rename");
    for (; name && first < intent; first++)
        if (ow_same(first->name, name) && first->article && !first->base &&
            first->per_subject == OW_PER_SUBJECT_LATEST)
            return first;
    if (name)
        ow_refuse(loader, named->origin,
                  "expected an intent above this one that publishes articles, and has "
                  "`per_subject: latest`");
    return NULL;
}

void ow_read_renaming(struct ow_loader *loader, const struct ow_setting *setting,
                      struct ow_intent *intent)
{
    const struct ow_intent *base = intent->base;
    json_t *schema = ow_keep_json(loader->memory, ow_schema_new());
    ow_schema_add_text(schema, "from");
    ow_read_keys(loader, setting, OW_WORDS("renames", "description"), NULL);
    *intent = *base;
    intent->name = setting->key;
    intent->base = base;
    intent->renames = true;
    intent->schema = schema;
    intent->description = ow_read_text(loader, ow_setting_get(setting, "description"), NULL);
}

void ow_complete_withdrawal(struct ow_loader *loader, const struct ow_setting *setting,
                            struct ow_intent *intent)
{
    const struct ow_intent *base = intent->base;
    ow_read_keys(loader, setting, OW_WORDS("withdraws", "description", "steps"), NULL);
    if (intent->article)
        ow_refuse(loader, setting->origin, "it has no article to read; use {{result.NAME}}");
    intent->per_subject = OW_PER_SUBJECT_LATEST;
    intent->holds_repeats = false;
    intent->uses_last_result = base->uses_last_result;
    if (base->check.kind == OW_CHECK_ARTICLE)
        intent->check = (struct ow_check){.kind = OW_CHECK_GONE, .call = base->check.call};
}
