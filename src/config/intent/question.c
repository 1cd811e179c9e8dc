#include "config/intent/question.h"

#include "base/words.h"
#include "config/intent/conditions.h"
#include "config/intent/http.h"
#include "config/intent/result.h"
#include "config/setting/read.h"
#include "config/template/schema.h"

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

/* The origin confines the checks, so no caller or service has a say in it. */
static struct ow_template *read_origin(struct ow_scope *scope, const struct ow_setting *article,
                                       const struct ow_setting *url)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *stated = ow_setting_get(article, "origin");
    bool is_open = url && url->pieces && url->pieces->kind == OW_PIECE_PLACEHOLDER;
    const char *origin = is_open ? NULL : ow_check_url(loader, url);
    if (ow_read_text(loader, stated, NULL))
        origin = ow_check_url(loader, stated);
    if (origin)
        return ow_template_fixed(scope, origin, false);
    ow_refuse_missing(loader, article->origin, "origin",
                      "it says where the article's url may lead");
    return NULL;
}

static struct ow_check read_article(struct ow_scope *scope, const struct ow_setting *setting)
{
    struct ow_loader *loader = scope->loader;
    ow_read_keys(
        loader, setting,
        OW_WORDS("url", "origin", "listing", "ignore", "skip", "not_before", "timeout", "ca_file"),
        scope->has_own_server ? OW_WORDS("title", "markdown") : NULL);
    const struct ow_setting *url = ow_require(loader, setting, "url");
    const struct ow_setting *listing = ow_setting_get(setting, "listing");
    const struct ow_setting *ignore = ow_setting_get(setting, "ignore");
    const struct ow_setting *skip = ow_setting_get(setting, "skip");

    struct ow_template *article = ow_template_new(scope, OW_TEMPLATE_MAP);
    ow_template_add(article, "url", ow_compile_text(scope, url, OW_PLACE_PAGE_URL));
    ow_template_add(article, "origin", read_origin(scope, setting, url));
    ow_template_add(article, "listing", ow_compile_text(scope, listing, OW_PLACE_URL));
    ow_template_add(article, "ignore", ow_compile_texts(scope, ignore, OW_PLACE_WORD));
    ow_template_add(article, "skip", ow_compile_texts(scope, skip, OW_PLACE_WORD));
    ow_template_add(article, "not_before",
                    ow_compile_json(scope, ow_setting_get(setting, "not_before"), OW_PLACE_JSON));
    ow_check_url(loader, listing);
    for (const struct ow_setting *name = skip ? skip->first : NULL; name; name = name->next)
        ow_read_word(loader, name,
                     OW_WORDS("status", "body", "title", "canonical", "listing", "pictures"), 0);
    scope->has_not_before = ow_setting_get(setting, "not_before") != NULL;
    static const char *const parts[] = {"title", "markdown", NULL};
    for (const char *const *part = parts; *part; part++) {
        const struct ow_setting *stated = ow_setting_get(setting, *part);
        ow_template_add(article, *part, ow_compile_text(scope, stated, OW_PLACE_BODY));
        if (!stated)
            ow_schema_add_text(scope->schema, *part);
    }

    struct ow_check check = {
        .kind = OW_CHECK_ARTICLE, .reads_previous = true, .call.request = article};
    check.call.timeout_ms =
        ow_read_duration(loader, ow_setting_get(setting, "timeout"), OW_DEFAULT_TIMEOUT_MS);
    check.call.ca_file =
        ow_read_file_name(loader, ow_setting_get(setting, "ca_file"), scope->ca_file);
    return check;
}

struct ow_check ow_read_check(struct ow_scope *scope, const struct ow_setting *setting)
{
    const char *const *kinds = OW_WORDS("readback", "article");
    struct ow_check check = {.kind = OW_CHECK_NONE};
    if (!ow_read_keys(scope->loader, setting, kinds, NULL))
        return check;
    const struct ow_setting *chosen = ow_read_one_of(scope->loader, setting, kinds);
    if (!chosen) {
        ow_refuse(scope->loader, setting->origin, "this needs \"readback\" or \"article\"");
    } else if (ow_same(chosen->key, "article")) {
        check = read_article(scope, chosen);
    } else {
        check.kind = OW_CHECK_READBACK;
        check.call = ow_read_call(scope, chosen, OW_WORDS("timeout", "expect", "verdicts", "xml"),
                                  OW_CALL_ASKS);
        check.expect = ow_read_conditions(scope, ow_setting_get(chosen, "expect"));
    }
    return check;
}
