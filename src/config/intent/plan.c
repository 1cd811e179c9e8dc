/* The plan is made from the typed structs, so the spelling of a file cannot matter: not its key
 * order, 60m for 1h, or a default that is written out. */
#include "config/intent/plan.h"

#include <ctype.h>
#include <string.h>

#include "base/json_write.h"
#include "config/template/tree.h"

static json_t *template_plan(const struct ow_template *template);

static void add_member(json_t *plan, const struct ow_template *member, enum ow_place place)
{
    json_t *value = template_plan(member);
    char *key = ow_copy(member->key);
    for (char *at = key; place == OW_PLACE_HEADER && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (value)
        json_object_set_new(plan, key, value);
    free(key);
}

/* NULL for no template, or for one that holds only credentials. */
static json_t *template_plan(const struct ow_template *template)
{
    if (!template)
        return NULL;
    if (template->kind == OW_TEMPLATE_CONSTANT || template->kind == OW_TEMPLATE_TEXT)
        return json_deep_copy(template->plan);

    json_t *members = template->kind == OW_TEMPLATE_MAP ? json_object() : json_array();
    for (const struct ow_template *child = template->first; child; child = child->next) {
        if (child->key)
            add_member(members, child, template->place);
        else
            json_array_append_new(members, template_plan(child));
    }
    if (template->kind == OW_TEMPLATE_LIST)
        return json_pack("[o]", members); /* Unlike the plan of a text. */
    if (json_object_size(members) || template->place == OW_PLACE_JSON)
        return members;
    json_decref(members);
    return NULL;
}

/* An explanation is only words, and may change. */
static json_t *reading_plan(const struct ow_reading *reading)
{
    json_t *rules = json_array();
    for (size_t i = 0; i < reading->rule_count; i++) {
        const struct ow_verdict_rule *rule = &reading->rules[i];
        json_array_append_new(rules, json_pack("[iiso?o?s?]", rule->lowest, rule->highest,
                                               ow_verdict_names[rule->verdict],
                                               json_deep_copy(rule->headers),
                                               json_deep_copy(rule->body), rule->text));
    }
    return json_pack("{s:o, s:[bs?]}", "verdicts", rules, "xml", reading->is_xml,
                     reading->xml_item);
}

static json_t *call_plan(const struct ow_call *call)
{
    return json_pack("{s:o, s:o}", ow_transport_names[call->transport],
                     template_plan(call->request), "reading", reading_plan(&call->reading));
}

static json_t *result_plan(const json_t *result)
{
    return result ? json_deep_copy(result) : json_object();
}

/* A guard's reason is only words, and may change. */
static json_t *preliminaries_plan(const struct ow_preliminaries *list)
{
    json_t *plans = list->count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct ow_preliminary *it = &list->items[i];
        json_t *plan = it->guard.reason
                           ? json_pack("{s:o*, s:o}", "if", template_plan(it->guard.condition),
                                       "unless", template_plan(it->guard.exceptions))
                           : json_pack("{s:o*, s:o, s:o}", "each", template_plan(it->each), "call",
                                       call_plan(&it->request.call), "result",
                                       result_plan(it->request.result));
        json_array_append_new(plans, ow_must(plan));
    }
    return plans;
}

static json_t *route_plan(const struct ow_route *route)
{
    const struct ow_contract *contract = &route->contract;
    return json_pack("{s:s, s:o*, s:o, s:[ss?I], s:o}", "name", route->name, "before",
                     preliminaries_plan(&route->before), "call", call_plan(&route->call),
                     "contract", ow_contract_names[contract->kind], contract->scope,
                     (json_int_t)contract->lifetime_ms, "result", result_plan(route->result));
}

static json_t *lookup_plan(const struct ow_lookup *lookup)
{
    if (!lookup)
        return NULL;
    const struct ow_since *since = &lookup->since;
    const struct ow_paging *paging = &lookup->paging;
    bool says_more = paging->kind > OW_PAGING_TOKEN || paging->more || paging->total;
    json_t *rest =
        says_more ? json_pack("[is?s?]", paging->kind, paging->more, paging->total) : NULL;
    return json_pack("{s:o, s:s?, s:o, s:o, s:[bbs?s?o*], s:[s?bI], s:b, s:[bI]}", "call",
                     call_plan(&lookup->call), "items", lookup->items, "match",
                     template_plan(lookup->match), "result", result_plan(lookup->result), "paging",
                     lookup->follows_links, lookup->takes_only_query, paging->pointer,
                     paging->parameter, rest, "since", since->parameter, since->is_unix,
                     (json_int_t)since->margin_ms, "always", lookup->always, "absence",
                     lookup->proves_absence, (json_int_t)lookup->absence_after_ms);
}

static json_t *poll_plan(const struct ow_poll *poll)
{
    return poll ? json_pack("[oo?o?o]", call_plan(&poll->call), template_plan(poll->done),
                            template_plan(poll->failed), result_plan(poll->result))
                : NULL;
}

static json_t *step_plan(const struct ow_step *step)
{
    json_t *routes = json_array();
    for (size_t i = 0; i < step->route_count; i++)
        json_array_append_new(routes, ow_must(route_plan(&step->routes[i])));
    return json_pack("{s:s, s:s, s:b, s:o, s:o*, s:o*, s:s*, s:o*}", "name", step->name, "reaches",
                     ow_level_names[step->reaches], "creates", step->creates, "routes", routes,
                     "lookup", lookup_plan(step->lookup), "provides", template_plan(step->provides),
                     "each", step->copies ? "file" : NULL, "job", poll_plan(step->poll));
}

static bool is_of_key(const struct ow_operand *operand)
{
    if (!operand->inner)
        return !operand->literal && operand->name &&
               (operand->source == OW_SOURCE_KEY || operand->source == OW_SOURCE_ID);
    for (const struct ow_filter_use *use = operand->inner->filters; use; use = use->next)
        for (size_t i = 0; i < use->filter->argument_count; i++)
            if (is_of_key(&use->arguments[i]))
                return true;
    return is_of_key(&operand->inner->value);
}

static bool may_be_key(const struct ow_template *template)
{
    static const char *const words[] = {"idempot", "dedup", "key", "token", "nonce", "request"};
    for (size_t i = 0; template->key && i < OW_COUNT(words); i++)
        if (strcasestr(template->key, words[i]))
            return true;
    for (size_t i = 0; i < template->part_count; i++)
        if (is_of_key(&template->parts[i].placeholder.value))
            return true;
    return false;
}

/* The plans of those parts that may be the key, each in its place; NULL if there is none. */
static json_t *keys_plan(const struct ow_template *template)
{
    if (may_be_key(template))
        return template_plan(template);
    json_t *members = json_object();
    size_t index = 0;
    for (const struct ow_template *child = template->first; child; child = child->next) {
        char *name = child->key ? ow_copy(child->key) : ow_format("%zu", index++);
        json_object_set_new(members, name, keys_plan(child));
        free(name);
    }
    if (json_object_size(members) > 0)
        return members;
    json_decref(members);
    return NULL;
}

char *ow_key_fingerprint(const struct ow_call *call)
{
    json_t *keys = call->transport == OW_TRANSPORT_HTTP ? keys_plan(call->request) : NULL;
    for (const struct ow_template *child = call->request->first; keys && child; child = child->next)
        if (ow_same(child->key, "url") || ow_same(child->key, "method"))
            add_member(keys, child, OW_PLACE_URL);
    json_t *plan = keys ? keys : template_plan(call->request);
    char *fingerprint = ow_format("%.16s", ow_sha256_of_json(plan).text);
    json_decref(plan);
    return fingerprint;
}

struct ow_hex ow_plan_digest(const struct ow_intent *intent)
{
    struct ow_text text = {0};
    for (size_t i = 0; i < intent->step_count; i++) {
        json_t *plan = ow_must(step_plan(&intent->steps[i]));
        ow_text_add_canonical_json(&text, plan);
        json_decref(plan);
    }
    struct ow_hex digest = ow_sha256(text.bytes, text.length);
    ow_text_free(&text);
    return digest;
}
