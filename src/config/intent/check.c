#include "config/intent/check.h"

#include "config/intent/conditions.h"
#include "config/intent/http.h"
#include "config/setting/read.h"
#include "config/template/schema.h"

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
