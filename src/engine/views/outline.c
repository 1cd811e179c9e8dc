#include "engine/views/outline.h"

#include <string.h>

#include "base/json.h"
#include "config/credentials.h"
#include "engine/transactions/bindings.h"
#include "report/report.h"

struct outline {
    const struct ow_secrets *secrets;
    bool shows_places;
    const struct ow_operation *operation; /* May be NULL. */
    const struct ow_bindings *bindings;   /* With `operation`. */
    struct ow_values values;              /* Without `content`, no request is shown. */
};

/* What a transport signs with need not be among the secrets, so names count too. */
static void hide_by_name(json_t *part)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (part, name, value) {
        if (ow_names_credential(name))
            json_object_set_new(part, name, json_string(OW_HIDDEN));
        else if (!ow_same(name, "json") && !ow_same(name, "form"))
            hide_by_name(value);
    }
}

/* The scheme and host of a URL, or a program, or NULL. A path may be a webhook's secret. */
static json_t *place_of(const json_t *request)
{
    const char *url = ow_json_text(request, json_object_get(request, "remote") ? "remote" : "url");
    const char *host = url ? strstr(url, "://") : NULL;
    if (!host)
        return json_copy(json_array_get(json_object_get(request, "argv"), 0));
    char *open = ow_without_url_credentials(url, NULL);
    size_t start = (size_t)(host - url) + strlen("://");
    json_t *origin = json_stringn(open, start + strcspn(open + start, "/?#"));
    free(open);
    return origin;
}

static json_t *rendered(const struct outline *outline, const struct ow_template *template)
{
    struct ow_error ignored;
    json_t *borrowing = NULL;
    if (!template || !outline->values.content ||
        ow_template_render(template, &outline->values, &borrowing, &ignored) != OW_OK)
        return NULL;
    json_t *own = json_deep_copy(borrowing);
    json_decref(borrowing);
    ow_secrets_hide_in(outline->secrets, own);
    return own;
}

static json_t *outline_call(const struct outline *outline, const struct ow_call *call)
{
    json_t *sample = NULL;
    if (outline->shows_places)
        (void)ow_template_render_sample(call->request, &sample, &(struct ow_error){0});
    json_t *place = place_of(sample);
    json_t *request = rendered(outline, call->request);
    ow_secrets_hide_in(outline->secrets, place);
    hide_by_name(request);
    json_decref(sample);
    return json_pack("{ss so* so*}", "transport", ow_transport_names[call->transport], "where",
                     place, "request", request);
}

static json_t *outline_route(const struct outline *outline, const struct ow_route *route)
{
    json_t *shown = json_pack("{ss so}", "name", route->name, "contract",
                              ow_contract_to_json(&route->contract));
    json_object_update_new(shown, outline_call(outline, &route->call));
    json_t *before = json_array();
    for (size_t i = 0; i < route->before.count; i++) {
        const struct ow_call *call = &route->before.items[i].request.call;
        if (call->request) /* Else it is only a condition. */
            json_array_append_new(before, outline_call(outline, call));
    }
    json_object_set_new(shown, "before", before);
    return shown;
}

static json_t *outline_lookup(const struct outline *outline, const struct ow_lookup *lookup)
{
    json_t *shown = outline_call(outline, &lookup->call);
    json_object_update_new(
        shown, json_pack("{so* so*}", "match", rendered(outline, lookup->match),
                         "absence_is_proof_after_ms",
                         lookup->proves_absence ? json_integer(lookup->absence_after_ms) : NULL));
    return shown;
}

static json_t *outline_step(struct outline outline, const struct ow_step *step)
{
    json_t *shown =
        json_pack("{ss ss so s[]}", "name", step->name, "reaches", ow_level_names[step->reaches],
                  "result_fields", ow_step_result_fields(step), "routes");
    struct ow_hex key = {0};
    if (outline.operation) {
        const struct ow_step_facts *known = ow_facts_step(&outline.operation->facts, step->name);
        key = ow_key_of(&outline.operation->identity, ow_step_key_name(step));
        outline.values.key = key.text;
        outline.values.item = ow_bindings_values(outline.bindings, outline.operation, step).item;
        json_object_update_new(
            shown, json_pack("{ss sb}", "key", key.text, "applied", known && known->applied));
    }
    json_object_update_new(shown, ow_after_lost_answer(step));
    if (step->creates)
        json_object_set_new(shown, "creates", json_true());
    for (size_t i = 0; i < step->route_count; i++)
        json_array_append_new(json_object_get(shown, "routes"),
                              outline_route(&outline, &step->routes[i]));
    if (step->poll)
        json_object_set_new(shown, "job", outline_call(&outline, &step->poll->call));
    if (step->lookup)
        json_object_set_new(shown, "lookup", outline_lookup(&outline, step->lookup));
    return shown;
}

static json_t *outline_intent(const struct outline *outline, const struct ow_intent *intent)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < intent->step_count; i++) {
        const struct ow_step *copies = outline->operation ? intent->steps[i].copies : NULL;
        for (size_t item = 0; copies && item < outline->operation->facts.item_count; item++)
            json_array_append_new(steps, outline_step(*outline, &copies[item]));
        if (!copies)
            json_array_append_new(steps, outline_step(*outline, &intent->steps[i]));
    }
    return json_pack("{ss ss* ss so* ss so}", "name", intent->name, "description",
                     intent->description, "per_subject", ow_per_subject_names[intent->per_subject],
                     "approval_ms",
                     intent->needs_approval ? json_integer(intent->approval_ms) : NULL, "check",
                     ow_check_kind_names[intent->check.kind], "steps", steps);
}

json_t *ow_outline_intent(const struct ow_config *config, const struct ow_intent *intent,
                          bool shows_places)
{
    const struct outline outline = {.secrets = &config->secrets, .shows_places = shows_places};
    return outline_intent(&outline, intent);
}

json_t *ow_outline_operation(const struct ow_config *config, const struct ow_intent *intent,
                             const struct ow_operation *operation, json_t *content)
{
    struct ow_bindings bindings = {0};
    if (content)
        (void)ow_bindings_make(intent, operation, content, NULL, &bindings, &(struct ow_error){0});
    struct outline outline = {
        .secrets = &config->secrets,
        .shows_places = content != NULL,
        .operation = operation,
        .bindings = &bindings,
        .values = ow_bindings_values(&bindings, operation, NULL),
    };
    outline.values.is_rehearsal = outline.values.names_later_values = true;
    json_t *shown = outline_intent(&outline, intent);
    ow_bindings_free(&bindings);
    return shown;
}
