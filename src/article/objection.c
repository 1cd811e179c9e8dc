#include "article/objection.h"

#include <string.h>

#include "article/meta.h"
#include "article/source/front_matter.h"
#include "article/source/slug.h"
#include "base/json.h"
#include "base/json_write.h"

enum { SHOWN_BYTES_MAX = 200 };

char *ow_place_of_key(const json_t *source, const char *key)
{
    const char *name = ow_json_text(source, "name");
    const json_t *lines = json_object_get(source, "lines");
    if (ow_json_text(source, "slug_from") || (name && json_object_size(lines) > 0))
        return ow_format("%s:%zu", name, key ? ow_key_line(lines, key) : 1);
    return ow_copy(!key || ow_same(key, "slug") ? "subject"
                   : ow_same(key, "title")      ? "content.title"
                                                : "content.meta");
}

static enum ow_code refuse_at(const json_t *source, const char *key, struct ow_error *err)
{
    char *place = ow_place_of_key(source, key);
    ow_fail(err, OW_INVALID, "%s: %s", place, err->message);
    free(place);
    return OW_INVALID;
}

static enum ow_code check_hold(json_t *fields, struct ow_stated *hold, struct ow_error *err)
{
    *hold = ow_meta_hold(fields);
    if (!hold->key)
        return OW_OK;
    struct ow_text value = {0};
    if (strcasestr(hold->key, "password"))
        ow_text_add(&value, "...");
    else
        ow_text_add_spelled(&value, hold->value);
    char *shown = ow_excerpt(ow_text_string(&value), value.length, SHOWN_BYTES_MAX);
    ow_fail(err, OW_INVALID,
            "`%s: %s` marks it as a draft or as private, which readers must not get. To publish "
            "it, remove `%s`",
            hold->key, shown, hold->key);
    free(shown);
    ow_text_free(&value);
    return OW_INVALID;
}

/* A caller may well put a mark beside `markdown`, where nothing reads it, and not in `meta`. */
static enum ow_code check_stray_marks(const struct ow_article_view *view, struct ow_error *err)
{
    json_t *strays = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (view->content, key, value) {
        if (!json_object_get(view->terms->members, key))
            json_object_set(strays, key, value);
    }
    struct ow_stated hold;
    struct ow_article_date date;
    (void)ow_meta_date(strays, "", &date, &(struct ow_error){0});
    enum ow_code code = check_hold(strays, &hold, err);
    if (code != OW_OK)
        ow_fail(err, code, "content: %s", err->message);
    else if (date.is_ahead)
        code = ow_fail(err, OW_INVALID,
                       "content.%s is in the future, but would not hold the article back. Move it "
                       "into content.meta",
                       date.key);
    json_decref(strays);
    return code;
}

enum ow_code ow_article_check_marks(json_t *meta, const json_t *source, struct ow_error *err)
{
    struct ow_stated hold;
    const char *path = ow_json_text(source, "path");
    if (check_hold(meta, &hold, err) != OW_OK)
        return refuse_at(source, hold.key, err);
    if (!path || !(ow_starts_with(path, "_drafts/") || strstr(path, "/_drafts/")))
        return OW_OK;
    ow_fail(err, OW_INVALID,
            "it lies in _drafts, which readers must not get. To publish it, move it out of there");
    return refuse_at(source, NULL, err);
}

static enum ow_code check_date(const struct ow_article_view *view, const json_t *source,
                               struct ow_error *err)
{
    struct ow_article_date date;
    if (ow_meta_date(json_object_get(view->content, "meta"), view->slug, &date, err) != OW_OK)
        ow_fail(err, OW_INVALID, "`%s` is no clear date: %s", date.key, err->message);
    else if (date.is_ahead && !view->terms->schedules)
        ow_fail(err, OW_INVALID,
                "%s %s is in the future, and this destination cannot schedule. Publish it then, or "
                "change the date",
                date.key ? "its date" : "the date in its name", date.date.normal.text);
    else
        return OW_OK;
    return refuse_at(source, date.key, err);
}

static enum ow_code check_slug(const struct ow_article_view *view, const json_t *source,
                               struct ow_error *err)
{
    char *fitting = ow_slug_for(&view->terms->slug, view->slug);
    bool has_terms =
        view->terms->slug.is_ascii || view->terms->slug.reserved || view->terms->slug.length_max;
    bool fits = !has_terms || ow_same(fitting, view->slug);
    if (!fits)
        ow_fail(err, OW_INVALID,
                "the destination would change the slug \"%.200s\", or keeps it for itself. Choose "
                "another slug, such as %s",
                view->slug, fitting);
    free(fitting);
    return fits ? OW_OK : refuse_at(source, "slug", err);
}

enum ow_code ow_article_check_release(const struct ow_article_view *view, const json_t *source,
                                      struct ow_error *err)
{
    if (ow_article_check_marks(json_object_get(view->content, "meta"), source, err) != OW_OK ||
        check_stray_marks(view, err) != OW_OK || check_date(view, source, err) != OW_OK)
        return err->code;
    return check_slug(view, source, err);
}

bool ow_article_is_held_back(const struct ow_article_view *view, const json_t *source)
{
    json_t *meta = json_object_get(view->content, "meta");
    struct ow_article_date date;
    struct ow_error ignored;
    return ow_article_check_marks(meta, source, &ignored) != OW_OK ||
           (ow_meta_date(meta, view->slug, &date, &ignored) == OW_OK &&
            check_date(view, source, &ignored) != OW_OK);
}

enum ow_code ow_article_locate_error(const struct ow_article_view *view, const json_t *source,
                                     struct ow_error *err)
{
    if (!ow_json_text(source, "slug_from"))
        return err->code;
    const char *key = strstr(err->message, "content.title") ? "title" : NULL;
    for (enum ow_facet facet = 0; !key && facet < OW_FACET_COUNT; facet++) {
        char *field = ow_format("article.%s", ow_facet_names[facet]);
        if (strstr(err->message, field))
            key = ow_meta_facet(json_object_get(view->content, "meta"), facet).key;
        free(field);
    }
    if (!key)
        return err->code;
    ow_fail(err, err->code, "%s. Change `%s` to fit", err->message, key);
    return refuse_at(source, key, err);
}

static bool is_kept(json_t *meta, const char *key, const json_t *kept)
{
    for (enum ow_facet facet = 0; facet < OW_FACET_COUNT; facet++)
        if (json_object_get(kept, ow_facet_names[facet]) &&
            ow_same(ow_meta_facet(meta, facet).key, key))
            return true;
    return json_object_get(kept, key) || ow_meta_is_about_holding(key) ||
           (ow_meta_is_date(key) && json_object_get(kept, "date"));
}

json_t *ow_article_dropped_keys(const struct ow_article_view *view)
{
    json_t *meta = view->terms->kept ? json_object_get(view->content, "meta") : NULL;
    struct ow_text keys = {0};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (meta, key, value) {
        if (keys.length <= SHOWN_BYTES_MAX && !json_is_null(value) &&
            !is_kept(meta, key, view->terms->kept))
            ow_text_printf(&keys, "%s`%s`", keys.length > 0 ? ", " : "", key);
    }
    char *shown = keys.bytes ? ow_excerpt(keys.bytes, keys.length, SHOWN_BYTES_MAX) : NULL;
    json_t *sentence =
        shown ? json_sprintf("This destination drops these keys of the front matter: %s", shown)
              : NULL;
    free(shown);
    ow_text_free(&keys);
    return sentence;
}
