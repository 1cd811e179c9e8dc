/* Renders every template of an intent before anything is recorded, to find what cannot be sent. */
#include "config/template.h"

static bool rehearse(const struct ow_template *template, const struct ow_values *values,
                     struct ow_error *err)
{
    json_t *rendered = NULL;
    bool is_sound = !template || ow_template_render(template, values, &rendered, err) == OW_OK;
    json_decref(rendered);
    return is_sound;
}

static bool rehearse_conditions(const struct ow_template *conditions,
                                const struct ow_values *values, struct ow_error *err)
{
    json_t *rendered = NULL;
    bool is_sound = ow_template_render_conditions(conditions, values, &rendered, err) == OW_OK;
    json_decref(rendered);
    return is_sound;
}

static bool rehearse_preliminary(const struct ow_preliminary *preliminary, struct ow_values values,
                                 struct ow_error *err)
{
    const struct ow_template *request = preliminary->request.call.request;
    if (!preliminary->each)
        return rehearse(request, &values, err) &&
               rehearse(preliminary->guard.condition, &values, err) &&
               rehearse(preliminary->guard.exceptions, &values, err);
    json_t *items = NULL;
    bool is_sound = ow_preliminary_items(preliminary, &values, &items, err) == OW_OK;
    for (size_t i = 0; is_sound && i < json_array_size(items); i++) {
        values.item = json_array_get(items, i);
        is_sound = rehearse(request, &values, err);
    }
    json_decref(items);
    return is_sound;
}

static bool rehearse_route(const struct ow_route *route, const struct ow_values *values,
                           struct ow_error *err)
{
    for (size_t i = 0; i < route->before.count; i++)
        if (!rehearse_preliminary(&route->before.items[i], *values, err))
            return false;
    return rehearse(route->call.request, values, err);
}

static bool rehearse_lookup(const struct ow_lookup *lookup, const struct ow_values *values,
                            struct ow_error *err)
{
    /* If an optional one fails, the step is sent all the same. */
    return !lookup || lookup->is_optional ||
           (rehearse(lookup->call.request, values, err) &&
            rehearse_conditions(lookup->match, values, err));
}

static bool rehearse_step(const struct ow_step *step, const struct ow_values *values,
                          struct ow_error *err)
{
    for (size_t i = 0; i < step->route_count; i++)
        if (!rehearse_route(&step->routes[i], values, err))
            return false;
    const struct ow_poll *poll = step->poll;
    if (poll && !(rehearse(poll->call.request, values, err) &&
                  rehearse_conditions(poll->done, values, err) &&
                  rehearse_conditions(poll->failed, values, err)))
        return false;
    return rehearse(step->provides, values, err) && rehearse_lookup(step->lookup, values, err) &&
           rehearse_lookup(step->first_lookup, values, err);
}

enum ow_code ow_intent_rehearse(const struct ow_intent *intent, const struct ow_identity *identity,
                                const json_t *content, const json_t *article, struct ow_error *err)
{
    const struct ow_values values = {.identity = identity,
                                     .key = OW_HARMLESS_WORD,
                                     .content = content,
                                     .article = article,
                                     .is_rehearsal = true};
    for (size_t i = 0; i < intent->step_count; i++)
        if (!rehearse_step(&intent->steps[i], &values, err))
            return err->code;

    const struct ow_check *check = &intent->check;
    bool is_sound = rehearse(check->call.request, &values, err) &&
                    rehearse_conditions(check->expect, &values, err);
    return is_sound ? OW_OK : err->code;
}
