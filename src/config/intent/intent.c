#include "config/intent/intent.h"

#include "base/json.h"
#include "config/intent/article.h"
#include "config/intent/call.h"
#include "config/intent/check.h"
#include "config/intent/job.h"
#include "config/intent/lookup.h"
#include "config/intent/plan.h"
#include "config/intent/preliminaries.h"
#include "config/intent/result.h"
#include "config/intent/revision.h"
#include "config/setting/read.h"
#include "config/template/schema.h"

#define DEFAULT_HOLD_WINDOW_MS (10 * OW_MINUTE_MS)

/* The first item of the list at `key`, which must have 1 to `most`; else NULL. */
static const struct ow_setting *read_items(struct ow_loader *loader, const struct ow_setting *map,
                                           const char *key, size_t most, size_t *count)
{
    const struct ow_setting *list = ow_require(loader, map, key);
    if (!ow_read_kind(loader, list, OW_NODE_LIST))
        return NULL;
    if (list->count == 0 || list->count > most) {
        ow_refuse(loader, list->origin, "expected 1 to %zu %s, but found %zu", most, key,
                  list->count);
        return NULL;
    }
    *count = list->count;
    return list->first;
}

/* Evidence refers to steps and routes by name, so the items from `first` on must differ in it. */
static const char *read_name(struct ow_loader *loader, const struct ow_setting *first,
                             const struct ow_setting *item)
{
    const struct ow_setting *setting = ow_require(loader, item, "name");
    const char *name = ow_read_text(loader, setting, "");
    for (; setting && first != item; first = first->next)
        if (ow_same(ow_read_text(loader, ow_setting_get(first, "name"), NULL), name))
            ow_refuse(loader, setting->origin, "duplicate name \"%s\"; it is already on line %zu",
                      name, first->origin->line);
    return name;
}

static struct ow_contract read_contract(struct ow_loader *loader, const struct ow_setting *setting)
{
    struct ow_contract contract = {.kind = OW_CONTRACT_KEY};
    if (!setting || setting->kind == OW_NODE_SCALAR) {
        contract.kind = (enum ow_contract_kind)ow_read_word(loader, setting, ow_contract_names,
                                                            OW_CONTRACT_NONE);
        if (setting && contract.kind == OW_CONTRACT_KEY)
            ow_refuse(loader, setting->origin,
                      "a key needs its terms, as in {key: {scope: tracker, lifetime: 24h}}");
        return contract;
    }
    ow_read_keys(loader, setting, OW_WORDS("key"), NULL);
    const struct ow_setting *key = ow_require(loader, setting, "key");
    ow_read_keys(loader, key, OW_WORDS("scope", "lifetime"), NULL);
    contract.scope = ow_read_text(loader, ow_require(loader, key, "scope"), "");
    contract.lifetime_ms = ow_read_duration(loader, ow_require(loader, key, "lifetime"), 0);
    return contract;
}

static void read_route(struct ow_scope *scope, const struct ow_setting *setting,
                       struct ow_route *route)
{
    struct ow_loader *loader = scope->loader;
    route->before = ow_read_preliminaries(scope, ow_setting_get(setting, "before"));
    route->call =
        ow_read_call(scope, setting,
                     OW_WORDS("name", "before", "timeout", "contract", "result", "verdicts", "xml"),
                     OW_CALL_SENDS);
    const struct ow_setting *result = ow_setting_get(setting, "result");
    if (result && !ow_transport_has_body(route->call.transport))
        ow_refuse(loader, result->origin, "\"%s\" gives no answer to read",
                  ow_transport_names[route->call.transport]);
    route->contract = read_contract(loader, ow_setting_get(setting, "contract"));
    if (route->contract.kind == OW_CONTRACT_KEY && !loader->failed)
        route->contract.fingerprint = ow_keep(loader->memory, ow_key_fingerprint(&route->call));
    route->result = ow_read_result(loader, result);
    json_object_clear(scope->reads);
}

static void add_result_names(struct ow_scope *scope, const struct ow_setting *map)
{
    for (const struct ow_setting *field = map ? map->first : NULL; field; field = field->next)
        json_object_set_new(scope->results, field->key, json_true());
}

/* A file's result is no part of the operation's. Its `url` goes into the article. */
static void read_each(struct ow_loader *loader, const struct ow_setting *setting,
                      const struct ow_step *step)
{
    ow_read_word(loader, ow_setting_get(setting, "each"), OW_WORDS("file"), 0);
    if (loader->failed)
        return;
    json_t *fields = ow_step_result_fields(step);
    if (!ow_json_lists(fields, "url") ||
        (step->lookup && !json_object_get(step->lookup->result, "url")))
        ow_refuse(loader, setting->origin,
                  "each route and the lookup of a step with `each` need `url` in their result");
    if (step->creates || ow_setting_get(setting, "provides") ||
        (step->lookup && step->lookup->always))
        ow_refuse(loader, setting->origin,
                  "a step with `each` cannot have `creates`, `provides` or `always`");
    json_decref(fields);
}

static void make_copies(struct ow_loader *loader, struct ow_step *step)
{
    struct ow_step *copies = ow_keep_new(loader->memory, OW_STEP_ITEMS_MAX, sizeof *copies);
    for (size_t i = 0; i < OW_STEP_ITEMS_MAX; i++) {
        copies[i] = *step;
        copies[i].item = i + 1;
        copies[i].name = ow_keep(loader->memory, ow_format("%s.%zu", step->name, i + 1));
    }
    step->copies = copies;
}

static void read_provides(struct ow_scope *scope, const struct ow_setting *setting,
                          struct ow_step *step)
{
    const struct ow_setting *provides = ow_setting_get(setting, "provides");
    if (ow_read_kind(scope->loader, provides, OW_NODE_MAP))
        step->provides = ow_compile_json(scope, provides, OW_PLACE_JSON);
    add_result_names(scope, provides);
}

static void read_step(struct ow_scope *scope, const struct ow_setting *setting,
                      struct ow_step *step)
{
    struct ow_loader *loader = scope->loader;
    scope->has_item = ow_setting_get(setting, "each") != NULL;
    bool delivers = ow_read_word(loader, ow_setting_get(setting, "reaches"),
                                 OW_WORDS("saved", "delivery_started"), 0) == 1;
    step->reaches = delivers ? OW_REACHED_DELIVERY_STARTED : OW_REACHED_SAVED;
    step->creates = ow_read_flag(loader, ow_setting_get(setting, "creates"), false);

    const struct ow_setting *first =
        read_items(loader, setting, "routes", OW_ROUTES_MAX, &step->route_count);
    struct ow_route *route = ow_keep_new(loader->memory, step->route_count, sizeof *route);
    step->routes = route;
    for (const struct ow_setting *item = first; item; item = item->next, route++) {
        read_route(scope, item, route);
        route->name = read_name(loader, first, item);
    }
    const struct ow_setting *lookup = ow_setting_get(setting, "lookup");
    step->lookup = ow_read_lookup(scope, lookup);
    step->first_lookup =
        ow_read_first_lookup(scope, ow_setting_get(lookup, "ask_first"), step->lookup);
    if (scope->has_item) {
        scope->has_item = false;
        read_each(loader, setting, step);
        return;
    }

    /* Only now: a step's routes and lookup cannot use its own result, but `provides` can. */
    for (const struct ow_setting *item = first; item; item = item->next)
        add_result_names(scope, ow_setting_get(item, "result"));
    add_result_names(scope, ow_setting_get(lookup, "result"));
    add_result_names(scope, ow_setting_get(ow_setting_get(lookup, "ask_first"), "result"));
    read_provides(scope, setting, step);
}

static void read_job_step(struct ow_scope *scope, const struct ow_setting *setting,
                          struct ow_step *starter, struct ow_step *step)
{
    const struct ow_setting *job = ow_setting_get(setting, "job");
    ow_read_keys(scope->loader, setting, OW_WORDS("name", "job", "provides"), NULL);
    ow_read_job(scope, job, starter, step);
    add_result_names(scope, ow_setting_get(job, "result"));
    read_provides(scope, setting, step);
}

static void read_steps(struct ow_scope *scope, const struct ow_setting *setting,
                       struct ow_intent *intent)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *first =
        read_items(loader, setting, "steps", OW_STEPS_MAX, &intent->step_count);
    struct ow_step *step = ow_keep_new(loader->memory, intent->step_count, sizeof *step);
    intent->steps = step;
    for (const struct ow_setting *item = first; item; item = item->next, step++) {
        ow_read_keys(
            loader, item,
            OW_WORDS("name", "reaches", "creates", "routes", "lookup", "provides", "each", "job"),
            NULL);
        if (ow_setting_get(item, "job"))
            read_job_step(scope, item, item == first ? NULL : step - 1, step);
        else
            read_step(scope, item, step);
        step->name = read_name(loader, first, item);
        if (!ow_setting_get(item, "each"))
            continue;
        if (!item->next || ow_intent_step_count(intent, 0) < intent->step_count)
            ow_refuse(loader, item->origin,
                      "only one step can have `each`, and the one that uses its URLs must follow");
        make_copies(loader, step);
    }
}

static void read_hold_window(struct ow_loader *loader, const struct ow_setting *setting,
                             struct ow_intent *intent)
{
    intent->holds_repeats = !ow_read_is_off(loader, setting);
    if (intent->holds_repeats)
        intent->hold_window_ms = ow_read_any_duration(loader, setting, DEFAULT_HOLD_WINDOW_MS);
}

void ow_read_approval(struct ow_loader *loader, const struct ow_setting *setting,
                      struct ow_intent *intent)
{
    intent->needs_approval = ow_read_keys(loader, setting, OW_WORDS("expires"), NULL);
    intent->approval_ms =
        ow_read_duration(loader, ow_setting_get(setting, "expires"), intent->approval_ms);
}

void ow_read_intent(struct ow_scope scope, const struct ow_setting *setting,
                    struct ow_intent *intent)
{
    struct ow_loader *loader = scope.loader;
    ow_check_name(loader, setting->origin, setting->key);
    ow_read_keys(loader, setting,
                 OW_WORDS("description", "schema", "per_subject", "hold_window", "steps", "verify",
                          "doctor", "adopt", "find", "article", "withdraws", "renames"),
                 NULL);
    if (intent->base && ow_setting_get(setting, "renames")) {
        ow_read_renaming(loader, setting, intent);
        return;
    }
    intent->results = scope.results = ow_keep_json(
        loader->memory, intent->base ? json_deep_copy(intent->base->results) : json_object());
    scope.used_results = ow_keep_json(loader->memory, json_object());
    scope.reads = ow_keep_json(loader->memory, json_object());
    scope.article_fields = ow_keep_json(loader->memory, json_object());
    scope.schema = ow_keep_json(loader->memory, ow_schema_new());
    intent->name = setting->key;
    intent->per_subject = (enum ow_per_subject)ow_read_word(
        loader, ow_setting_get(setting, "per_subject"), ow_per_subject_names, OW_PER_SUBJECT_MANY);
    read_hold_window(loader, ow_setting_get(setting, "hold_window"), intent);
    read_steps(&scope, setting, intent);
    intent->check = ow_read_check(&scope, ow_setting_get(setting, "verify"));
    intent->article = ow_read_article_terms(&scope, ow_setting_get(setting, "article"), intent);
    intent->used_results = scope.used_results;
    intent->uses_last_result = scope.uses_last_result;
    intent->used_fields =
        scope.uses_all_content ? NULL : json_object_get(scope.schema, "properties");
    intent->doctor = ow_read_preliminaries(&scope, ow_setting_get(setting, "doctor"));
    json_object_clear(scope.reads);
    intent->adopt = ow_read_preliminaries(&scope, ow_setting_get(setting, "adopt"));
    json_object_clear(scope.reads);
    intent->find = ow_read_preliminaries(&scope, ow_setting_get(setting, "find"));

    const struct ow_setting *description = ow_setting_get(setting, "description");
    const struct ow_setting *schema = ow_setting_get(setting, "schema");
    if (ow_read_kind(loader, description, OW_NODE_SCALAR))
        intent->description = ow_setting_text(loader, description);
    intent->schema = ow_read_kind(loader, schema, OW_NODE_MAP)
                         ? ow_keep_json(loader->memory, ow_setting_to_json(loader, schema))
                         : scope.schema;
    if (intent->base)
        ow_complete_withdrawal(loader, setting, intent);
    if (!loader->failed)
        intent->plan = ow_plan_digest(intent);
}
