#include "article/source/article.h"

#include <string.h>

#include "article/source/slug.h"
#include "article/source/source.h"
#include "base/date.h"
#include "base/json.h"
#include "base/text.h"

#define SHOWN_SLUG_BYTES_MAX 80

static enum ow_code choose_slug(const char *path, const char *given, const struct ow_source *source,
                                char **out, struct ow_error *err)
{
    const char *stated = given ? given : source->slug;
    *out = stated ? ow_copy(stated) : ow_slug_from_path(path);
    const char *fault = ow_slug_fault(*out);
    if (!fault)
        return OW_OK;

    char *shown = ow_excerpt(*out, strlen(*out), SHOWN_SLUG_BYTES_MAX);
    if (given)
        ow_fail(err, OW_INVALID, "the slug \"%s\" %s", shown, fault);
    else if (stated)
        ow_fail(err, OW_INVALID, "%s:%zu: the slug \"%s\" %s", path, source->slug_line, shown,
                fault);
    else
        ow_fail(err, OW_INVALID, "%s: the slug made from the file's name %s; give one with --slug",
                path, fault);
    free(shown);
    return OW_INVALID;
}

/* So that the way a date is spelled does not change the version. */
static enum ow_code normalise_date(const char *path, struct ow_source *source, struct ow_error *err)
{
    const char *typed = ow_json_text(source->meta, "date");
    struct ow_date date;
    if (!typed)
        return OW_OK;
    if (ow_date_read(typed, &date, err) != OW_OK)
        return ow_fail(err, err->code, "%s:%zu: %s", path, source->date_line, err->message);
    ow_json_set_text(source->meta, "date", date.normal.text);
    return OW_OK;
}

enum ow_code ow_article_read(const char *path, const char *slug, const char *title,
                             const struct ow_limits *limits, struct ow_article *out,
                             struct ow_error *err)
{
    *out = (struct ow_article){0};
    struct ow_source source;
    enum ow_code code = ow_source_read(path, title, limits->content_bytes, &source, err);
    if (code == OW_OK && !*source.markdown)
        code = ow_fail(err, OW_INVALID, "%s:%zu: the article has no text below its title", path,
                       source.body_line);
    if (code == OW_OK)
        code = normalise_date(path, &source, err);
    if (code == OW_OK)
        code = choose_slug(path, slug, &source, &out->slug, err);
    if (code == OW_OK) {
        out->content = json_pack("{ss ss}", "title", source.title, "markdown", source.markdown);
        if (json_object_size(source.meta) > 0)
            json_object_set(out->content, "meta", source.meta);
    } else {
        ow_article_free(out);
    }
    ow_source_free(&source);
    return code;
}

void ow_article_free(struct ow_article *article)
{
    free(article->slug);
    json_decref(article->content);
    *article = (struct ow_article){0};
}
