#include "config/intent/preliminaries.h"

#include "config/intent/call.h"
#include "config/intent/result.h"
#include "config/setting/read.h"

/* Written-out text would always hold, which nobody means. */
static struct ow_template *read_value(struct ow_scope *scope, const struct ow_setting *setting,
                                      enum ow_place place)
{
    if (!setting || !ow_read_kind(scope->loader, setting, OW_NODE_SCALAR))
        return NULL;
    const struct ow_piece *piece = setting->pieces;
    if (!piece || piece->next || piece->kind != OW_PIECE_PLACEHOLDER)
        ow_refuse(scope->loader, setting->origin,
                  "expected one placeholder and nothing else, as in \"{{read.id?}}\"");
    struct ow_template *value = ow_compile_json(scope, setting, place);
    /* A condition that comes to nothing is false. */
    if (!scope->loader->failed && value->parts->placeholder.value.inner)
        value->parts->placeholder.is_optional = true;
    return value;
}

static struct ow_template *read_exceptions(struct ow_scope *scope, const struct ow_setting *setting)
{
    struct ow_template *list = ow_template_new(scope, OW_TEMPLATE_LIST);
    for (const struct ow_setting *item = ow_read_each(scope->loader, setting); item;
         item = item->next)
        ow_template_add(list, NULL, read_value(scope, item, OW_PLACE_TRUTH));
    return list;
}

static struct ow_precondition read_guard(struct ow_scope *scope, const struct ow_setting *setting)
{
    const struct ow_setting *condition = ow_setting_get(setting, "if");
    const struct ow_setting *exceptions = ow_setting_get(setting, "unless");
    const struct ow_setting *reason =
        ow_read_one_of(scope->loader, setting, OW_WORDS("refuse", "remark"));
    ow_read_keys(scope->loader, setting, OW_WORDS("refuse", "remark", "if", "unless"), NULL);
    if (!condition && !exceptions)
        ow_refuse(scope->loader, setting->origin,
                  "this would refuse everything; add \"if\" or \"unless\"");
    struct ow_precondition guard = {.condition = read_value(scope, condition, OW_PLACE_TRUTH)};
    guard.exceptions = read_exceptions(scope, exceptions);
    guard.reason = ow_compile_text(scope, reason, OW_PLACE_BODY);
    guard.only_remarks = ow_setting_get(setting, "remark") != NULL;
    return guard;
}

static void read_request(struct ow_scope *scope, const struct ow_setting *setting,
                         struct ow_preliminary *preliminary)
{
    struct ow_route *request = &preliminary->request;
    const struct ow_setting *result = ow_setting_get(setting, "result");
    preliminary->each = read_value(scope, ow_setting_get(setting, "each"), OW_PLACE_JSON);
    bool step_has_item = scope->has_item;
    scope->has_item = step_has_item || preliminary->each;
    request->call = ow_read_call(
        scope, setting, OW_WORDS("each", "result", "verdicts", "xml", "timeout"), OW_CALL_ASKS);
    scope->has_item = step_has_item;
    request->contract.kind = OW_CONTRACT_NATURAL;
    request->result = ow_read_result(scope->loader, result);
    for (const struct ow_setting *field = request->result ? result->first : NULL; field;
         field = field->next)
        json_object_set_new(scope->reads, field->key, json_true());
}

struct ow_preliminaries ow_read_preliminaries(struct ow_scope *scope,
                                              const struct ow_setting *setting)
{
    if (!ow_read_kind(scope->loader, setting, OW_NODE_LIST))
        return (struct ow_preliminaries){0};
    struct ow_preliminary *items =
        ow_keep_new(scope->loader->memory, setting->count, sizeof *items);
    struct ow_preliminary *next = items;
    for (const struct ow_setting *item = setting->first; item; item = item->next, next++) {
        if (ow_setting_get(item, "refuse") || ow_setting_get(item, "remark"))
            next->guard = read_guard(scope, item);
        else
            read_request(scope, item, next);
    }
    return (struct ow_preliminaries){items, setting->count};
}
