#include "config/intent/lookup.h"

#include "base/words.h"
#include "config/intent/call.h"
#include "config/intent/conditions.h"
#include "config/intent/result.h"
#include "config/setting/read.h"

static bool has_json_body(const struct ow_lookup *lookup)
{
    const struct ow_template *field = lookup->call.request ? lookup->call.request->first : NULL;
    while (field && !ow_same(field->key, "json"))
        field = field->next;
    return field != NULL;
}

/* Pages and `since` are named in a parameter, which only a request over `http` has. */
static const char *read_parameter(struct ow_loader *loader, const struct ow_setting *setting,
                                  const char *key, const struct ow_lookup *lookup)
{
    if (lookup->call.transport != OW_TRANSPORT_HTTP)
        ow_refuse(loader, setting->origin, "this is for a lookup over \"http\"");
    const char *name = ow_read_text(loader, ow_require(loader, setting, key), "");
    if (*name == '/' && !has_json_body(lookup))
        ow_refuse(loader, setting->origin, "a pointer needs a request with \"json\"");
    return name;
}

static void read_parameter_paging(struct ow_loader *loader, const struct ow_setting *setting,
                                  struct ow_lookup *lookup)
{
    const char *const *kinds = OW_WORDS("token", "last", "offset", "page");
    const struct ow_setting *chosen = ow_read_one_of(loader, setting, kinds);
    struct ow_paging *paging = &lookup->paging;
    paging->kind = (enum ow_paging_kind)(ow_word_index(kinds, chosen ? chosen->key : NULL) + 1);
    bool counts = paging->kind >= OW_PAGING_OFFSET;
    ow_read_keys(loader, setting, kinds, OW_WORDS("parameter", "more", "total"));
    if (chosen && counts && ow_setting_get(setting, "parameter"))
        ow_refuse(loader, chosen->origin, "this names the parameter itself, as in {offset: skip}");
    if (!chosen) {
        ow_refuse(loader, setting->origin,
                  "this needs \"token\", \"last\", \"offset\" or \"page\"");
        return;
    }
    paging->pointer = counts ? NULL : ow_read_pointer(loader, chosen);
    paging->parameter = read_parameter(loader, setting, counts ? chosen->key : "parameter", lookup);
    paging->more = ow_read_pointer(loader, ow_setting_get(setting, "more"));
    paging->total = ow_read_pointer(loader, ow_setting_get(setting, "total"));
    if (!lookup->items)
        ow_refuse(loader, setting->origin, "only a list has pages; point to it with \"items\"");
}

static void read_paging(struct ow_loader *loader, const struct ow_setting *setting,
                        struct ow_lookup *lookup)
{
    if (setting && setting->kind == OW_NODE_MAP) {
        read_parameter_paging(loader, setting, lookup);
        return;
    }
    enum { LINK, LINK_QUERY, NONE };
    int paging = ow_read_word(loader, setting, OW_WORDS("link", "link_query", "none"), LINK);
    lookup->follows_links = paging != NONE;
    lookup->takes_only_query = paging == LINK_QUERY;
}

static void read_since(struct ow_loader *loader, const struct ow_setting *setting,
                       struct ow_lookup *lookup)
{
    if (!ow_read_keys(loader, setting, OW_WORDS("parameter", "format", "margin"), NULL))
        return;
    lookup->since.parameter = read_parameter(loader, setting, "parameter", lookup);
    lookup->since.is_unix = ow_read_word(loader, ow_setting_get(setting, "format"),
                                         OW_WORDS("rfc3339", "unix"), 0) == 1;
    lookup->since.margin_ms =
        ow_read_duration(loader, ow_setting_get(setting, "margin"), OW_HOUR_MS);
}

/* `keys` are those that it may have, besides its transport. */
static struct ow_lookup *read_any_lookup(struct ow_scope *scope, const struct ow_setting *setting,
                                         const char *const *keys)
{
    struct ow_loader *loader = scope->loader;
    struct ow_lookup *lookup = ow_keep_new(loader->memory, 1, sizeof *lookup);
    lookup->call = ow_read_call(scope, setting, keys, OW_CALL_ASKS);
    lookup->items = ow_read_pointer(loader, ow_setting_get(setting, "items"));
    lookup->match = ow_read_conditions(scope, ow_setting_get(setting, "match"));
    lookup->result = ow_read_result(loader, ow_setting_get(setting, "result"));
    lookup->always = ow_read_flag(loader, ow_setting_get(setting, "always"), false);

    const struct ow_setting *paging = ow_setting_get(setting, "paging");
    const struct ow_setting *absence = ow_setting_get(setting, "absence_is_proof_after");
    read_paging(loader, paging, lookup);
    read_since(loader, ow_setting_get(setting, "since"), lookup);
    lookup->proves_absence = absence != NULL;
    lookup->absence_after_ms = ow_read_any_duration(loader, absence, 0);
    if (absence && !paging)
        ow_refuse(loader, absence->origin,
                  "absence proves nothing unless the whole list was read; state \"paging: link\" "
                  "or \"paging: none\" too");
    return lookup;
}

#define LOOKUP_KEYS "timeout", "items", "match", "result", "paging", "verdicts", "xml", "since"

struct ow_lookup *ow_read_lookup(struct ow_scope *scope, const struct ow_setting *setting)
{
    return setting ? read_any_lookup(
                         scope, setting,
                         OW_WORDS(LOOKUP_KEYS, "absence_is_proof_after", "always", "ask_first"))
                   : NULL;
}

struct ow_lookup *ow_read_relayed_lookup(struct ow_scope *scope, const struct ow_setting *setting,
                                         struct ow_intent *intent)
{
    const struct ow_setting *always = ow_setting_get(setting, "always");
    if (!always)
        always = ow_setting_get(setting, "ask_first");
    if (always)
        ow_refuse(scope->loader, always->origin, "this is looked for only while it is unknown");
    struct ow_lookup *lookup = ow_read_lookup(scope, setting);
    struct ow_step *step = ow_keep_new(scope->loader->memory, 1, sizeof *step);
    *step = intent->steps[0];
    step->lookup = lookup;
    intent->steps = step;
    return lookup;
}

const struct ow_lookup *ow_read_first_lookup(struct ow_scope *scope,
                                             const struct ow_setting *setting,
                                             const struct ow_lookup *usual)
{
    enum { PAGES_MAX = 20 }; /* Every new operation pays for them. */
    struct ow_loader *loader = scope->loader;
    struct ow_lookup *first = NULL;
    if (setting && setting->kind == OW_NODE_MAP) {
        first = read_any_lookup(scope, setting, OW_WORDS(LOOKUP_KEYS, "optional"));
        first->is_optional = ow_read_flag(loader, ow_setting_get(setting, "optional"), false);
    } else if (ow_read_flag(loader, setting, false)) {
        first = ow_keep_new(loader->memory, 1, sizeof *first);
        *first = *usual;
        first->since.parameter = NULL; /* The effect is older than its operation. */
    }
    if (first)
        first->pages_max = PAGES_MAX;
    return first;
}
