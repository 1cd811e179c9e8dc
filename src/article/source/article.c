#include "article/source/article.h"

#include <limits.h>
#include <string.h>

#include "article/meta.h"
#include "article/objection.h"
#include "article/source/attachments.h"
#include "article/source/front_matter.h"
#include "article/source/slug.h"
#include "base/file.h"
#include "base/json.h"

#define SHOWN_SLUG_BYTES_MAX 80

struct file {
    const char *path;
    char *folder; /* The real one. */
    char *slug;   /* From its name, or for a bundle from its folder's. */
    bool is_bundle;
};

static struct file describe(const char *path)
{
    char *folder = ow_path_folder(path);
    struct file file = {
        .path = path, .folder = realpath(folder, NULL), .slug = ow_slug_from_path(path)};
    if (!file.folder)
        file.folder = ow_copy(folder);
    free(folder);
    /* A translation is index.de.md */
    file.is_bundle =
        ow_same(file.slug, OW_BUNDLE_SLUG) || ow_starts_with(basename(path), OW_BUNDLE_SLUG ".");
    if (file.is_bundle) {
        char *named = ow_format("%s.md", file.folder);
        free(file.slug);
        file.slug = ow_slug_from_path(named);
        free(named);
    }
    return file;
}

static enum ow_code choose_slug(const struct file *file, const char *given,
                                const struct ow_source *source, char **out, struct ow_error *err)
{
    const char *stated = given ? given : source->slug;
    *out = ow_copy(stated ? stated : file->slug);
    const char *fault = ow_slug_fault(*out);
    if (!fault)
        return OW_OK;

    char *shown = ow_excerpt(*out, strlen(*out), SHOWN_SLUG_BYTES_MAX);
    if (given)
        ow_fail(err, OW_INVALID, "the slug \"%s\" %s", shown, fault);
    else if (stated)
        ow_fail(err, OW_INVALID, "%s:%zu: the slug \"%s\" %s; change it, or give one with --slug",
                file->path, ow_key_line(source->lines, "slug"), shown, fault);
    else
        ow_fail(err, OW_INVALID, "%s: the slug made from the file's name %s; give one with --slug",
                file->path, fault);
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
        return ow_fail(err, err->code, "%s:%zu: %s", path, ow_key_line(source->lines, "date"),
                       err->message);
    ow_json_set_text(source->meta, "date", date.normal.text);
    return OW_OK;
}

/* Only the slug goes with the article, so a future date that the file's name alone has must be
 * written into it. */
static void keep_embargo(const struct file *file, const char *slug, json_t *meta)
{
    struct ow_article_date named;
    struct ow_article_date sent;
    struct ow_error ignored;
    if (ow_meta_date(meta, file->slug, &named, &ignored) == OW_OK && named.is_ahead &&
        ow_meta_date(meta, slug, &sent, &ignored) == OW_OK && sent.date.at < named.date.at)
        ow_json_set_text(meta, "publishDate", named.date.normal.text);
}

static json_t *describe_source(const struct file *file, const char *given,
                               const struct ow_source *source)
{
    char *repository = ow_repository_of(file->folder);
    char *path = ow_format("%s/%s", file->folder + (repository ? strlen(repository) : 0),
                           basename(file->path));
    const char *slug_from = given             ? "option"
                            : source->slug    ? "front_matter"
                            : file->is_bundle ? "folder"
                                              : "file";
    json_t *described =
        json_pack("{so so sI sO ss}", "name", ow_json_excerpt(file->path), "path",
                  ow_json_excerpt(path + (repository && *path == '/')), "line",
                  (json_int_t)source->body_line, "lines", source->lines, "slug_from", slug_from);
    free(path);
    free(repository);
    return described;
}

static enum ow_code take_content(const struct file *file, const struct ow_source *source,
                                 struct ow_article *out, struct ow_error *err)
{
    struct ow_attachments attachments;
    enum ow_code code = ow_attachments_collect(file->path, file->folder, source, &attachments, err);
    out->parts = attachments.parts;
    out->content = json_pack("{ss ss}", "title", source->title, "markdown", source->markdown);
    if (json_object_size(source->meta) > 0)
        json_object_set(out->content, "meta", source->meta);
    if (json_object_size(attachments.files) > 0)
        json_object_set(out->content, "files", attachments.files);
    json_decref(attachments.files);
    return code;
}

enum ow_code ow_article_read(const char *path, const char *slug, const char *title,
                             const struct ow_limits *limits, struct ow_article *out,
                             struct ow_error *err)
{
    *out = (struct ow_article){0};
    struct file file = describe(path);
    struct ow_source source;
    enum ow_code code = ow_source_read(path, title, limits->content_bytes, &source, err);
    if (code == OW_OK && !*source.markdown)
        code = ow_fail(err, OW_INVALID, "%s:%zu: the article has no text below its title", path,
                       source.body_line);
    if (code == OW_OK)
        code = normalise_date(path, &source, err);
    if (code == OW_OK)
        code = choose_slug(&file, slug, &source, &out->slug, err);
    if (code == OW_OK) {
        keep_embargo(&file, out->slug, source.meta);
        out->source = describe_source(&file, slug, &source);
        code = take_content(&file, &source, out, err);
    }
    if (code != OW_OK)
        ow_article_free(out);
    ow_source_free(&source);
    free(file.folder);
    free(file.slug);
    return code;
}

bool ow_file_is_draft(const char *path, const struct ow_limits *limits, struct ow_error *why)
{
    struct ow_text text = {0};
    struct ow_error ignored;
    if (ow_file_read_text(path, limits->content_bytes, &text, &ignored) != OW_OK)
        return false;
    struct ow_front_matter front;
    (void)ow_front_matter_read(ow_text_string(&text), path, &front, &ignored);
    struct file file = describe(path);
    json_t *lines = front.lines ? json_incref(front.lines) : json_object();
    json_t *source = describe_source(&file, NULL, &(struct ow_source){.lines = lines});
    bool is_draft = ow_article_check_marks(front.fields, source, why) != OW_OK;
    json_decref(source);
    json_decref(lines);
    free(file.folder);
    free(file.slug);
    ow_front_matter_free(&front);
    ow_text_free(&text);
    return is_draft;
}

void ow_article_free(struct ow_article *article)
{
    free(article->slug);
    json_decref(article->content);
    json_decref(article->parts);
    json_decref(article->source);
    *article = (struct ow_article){0};
}
