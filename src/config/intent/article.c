#include "config/intent/article.h"

#include "base/json.h"
#include "base/words.h"
#include "config/article.h"
#include "config/setting/read.h"
#include "config/template/schema.h"

enum { SLUG_LENGTH_MAX = 200 };

static struct ow_slug_terms read_slug(struct ow_loader *loader, const struct ow_setting *setting)
{
    const struct ow_setting *reserved = ow_setting_get(setting, "reserved");
    struct ow_slug_terms slug = {0};
    ow_read_keys(loader, setting, OW_WORDS("ascii", "reserved", "length"), NULL);
    slug.is_ascii = ow_read_flag(loader, ow_setting_get(setting, "ascii"), false);
    slug.length_max = ow_read_count(loader, ow_setting_get(setting, "length"), SLUG_LENGTH_MAX, 0);
    if (!reserved)
        return slug;
    slug.reserved = ow_read_text(loader, reserved, "");
    if (!ow_pattern_is_valid(slug.reserved))
        ow_refuse(loader, reserved->origin, "expected a POSIX extended regular expression");
    return slug;
}

static const json_t *read_refused_files(struct ow_loader *loader, const struct ow_setting *setting)
{
    json_t *refused = ow_keep_json(loader->memory, json_object());
    for (const struct ow_setting *ending = ow_read_first(loader, setting, OW_NODE_MAP); ending;
         ending = ending->next)
        ow_json_set_text(refused, ending->key, ow_read_text(loader, ending, NULL));
    return refused;
}

static const json_t *read_kept(const struct ow_scope *scope, const struct ow_setting *shows)
{
    struct ow_loader *loader = scope->loader;
    if (!shows && scope->uses_all_meta)
        return NULL;
    json_t *kept = ow_keep_json(loader->memory, json_object());
    for (const struct ow_setting *name = ow_read_first(loader, shows, OW_NODE_LIST); name;
         name = name->next)
        json_object_set_new(kept, ow_read_text(loader, name, ""), json_true());
    if (!shows) {
        json_object_update(kept, scope->article_fields);
        json_object_update(kept, ow_json_pointer(scope->schema, "/properties/meta/properties"));
    }
    return kept;
}

const struct ow_article_terms *ow_read_article_terms(struct ow_scope *scope,
                                                     const struct ow_setting *setting,
                                                     const struct ow_intent *intent)
{
    struct ow_loader *loader = scope->loader;
    bool uploads = ow_intent_step_count(intent, 0) < intent->step_count;
    if (!setting && !uploads && json_object_size(scope->article_fields) == 0 &&
        intent->check.kind != OW_CHECK_ARTICLE)
        return NULL;
    ow_read_keys(loader, setting, OW_WORDS("builder", "shows", "refuses", "slug"), NULL);
    struct ow_article_terms *terms = ow_keep_new(loader->memory, 1, sizeof *terms);
    terms->uses_html = json_object_get(scope->article_fields, "html") != NULL;
    terms->uses_source = json_object_get(scope->article_fields, "source") != NULL;
    terms->has_builder =
        ow_read_flag(loader, ow_setting_get(setting, "builder"), !terms->uses_html);
    terms->schedules = scope->has_not_before || json_object_get(scope->article_fields, "scheduled");
    terms->files = uploads                                           ? OW_FILES_UPLOADED
                   : json_object_get(scope->article_fields, "files") ? OW_FILES_BESIDE
                                                                     : OW_FILES_NOT_SENT;
    terms->refused_files = read_refused_files(loader, ow_setting_get(setting, "refuses"));
    terms->kept = read_kept(scope, ow_setting_get(setting, "shows"));
    terms->members =
        ow_keep_json(loader->memory, json_deep_copy(json_object_get(scope->schema, "properties")));
    terms->slug = read_slug(loader, ow_setting_get(setting, "slug"));
    if (terms->files != OW_FILES_NOT_SENT)
        ow_schema_add_files(scope->schema);
    return terms;
}
