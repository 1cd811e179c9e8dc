#include "core/intent.h"

#include "base/text.h"

const char *const ow_check_kind_names[] = {"none", "readback", "article", "gone", NULL};

const char *ow_intent_filed_as(const struct ow_intent *intent)
{
    return intent->base ? intent->base->name : intent->name;
}

const struct ow_step *ow_intent_step(const struct ow_intent *intent, const char *name)
{
    for (size_t i = 0; i < intent->step_count; i++) {
        const struct ow_step *step = &intent->steps[i];
        if (ow_same(step->name, name))
            return step;
        bool may_be_copy = step->copies && name && ow_starts_with(name, step->name);
        for (size_t item = 0; may_be_copy && item < OW_STEP_ITEMS_MAX; item++)
            if (ow_same(step->copies[item].name, name))
                return &step->copies[item];
    }
    return NULL;
}

size_t ow_intent_step_count(const struct ow_intent *intent, size_t items)
{
    size_t count = 0;
    for (size_t i = 0; i < intent->step_count; i++)
        count += intent->steps[i].copies ? items : 1;
    return count;
}

const char *ow_step_key_name(const struct ow_step *step)
{
    return step->poll ? step->poll->starter : step->name;
}

static bool is_required(const json_t *field)
{
    return json_is_string(field) || json_object_get(field, "first_of") ||
           json_object_get(field, "header");
}

static bool every_route_gives(const struct ow_step *step, const char *field)
{
    for (size_t i = 0; i < step->route_count; i++)
        if (!is_required(json_object_get(step->routes[i].result, field)))
            return false;
    return true;
}

json_t *ow_step_result_fields(const struct ow_step *step)
{
    json_t *fields = json_array();
    const char *field = NULL;
    const json_t *pointer = NULL;
    json_object_foreach (step->routes ? (json_t *)step->routes[0].result : NULL, field, pointer) {
        if (every_route_gives(step, field))
            json_array_append_new(fields, json_string(field));
    }
    return fields;
}
