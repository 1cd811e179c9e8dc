#include "engine/transactions/article/admission.h"

#include <limits.h>
#include <string.h>

#include "article/files.h"
#include "article/meta.h"
#include "article/objection.h"
#include "article/source/lookalike.h"
#include "article/task.h"
#include "base/json.h"
#include "base/words.h"
#include "config/template.h"
#include "engine/transactions/article/files.h"
#include "engine/transactions/input.h"
#include "engine/transactions/subject_memory.h"

enum { NAME_BYTES_MAX = 300 };

/* Of an intent that says nothing about articles, when `publish` gives it one. */
static const struct ow_article_terms plain_terms = {.has_builder = true};

void ow_admission_free(struct ow_admission *admission)
{
    if (!admission)
        return;
    json_t *owned[] = {admission->source, admission->content,  admission->parts,
                       admission->task,   admission->findings, admission->files};
    for (size_t i = 0; i < OW_COUNT(owned); i++)
        json_decref(owned[i]);
    free(admission->subject);
    free(admission);
}

static enum ow_code check_source(const json_t *source, struct ow_error *err)
{
    static const struct ow_member members[] = {
        {"name", JSON_STRING, true},      {"path", JSON_STRING, true},
        {"line", JSON_INTEGER, true},     {"lines", JSON_OBJECT, true},
        {"slug_from", JSON_STRING, true}, {NULL, JSON_NULL, false},
    };
    static const char *const origins[] = {"option", "front_matter", "file", "folder", NULL};
    if (ow_input_check(source, members, err) != OW_OK)
        return ow_fail(err, OW_INVALID, "source: %s", err->message);
    json_int_t line = json_integer_value(json_object_get(source, "line"));
    if (ow_word_index(origins, ow_json_text(source, "slug_from")) < 0 || line < 1 ||
        line > INT_MAX || ow_json_depth(source) > 2 ||
        strlen(ow_json_text(source, "name")) > PATH_MAX)
        return ow_fail(err, OW_INVALID, "source is not as `onceward publish` gives it");
    return OW_OK;
}

enum ow_code ow_admission_begin(const struct ow_intent *intent, const json_t *source,
                                json_t **content, struct ow_admission **out, struct ow_error *err)
{
    if (!source && !intent->article)
        return OW_OK;
    if (source && check_source(source, err) != OW_OK)
        return err->code;
    struct ow_admission *admission = *out = ow_alloc(1, sizeof *admission);
    admission->intent = intent;
    admission->terms = intent->article ? intent->article : &plain_terms;
    admission->parts = json_object();
    admission->source =
        source ? json_deep_copy(source)
               : json_pack("{ss si s{}}", "name", "content.markdown", "line", 1, "lines");
    const char *path = ow_json_text(source, "path");
    if (path)
        admission->path = ow_sha256(path, strlen(path));
    if (admission->terms->files != OW_FILES_NOT_SENT &&
        ow_files_take_inline(content, admission->parts, err) != OW_OK)
        return err->code;
    /* A repeat gets its record even so. */
    if (ow_keep_body_as_text(intent, source, content, &admission->content_fault) == OW_OK)
        (void)ow_article_content(*content, admission->source, &admission->content,
                                 &admission->content_fault);
    return OW_OK;
}

static struct ow_article_view view_of(const struct ow_admission *admission, const char *subject)
{
    return (struct ow_article_view){.terms = admission->terms,
                                    .content = admission->content,
                                    .slug = subject,
                                    .about = admission->findings};
}

enum ow_code ow_admission_vet(const struct ow_admission *admission,
                              const struct ow_identity *identity, struct ow_error *err)
{
    const struct ow_intent *intent = admission->intent;
    const struct ow_article_view view = view_of(admission, identity->subject);
    if (!admission->content) {
        *err = admission->content_fault;
        return err->code;
    }
    bool needs_title = intent->check.kind == OW_CHECK_ARTICLE || admission->terms->uses_source;
    if (!ow_json_text(view.content, "markdown") ||
        (needs_title && !ow_json_text(view.content, "title")))
        return ow_fail(err, OW_INVALID, "an article's content needs %s`markdown` as text",
                       needs_title ? "`title` and " : "");
    if (ow_article_check_release(&view, admission->source, err) != OW_OK)
        return err->code;
    json_t *article = NULL;
    enum ow_code code = ow_article_values(&view, &article, err);
    if (code == OW_OK && ow_intent_rehearse(intent, identity, view.content, article, err) != OW_OK)
        code = ow_article_locate_error(&view, admission->source, err);
    json_decref(article);
    return code;
}

bool ow_admission_is_held_back(const struct ow_admission *admission, const char *subject)
{
    const struct ow_article_view view =
        view_of(admission, admission->subject ? admission->subject : subject);
    return view.content && ow_article_is_held_back(&view, admission->source);
}

/* Adds the URL of each file that the destination got before, under its id. */
static enum ow_code add_uploads(const struct ow_admission *admission, struct ow_store *store,
                                const struct ow_identity *identity, json_t *uploads,
                                struct ow_error *err)
{
    json_t *files = admission->terms->files == OW_FILES_UPLOADED
                        ? json_object_get(admission->content, "files")
                        : NULL;
    const char *name = NULL;
    const json_t *digest = NULL;
    json_object_foreach (files, name, digest) {
        struct ow_hex id = ow_file_id(digest);
        json_t *result = NULL;
        if (ow_item_recall(store, identity, id.text, &result, err) != OW_OK)
            return err->code;
        ow_json_set_text(uploads, id.text, ow_json_text(result, "url"));
        json_decref(result);
    }
    return OW_OK;
}

static bool is_for_jekyll(const struct ow_admission *admission)
{
    const char *path = ow_json_text(admission->source, "path");
    return path && strstr(path, "_posts/");
}

enum ow_code ow_admission_plan(struct ow_transaction *tx, struct ow_admission *admission,
                               const struct ow_identity *identity, struct ow_error *err)
{
    const struct ow_article_terms *terms = admission->terms;
    const struct ow_check *check = &admission->intent->check;
    json_t *content = admission->content;
    if (json_object_size(json_object_get(content, "files")) > OW_STEP_ITEMS_MAX)
        return ow_fail(err, OW_TOO_LARGE, "an article has at most %d files", OW_STEP_ITEMS_MAX);
    bool keeps_cover = !terms->kept || json_object_get(terms->kept, ow_facet_names[OW_FACET_COVER]);
    admission->task = json_pack(
        "{ss sO sO* sO* s{} sb sb sb sb}", "task", "inspect", "markdown",
        json_object_get(content, "markdown"), "cover",
        keeps_cover ? ow_meta_facet(json_object_get(content, "meta"), OW_FACET_COVER).value : NULL,
        "files", json_object_get(content, "files"), "uploads", "has_builder", terms->has_builder,
        "takes_files", terms->files != OW_FILES_NOT_SENT, "is_from_file",
        *admission->path.text != '\0', "is_jekyll", is_for_jekyll(admission));
    json_object_set_new(admission->task, "refused_files", json_deep_copy(terms->refused_files));
    json_t *sample = NULL;
    if (check->kind == OW_CHECK_ARTICLE &&
        ow_template_render_sample(check->call.request, &sample, &(struct ow_error){0}) == OW_OK) {
        ow_json_set_text(admission->task, "origin", ow_json_text(sample, "origin"));
        ow_task_add_reader(admission->task, &check->call, &tx->config->limits);
    }
    json_decref(sample);
    return add_uploads(admission, tx->store, identity, json_object_get(admission->task, "uploads"),
                       err);
}

/* Of a line of the Markdown, or with 0 of the cover. The caller frees it. */
static char *place_of(const struct ow_admission *admission, const json_t *line)
{
    if (json_integer_value(line) == 0)
        return ow_place_of_key(
            admission->source,
            ow_meta_facet(json_object_get(admission->content, "meta"), OW_FACET_COVER).key);
    return ow_format(
        "%.*s:%lld",
        (int)ow_utf8_prefix(ow_json_text(admission->source, "name"),
                            strnlen(ow_json_text(admission->source, "name"), NAME_BYTES_MAX)),
        ow_json_text(admission->source, "name"),
        json_integer_value(json_object_get(admission->source, "line")) + json_integer_value(line) -
            1);
}

enum ow_code ow_admission_inspected(struct ow_admission *admission, json_t *output,
                                    const char *failure, struct ow_error *err)
{
    admission->findings = json_deep_copy(output);
    if (json_object_get(output, "files"))
        return OW_OK;
    if (!ow_json_text(output, "fault"))
        return ow_fail(err, OW_TOO_LARGE, "%s: %s", ow_json_text(admission->source, "name"),
                       failure);
    char *place = place_of(admission, json_object_get(output, "line"));
    ow_fail(err, json_object_get(output, "may_pass") ? OW_UNAVAILABLE : OW_INVALID, "%s: %s", place,
            ow_json_text(output, "fault"));
    free(place);
    return err->code;
}

static json_t *notes_on(const struct ow_admission *admission, const struct ow_article_view *view)
{
    json_t *notes = json_pack("[o*]", ow_article_dropped_keys(view));
    const json_t *link = json_object_get(admission->findings, "local_link");
    if (link && !admission->terms->has_builder) {
        char *place = place_of(admission, link);
        json_array_append_new(
            notes,
            json_sprintf("The link at %s is to a local file, which readers may not get", place));
        free(place);
    }
    return notes;
}

static void set_unless_empty(json_t *object, const char *key, json_t *list)
{
    if (json_array_size(list) > 0)
        json_object_set(object, key, list);
    json_decref(list);
}

void ow_admission_describe(struct ow_admission *admission, const char *subject,
                           struct ow_entry *accepted)
{
    static const char *const markup[] = {"raw_html", "embed"};
    const struct ow_article_view view = view_of(admission, subject);
    const char *name = ow_json_text(admission->source, "name");
    char *file = ow_excerpt(name, strlen(name), NAME_BYTES_MAX);
    json_t *about = accepted->about = json_pack(
        "{ss sO ss* so*}", "file", file, "line", json_object_get(admission->source, "line"), "path",
        *admission->path.text ? admission->path.text : NULL, "keeps_name",
        admission->keeps_name ? json_true() : NULL);
    free(file);
    for (size_t i = 0; i < OW_COUNT(markup); i++) {
        const json_t *line = json_object_get(admission->findings, markup[i]);
        char *place = line ? place_of(admission, line) : NULL;
        ow_json_set_text(about, markup[i], place);
        free(place);
    }
    admission->files = ow_article_files(&view);
    json_t *items = json_array();
    for (size_t i = 0;
         admission->terms->files == OW_FILES_UPLOADED && i < json_array_size(admission->files); i++)
        json_array_append(items, json_object_get(json_array_get(admission->files, i), "file"));
    accepted->items = json_array_size(items);
    set_unless_empty(about, "items", items);
    set_unless_empty(about, "files", json_incref(json_object_get(admission->findings, "files")));
    set_unless_empty(about, "notes", notes_on(admission, &view));
}

enum ow_code ow_admission_keep(const struct ow_admission *admission, struct ow_store *store,
                               const struct ow_identity *identity, struct ow_error *err)
{
    const json_t *gone = json_object_get(admission->findings, "gone");
    for (size_t i = 0; i < json_array_size(gone); i++)
        if (ow_item_remember(store, identity, json_string_value(json_array_get(gone, i)), NULL,
                             err) != OW_OK)
            return err->code;
    return ow_files_keep(store, admission->files, admission->parts, err);
}
