#include "config/intent/conditions.h"

#include <ctype.h>

#include "base/words.h"
#include "config/setting/read.h"
#include "config/template.h"

static struct ow_template *read_condition(struct ow_scope *scope, const struct ow_setting *setting);

static struct ow_template *read_test(struct ow_scope *scope, const struct ow_setting *test)
{
    if (ow_same(test->key, "not"))
        return read_condition(scope, test);
    if (ow_same(test->key, "contains") && test->kind == OW_NODE_SCALAR)
        return ow_compile_text(scope, test, OW_PLACE_BODY);
    if (ow_same(test->key, "present"))
        ow_read_flag(scope->loader, test, false);
    else if (ow_same(test->key, "one_of"))
        ow_read_kind(scope->loader, test, OW_NODE_LIST);
    return ow_compile_json(scope, test, OW_PLACE_CONDITION);
}

static struct ow_template *read_condition(struct ow_scope *scope, const struct ow_setting *setting)
{
    if (setting->kind != OW_NODE_MAP) {
        struct ow_template *equal = ow_compile_json(scope, setting, OW_PLACE_CONDITION);
        equal->may_vanish = true;
        return equal;
    }
    struct ow_template *condition = ow_template_new(scope, OW_TEMPLATE_MAP);
    ow_read_keys(scope->loader, setting, ow_condition_tests, NULL);
    const struct ow_setting *test = ow_read_one_of(scope->loader, setting, ow_condition_tests);
    condition->needs_member =
        test && ow_word_index(OW_WORDS("not", "at_least", "at_most"), test->key) >= 0;
    if (test)
        ow_template_add(condition, test->key, read_test(scope, test));
    else
        ow_refuse(scope->loader, setting->origin,
                  "this needs a test, such as \"contains\" or \"one_of\"");
    return condition;
}

const struct ow_template *ow_read_conditions(struct ow_scope *scope,
                                             const struct ow_setting *setting)
{
    struct ow_template *conditions = ow_template_new(scope, OW_TEMPLATE_MAP);
    for (const struct ow_setting *entry = ow_read_first(scope->loader, setting, OW_NODE_MAP); entry;
         entry = entry->next) {
        ow_check_pointer(scope->loader, entry->origin, entry->key);
        ow_template_add(conditions, entry->key, read_condition(scope, entry));
    }
    return conditions;
}

static void refuse_placeholders(struct ow_loader *loader, const struct ow_setting *setting)
{
    if (ow_setting_has(setting, OW_PIECE_PLACEHOLDER))
        ow_refuse(loader, setting->origin, "a verdict's rule cannot hold a {{placeholder}}");
    for (const struct ow_setting *child = setting->first; child; child = child->next)
        refuse_placeholders(loader, child);
}

static const json_t *fix(struct ow_loader *loader, const struct ow_setting *setting,
                         const struct ow_template *conditions)
{
    refuse_placeholders(loader, setting);
    json_t *fixed = NULL;
    struct ow_error err;
    if (!loader->failed && ow_template_render_sample(conditions, &fixed, &err) != OW_OK)
        ow_refuse(loader, setting->origin, "%s", err.message);
    return ow_keep_json(loader->memory, fixed);
}

const json_t *ow_read_fixed_conditions(struct ow_scope *scope, const struct ow_setting *setting)
{
    return setting ? fix(scope->loader, setting, ow_read_conditions(scope, setting)) : NULL;
}

const json_t *ow_read_header_conditions(struct ow_scope *scope, const struct ow_setting *setting)
{
    if (!ow_read_kind(scope->loader, setting, OW_NODE_MAP))
        return NULL;
    struct ow_template *conditions = ow_template_new(scope, OW_TEMPLATE_MAP);
    for (const struct ow_setting *entry = setting->first; entry; entry = entry->next) {
        char *name = ow_keep(scope->loader->memory, ow_copy(entry->key));
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        ow_template_add(conditions, name, read_condition(scope, entry));
    }
    return fix(scope->loader, setting, conditions);
}
