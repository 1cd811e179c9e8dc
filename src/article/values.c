#include "article/values.h"

#include <string.h>

#include "article/files.h"
#include "article/markdown/references.h"
#include "article/media.h"
#include "article/meta.h"
#include "article/source/front_matter.h"
#include "article/source/writing.h"
#include "base/json.h"

static enum ow_code merge(const struct ow_front_matter *front, json_t *content,
                          struct ow_error *err)
{
    json_t *given = json_object_get(content, "meta");
    json_t *meta = json_is_object(given) ? json_copy(given) : json_object();
    json_object_set_new(content, "meta", meta);
    if (!ow_json_text(content, "title"))
        json_object_set(content, "title", json_object_get(front->fields, "title"));
    json_object_del(front->fields, "title");
    json_object_del(front->fields, "slug");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (front->fields, key, value) {
        if (json_object_get(meta, key) && !json_equal(value, json_object_get(meta, key)))
            return ow_fail(
                err, OW_INVALID,
                "content.markdown:%zu: `%.60s` has another value in content.meta; keep one",
                ow_key_line(front->lines, key), key);
        json_object_set(meta, key, value);
    }
    return OW_OK;
}

enum ow_code ow_article_content(json_t *given, json_t *source, json_t **out, struct ow_error *err)
{
    const json_t *meta = json_object_get(given, "meta");
    const char *markdown = ow_json_text(given, "markdown");
    *out = NULL;
    if (markdown && !ow_c_string(json_object_get(given, "markdown")))
        return ow_fail(err, OW_INVALID, "content.markdown holds a NUL character");
    if (meta && !json_is_object(meta) && !json_is_null(meta))
        return ow_fail(err, OW_INVALID, "content.meta must be an object");
    if (!markdown || !ow_starts_with_front_matter(markdown)) {
        *out = json_incref(given);
        return OW_OK;
    }
    struct ow_front_matter front;
    json_t *content = json_copy(given);
    markdown += ow_starts_with(markdown, "\uFEFF") ? strlen("\uFEFF") : 0;
    enum ow_code code = ow_front_matter_read(markdown, "content.markdown", &front, err);
    if (code == OW_OK)
        code = merge(&front, content, err);
    if (code == OW_OK) {
        ow_json_set_text(content, "markdown", front.rest);
        *out = json_incref(content);
        json_t *line = json_object_get(source, "line");
        json_integer_set(line, json_integer_value(line) + (json_int_t)front.rest_line - 1);
        json_object_update_missing(json_object_get(source, "lines"), front.lines);
    }
    ow_front_matter_free(&front);
    json_decref(content);
    return code;
}

/* A new object: the name of each file to send, to its digest. */
static json_t *digests_to_send(const struct ow_article_view *view)
{
    const json_t *names = json_object_get(view->about, "files");
    json_t *digests = json_object();
    json_t *all = names ? ow_files_by_name(json_object_get(view->content, "files")) : NULL;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        json_object_set(digests, name, json_object_get(all, name));
    }
    json_decref(all);
    return digests;
}

json_t *ow_article_files(const struct ow_article_view *view)
{
    bool are_uploaded = view->terms->files == OW_FILES_UPLOADED;
    json_t *digests = digests_to_send(view);
    json_t *seen = json_object();
    json_t *files = json_array();
    const char *name = NULL;
    json_t *digest = NULL;
    json_object_foreach (digests, name, digest) {
        struct ow_hex id = ow_file_id(digest);
        char *own =
            are_uploaded ? ow_unique_file_name(name, digest) : ow_file_name_beside(name, digest);
        const char *key = are_uploaded ? id.text : own;
        if (!json_object_get(seen, key))
            json_array_append_new(files, json_pack("{ss ss ss sO}", "name", own, "type",
                                                   ow_media_type(name), "file", id.text, "digest",
                                                   digest));
        json_object_set_new(seen, key, json_true());
        free(own);
    }
    json_decref(seen);
    json_decref(digests);
    return files;
}

json_t *ow_article_targets(const struct ow_article_view *view)
{
    json_t *digests = digests_to_send(view);
    json_t *targets = json_object();
    const char *name = NULL;
    const json_t *digest = NULL;
    json_object_foreach (digests, name, digest) {
        char *beside = ow_file_name_beside(name, digest);
        if (view->terms->files == OW_FILES_UPLOADED)
            ow_json_set_text(
                targets, name,
                ow_json_text(json_object_get(view->uploads, ow_file_id(digest).text), "url"));
        else if (!ow_same(beside, name))
            ow_json_set_text(targets, name, beside);
        free(beside);
    }
    json_decref(digests);
    return targets;
}

/* The upload's result, or else {url}. NULL while it is still to be uploaded. */
static json_t *cover_of(const struct ow_article_view *view, json_t *stated)
{
    if (!stated)
        return json_null();
    char *name = ow_reference_name(json_string_value(stated));
    json_t *digests = digests_to_send(view);
    const json_t *digest = json_object_get(digests, name);
    json_t *cover = digest ? json_incref(json_object_get(view->uploads, ow_file_id(digest).text))
                           : json_pack("{sO}", "url", stated);
    json_decref(digests);
    free(name);
    return cover;
}

/* A new value in which each text that names a file leads to its target. */
static json_t *retarget(json_t *value, const json_t *targets)
{
    char *name = json_is_string(value) ? ow_reference_name(json_string_value(value)) : NULL;
    json_t *target = json_object_get(targets, name);
    free(name);
    json_t *copy = json_copy(target ? target : value);
    const char *key = NULL;
    json_t *member = NULL;
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(copy, i, retarget(json_array_get(value, i), targets));
    json_object_foreach (value, key, member)
        json_object_set_new(copy, key, retarget(member, targets));
    return copy;
}

/* Builders hold a page back by its `publishDate`, whichever key or name the date came from. */
static enum ow_code add_source(const struct ow_article_view *view,
                               const struct ow_article_date *date, json_t *values,
                               struct ow_error *err)
{
    json_t *stated = json_object_get(view->content, "meta");
    json_t *meta = json_is_object(stated) ? json_copy(stated) : json_object();
    json_t *targets = ow_article_targets(view);
    const char *cover_key = ow_meta_facet(meta, OW_FACET_COVER).key;
    if (cover_key)
        json_object_set_new(meta, cover_key, retarget(json_object_get(meta, cover_key), targets));
    bool needs_own_key = !ow_same(date->key, "date") || json_object_get(meta, "publishDate");
    if (json_is_true(json_object_get(values, "scheduled")) && needs_own_key)
        ow_json_set_text(meta, "publishDate", ow_time_format(date->date.at).text);
    json_t *content = json_copy(view->content);
    json_object_set_new(content, "meta", meta);
    json_object_set(content, "markdown", json_object_get(view->rendering, "markdown"));
    json_t *source = NULL;
    enum ow_code code = ow_article_source(content, view->slug, &source, err);
    json_object_set_new(values, "source", source);
    json_decref(content);
    json_decref(targets);
    return code;
}

enum ow_code ow_article_values(const struct ow_article_view *view, json_t **out,
                               struct ow_error *err)
{
    json_t *meta = json_object_get(view->content, "meta");
    struct ow_article_date date;
    *out = NULL;
    if (ow_meta_date(meta, view->slug, &date, err) != OW_OK)
        return ow_fail(err, err->code, "content.meta.%s is no clear date: %s", date.key,
                       err->message);
    json_t *values = ow_must(json_pack(
        "{ss? sb sO? so? so? sO? so* sO? so sO? sO? sO? sO? sO? sO*}", "date",
        date.is_known ? date.date.normal.text : NULL, "scheduled",
        date.is_known && date.date.at > ow_now(), "tags", ow_meta_facet(meta, OW_FACET_TAGS).value,
        "categories", ow_meta_names(meta, OW_FACET_CATEGORIES), "authors",
        ow_meta_names(meta, OW_FACET_AUTHORS), "excerpt",
        ow_meta_facet(meta, OW_FACET_EXCERPT).value, "cover",
        cover_of(view, ow_meta_facet(meta, OW_FACET_COVER).value), "canonical",
        ow_meta_facet(meta, OW_FACET_CANONICAL).value, "files", ow_article_files(view), "file",
        json_object_get(view->about, "file"), "line", json_object_get(view->about, "line"),
        "raw_html", json_object_get(view->about, "raw_html"), "embed",
        json_object_get(view->about, "embed"), "formerly", json_object_get(view->about, "formerly"),
        "html", json_object_get(view->rendering, "html")));
    enum ow_code code = view->terms->uses_source ? add_source(view, &date, values, err) : OW_OK;
    if (code == OW_OK)
        *out = json_incref(values);
    json_decref(values);
    return code;
}
