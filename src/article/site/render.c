#include "article/site/render.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "article/child.h"
#include "article/files.h"
#include "article/markdown/markdown.h"
#include "article/markdown/references.h"
#include "article/media.h"
#include "article/meta.h"
#include "article/site/layout.h"
#include "article/site/output.h"
#include "article/site/pages.h"
#include "article/source/slug.h"
#include "article/source/source.h"
#include "base/date.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/url.h"

#define ENDING ".md"
#define SOURCE_BYTES_MAX ((size_t)128 << 20) /* Well above any sensible limit on content. */
#define META_BYTES_MAX 400

struct build {
    char *url; /* With no final slash. */
    struct ow_output *output;
    struct ow_post *posts; /* Those whose pages are in place. */
    size_t post_count;
    const char *slug; /* The one article that must not be left out; NULL if none may be. */
    bool has_left_out;
    struct ow_error fault; /* The first file that fails the build, once the rest is done. */
};

/* One article on its way from its file to its page. */
struct job {
    char *file;
    char *page_path;
    json_t *notes; /* {first_seen_at, made_from, failed_at, files}, kept with the page. */
    struct ow_source source;
    struct ow_post post;
};

static void free_post(struct ow_post *post)
{
    free(post->slug);
    free(post->title);
    free(post->description);
    free(post->language);
    free(post->cover);
}

static char *one_line(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && *text ? ow_excerpt(text, strlen(text), META_BYTES_MAX) : NULL;
}

/* An article with no readable date keeps that of its first version, and so its place. */
static void date_post(struct job *job, const struct ow_article_date *stated)
{
    if (!json_is_integer(json_object_get(job->notes, "first_seen_at")))
        json_object_set_new(job->notes, "first_seen_at", json_integer(job->post.updated_at));
    struct ow_date date = {.at = json_integer_value(json_object_get(job->notes, "first_seen_at"))};
    date.normal = ow_time_format(date.at);
    if (stated->is_known)
        date = stated->date;
    job->post.published_at = date.at;
    job->post.day = date.normal;
}

static enum ow_code read_post(struct job *job, struct ow_error *err)
{
    struct stat file;
    if (stat(job->file, &file) != 0 || !S_ISREG(file.st_mode)) {
        ow_fail(err, OW_INVALID, "%s is not a readable file", job->file);
        return OW_INVALID;
    }
    if (ow_source_read(job->file, NULL, SOURCE_BYTES_MAX, &job->source, err) != OW_OK)
        return err->code;
    json_t *meta = job->source.meta;
    const char *cover = json_string_value(ow_meta_facet(meta, OW_FACET_COVER).value);
    job->post.title = ow_copy(job->source.title);
    job->post.description = one_line(ow_meta_facet(meta, OW_FACET_EXCERPT).value);
    job->post.language = one_line(json_object_get(meta, "lang"));
    job->post.cover = cover && *cover ? ow_copy(cover) : NULL;
    job->post.updated_at = file.st_mtim.tv_sec * OW_SECOND_MS + file.st_mtim.tv_nsec / 1000000;
    return OW_OK;
}

/* In a child: {html, files: [name], shown: [name or URL]}. */
static json_t *render_body(const char *markdown)
{
    char *html = ow_markdown_to_body(markdown);
    json_t *references = ow_may_have_media(markdown) ? ow_references_of(markdown) : NULL;
    json_t *files = json_array();
    json_t *shown = json_array();
    for (size_t i = 0; i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        json_t *name = json_object_get(reference, "name");
        if (ow_reference_is_file(reference))
            json_array_append(files, name);
        if (ow_reference_role(reference) == OW_REFERENCE_SHOWN)
            json_array_append(shown, name ? name : json_object_get(reference, "target"));
    }
    json_t *body = json_pack("{ss so so}", "html", html, "files", files, "shown", shown);
    json_decref(references);
    free(html);
    return body;
}

/* Only what an article shows is made public, and only from its own folder. */
static enum ow_code copy_file(const struct build *build, const struct job *job, const char *name,
                              struct ow_error *err)
{
    if (!name || !ow_name_stays_within(name) || !ow_media_type(name))
        return OW_OK;
    char *source = ow_format("%.*s/%s", (int)(strlen(job->file) - strlen(ENDING)), job->file, name);
    char *path = ow_path_from(job->post.slug, name);
    struct stat file;
    enum ow_code code = lstat(source, &file) == 0 && S_ISREG(file.st_mode)
                            ? ow_output_copy(build->output, path, source, err)
                            : OW_OK;
    free(path);
    free(source);
    return code;
}

/* A body that exhausted the parser is not tried again until its file is saved anew, or every later
 * build would wait for it. That is noted at once, since this build may be near its time-out. */
static enum ow_code make_body(const struct build *build, struct job *job, json_t **body,
                              struct ow_error *err)
{
    json_t *failed_at = json_object_get(job->notes, "failed_at");
    enum ow_code code = failed_at && json_integer_value(failed_at) == job->post.updated_at
                            ? ow_fail(err, OW_TOO_LARGE, OW_TOO_COSTLY)
                            : ow_parse_in_child(render_body, job->source.markdown, body, err);
    if (code == OW_TOO_LARGE) {
        json_object_set_new(job->notes, "failed_at", json_integer(job->post.updated_at));
        ow_output_save_notes(build->output, &(struct ow_error){0});
    }
    return code == OW_OK ? OW_OK : ow_fail(err, code, "%s: %s", job->file, err->message);
}

/* `cover_name` is NULL unless the cover is a file. A cover that the body shows is left out. */
static enum ow_code write_page(const struct build *build, const struct job *job, const json_t *body,
                               const char *cover_name, struct ow_error *err)
{
    struct ow_post post = job->post;
    if (post.cover &&
        ow_json_lists(json_object_get(body, "shown"), cover_name ? cover_name : post.cover))
        post.cover = NULL;
    struct ow_text page = {0};
    ow_page_open_article(&page, build->url, &post);
    ow_text_add(&page, ow_json_text(body, "html"));
    ow_page_close_article(&page);
    enum ow_code code = ow_output_write(build->output, job->page_path, &page, err);
    ow_text_free(&page);
    return code;
}

static json_t *origin_of_page(const struct build *build, const struct job *job)
{
    struct ow_text head = {0};
    ow_page_open_article(&head, build->url, &job->post);
    json_t *origin =
        json_sprintf(ONCEWARD_VERSION " %s %s", ow_sha256(head.bytes, head.length).text,
                     ow_sha256(job->source.markdown, strlen(job->source.markdown)).text);
    ow_text_free(&head);
    return origin;
}

/* The notes are of the page that is in place, so they change only once the new one is. */
static enum ow_code update_page(const struct build *build, struct job *job, struct ow_error *err)
{
    json_t *made_from = origin_of_page(build, job);
    bool is_current = json_equal(made_from, json_object_get(job->notes, "made_from")) &&
                      ow_output_is_intact(build->output, job->page_path);
    json_t *body = NULL;
    enum ow_code code = is_current ? OW_OK : make_body(build, job, &body, err);
    json_t *files = json_array();
    json_array_extend(files, json_object_get(is_current ? job->notes : body, "files"));
    char *cover_name = job->post.cover ? ow_reference_name(job->post.cover) : NULL;
    if (cover_name && !ow_json_lists(files, cover_name))
        json_array_append_new(files, json_string(cover_name));
    for (size_t i = 0; code == OW_OK && i < json_array_size(files); i++)
        code = copy_file(build, job, json_string_value(json_array_get(files, i)), err);
    if (code == OW_OK && !is_current)
        code = write_page(build, job, body, cover_name, err);
    if (code == OW_OK)
        json_object_update_new(job->notes,
                               json_pack("{sO sO}", "made_from", made_from, "files", files));
    free(cover_name);
    json_decref(files);
    json_decref(body);
    json_decref(made_from);
    return code;
}

/* A file that has gone bad keeps its last good page, with what that shows. */
static void keep_page(const struct build *build, struct job *job)
{
    const json_t *names = json_object_get(ow_output_notes(build->output, job->page_path), "files");
    for (size_t i = 0; i < json_array_size(names); i++) {
        char *path =
            ow_format("%s/%s", job->post.slug, json_string_value(json_array_get(names, i)));
        ow_output_notes(build->output, path);
        free(path);
    }
}

/* OW_HELD: readers must not get it yet, and any page that it had is not kept. */
static enum ow_code make_post(const struct build *build, struct job *job, struct ow_error *err)
{
    struct ow_article_date date;
    enum ow_code code = read_post(job, err);
    const char *hold = ow_meta_hold(job->source.meta).key;
    if (hold)
        return ow_fail(err, OW_HELD, "%s: `%s` holds it back", job->file, hold);
    if (code == OW_OK && ow_meta_date(job->source.meta, job->post.slug, &date, err) != OW_OK &&
        !ow_same(date.key, "date"))
        code = ow_fail(err, err->code, "%s: %s", job->file, err->message);
    if (code == OW_OK && date.is_ahead)
        return ow_fail(err, OW_HELD, "%s: its date, %s, has not come", job->file,
                       date.date.normal.text);
    if (code == OW_OK) {
        job->notes = ow_output_notes(build->output, job->page_path);
        date_post(job, &date);
        code = update_page(build, job, err);
    }
    if (code != OW_OK)
        keep_page(build, job);
    return code;
}

static enum ow_code add_article(struct build *build, const char *folder, const char *name,
                                struct ow_error *err)
{
    struct job job = {.file = ow_path_from(folder, name)};
    size_t length = strlen(name) - strlen(ENDING);
    job.post.slug = ow_must(strndup(name, length));
    job.page_path = ow_format("%s/" OW_SITE_INDEX, job.post.slug);

    enum ow_code code = OW_OK;
    if (ow_utf8_prefix(name, length) != length)
        code = ow_fail(err, OW_INVALID, "%s: its name is not UTF-8", job.file);
    else if (ow_slug_is_reserved(job.post.slug))
        code = ow_fail(err, OW_INVALID, "%s: the listing or the feed has that address", job.file);
    if (code == OW_OK)
        code = make_post(build, &job, err);
    if (code == OW_OK) {
        build->posts = ow_grow(build->posts, build->post_count, sizeof *build->posts);
        build->posts[build->post_count++] = job.post;
    } else {
        free_post(&job.post);
    }
    ow_source_free(&job.source);
    free(job.page_path);
    free(job.file);
    return code;
}

static void leave_out(struct build *build, bool is_needed, const struct ow_error *fault)
{
    build->has_left_out = true;
    if (is_needed && build->fault.code == OW_OK)
        ow_fail(&build->fault, fault->code, "left out: %s", fault->message);
    else
        fprintf(stderr, "left out: %s\n", fault->message);
}

static int is_article(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ow_ends_with(entry->d_name, ENDING);
}

static enum ow_code add_articles(struct build *build, const char *folder, struct ow_error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_article, alphasort);
    if (count < 0)
        return ow_fail(err, OW_INVALID, "cannot read the folder %s: %s", folder, strerror(errno));
    char *needed = build->slug ? ow_format("%s" ENDING, build->slug) : NULL;
    char *unpublished = ow_format("%s/" OW_REMOVED_NAME, folder, needed ? needed : "");
    bool has_needed = !needed || access(unpublished, F_OK) == 0;
    free(unpublished);
    for (int i = 0; i < count; i++) {
        bool is_needed = !needed || ow_same(needed, entries[i]->d_name);
        has_needed = has_needed || is_needed;
        struct ow_error fault;
        enum ow_code code = add_article(build, folder, entries[i]->d_name, &fault);
        if (code == OW_HELD && needed && is_needed)
            code = fault.code = OW_INVALID;
        if (code != OW_OK && code != OW_HELD)
            leave_out(build, is_needed, &fault);
        free(entries[i]);
    }
    if (!has_needed)
        ow_fail(&build->fault, OW_INVALID, "the folder %s has no article %s", folder, needed);
    free(needed);
    free(entries);
    return OW_OK;
}

static int newest_first(const void *left_post, const void *right_post)
{
    const struct ow_post *left = left_post;
    const struct ow_post *right = right_post;
    if (left->published_at != right->published_at)
        return left->published_at > right->published_at ? -1 : 1;
    return strcmp(left->slug, right->slug);
}

static void write_index(struct build *build, const char *path, struct ow_text *page)
{
    struct ow_error fault;
    if (ow_output_write(build->output, path, page, &fault) != OW_OK)
        leave_out(build, true, &fault);
    ow_text_free(page);
}

/* The last page goes first, so that no link leads to a page that is not there yet. */
static void write_listing(struct build *build)
{
    if (build->posts)
        qsort(build->posts, build->post_count, sizeof *build->posts, newest_first);
    struct ow_text page = {0};
    ow_page_feed(&page, build->url, build->posts, build->post_count);
    write_index(build, OW_SITE_FEED, &page);

    for (size_t number = ow_listing_page_count(build->post_count); number > 0; number--) {
        char *folder = ow_listing_path(number);
        char *path = ow_format("%s" OW_SITE_INDEX, folder);
        ow_page_listing(&page, build->url, build->posts, build->post_count, number);
        write_index(build, path, &page);
        free(path);
        free(folder);
    }
}

static enum ow_code build_all(struct build *build, const char *content_folder, struct ow_error *err)
{
    char *given = ow_format("%s\n%s", build->url, content_folder);
    const struct ow_hex settings = ow_sha256(given, strlen(given));
    char *page = build->slug ? ow_format("%s/" OW_SITE_INDEX, build->slug) : NULL;
    bool is_made = page && ow_output_is_made_meanwhile(build->output, settings.text, page);
    free(page);
    free(given);
    if (is_made)
        return OW_OK;
    if (add_articles(build, content_folder, err) != OW_OK)
        return err->code;
    write_listing(build);
    ow_output_note_turn(build->output, build->has_left_out ? NULL : settings.text);
    ow_output_sweep(build->output);
    return ow_output_save_notes(build->output, err);
}

enum ow_code ow_site_render(const char *content_folder, const char *public_folder, const char *url,
                            const char *slug, struct ow_error *err)
{
    if (!ow_is_web_address(url))
        return ow_fail(err, OW_INVALID, "the site's URL must start with http:// or https://");
    struct build build = {.url = ow_copy(url), .slug = slug};
    while (ow_ends_with(build.url, "/"))
        build.url[strlen(build.url) - 1] = '\0';

    /* The articles are read under the lock, so the last build to run has seen them all. */
    enum ow_code code = ow_output_open(public_folder, &build.output, err);
    if (code == OW_OK)
        code = build_all(&build, content_folder, err);
    if (code == OW_OK && build.fault.code != OW_OK)
        code = ow_fail(err, build.fault.code, "%s", build.fault.message);
    ow_output_close(build.output);
    for (size_t i = 0; i < build.post_count; i++)
        free_post(&build.posts[i]);
    free(build.posts);
    free(build.url);
    return code;
}
