/* Whether each file that an article shows will be there for its readers. */
#include "article/files.h"

#include <string.h>
#include <strings.h>

#include "article/inspection/inspection.h"
#include "article/markdown/marks.h"
#include "article/markdown/references.h"
#include "article/media.h"
#include "article/url.h"
#include "base/json.h"

enum { HTTP_TOO_MANY = 429, HTTP_SERVER_ERROR = 500 };

enum presence { ABSENT, SERVED, UNASKED, UNANSWERED };

struct survey {
    const struct ow_inspection *inspection;
    json_t *files;   /* Name to digest. */
    json_t *settled; /* The names that were looked at. */
    json_t *to_send; /* Name to its reference. */
};

static size_t line_of(const struct survey *survey, const json_t *reference)
{
    const char *markdown = survey->inspection->markdown;
    if (json_object_get(reference, "is_cover"))
        return 0;
    json_t *lines = ow_reference_lines(markdown);
    json_int_t line = json_integer_value(json_object_get(lines, ow_json_text(reference, "name")));
    const char *written = strstr(markdown, ow_json_text(reference, "target"));
    json_decref(lines);
    return line > 0 ? (size_t)line
                    : ow_line_at(markdown, written ? (size_t)(written - markdown) : 0);
}

static bool refuse(const struct survey *survey, const json_t *reference, const char *fault)
{
    const char *name = ow_json_text(reference, "name");
    return ow_inspection_refuse(survey->inspection, line_of(survey, reference), "%.300s %s",
                                name ? name : ow_json_text(reference, "target"), fault);
}

/* With a `digest`, only those very bytes count. */
static enum presence ask_destination(const struct survey *survey, const json_t *reference,
                                     const json_t *digest)
{
    const struct ow_reader *reader = survey->inspection->reader;
    if (!reader)
        return UNASKED;
    char *root = ow_url_resolve(reader->origin, "/");
    char *url = ow_url_resolve(root, ow_json_text(reference, "target"));
    struct ow_fetched fetched = {0};
    char *fault = ow_fetch_file(reader, url, digest != NULL, &fetched);
    enum presence presence = ABSENT;
    if (fetched.is_elsewhere)
        presence = digest ? ABSENT : SERVED;
    else if (fault && (fetched.status == 0 || fetched.status == HTTP_TOO_MANY ||
                       fetched.status >= HTTP_SERVER_ERROR))
        presence = UNANSWERED;
    else if (!fault && digest)
        presence = ow_same(ow_file_id(digest).text, fetched.file_id.text) ? SERVED : ABSENT;
    else if (!fault && (!ow_fetched_is_page(&fetched) ||
                        ow_reference_role(reference) == OW_REFERENCE_EMBEDDED))
        presence = SERVED;
    free(fault);
    ow_fetched_free(&fetched);
    free(url);
    free(root);
    return presence;
}

static bool may_be_served(const json_t *reference)
{
    return *ow_json_text(reference, "name") == '/' || json_object_get(reference, "is_cover");
}

static bool settle_absent(const struct survey *survey, const json_t *reference)
{
    enum presence presence =
        may_be_served(reference) ? ask_destination(survey, reference, NULL) : ABSENT;
    if (presence == SERVED || presence == UNASKED)
        return true;
    if (presence == UNANSWERED) {
        json_object_set_new(survey->inspection->answer, "may_pass", json_true());
        return refuse(survey, reference,
                      "is not among the article's files, and the destination does not answer "
                      "whether it has it; try again later");
    }
    if (!ow_reference_is_file(reference))
        return refuse(survey, reference,
                      "is no picture, video, sound or PDF file, so it is not sent. Put it on the "
                      "web and give its URL, or remove it");
    if (!json_is_true(json_object_get(survey->inspection->task, "is_from_file")))
        return refuse(survey, reference,
                      "is not in content.files. Send its bytes there, or give a URL in its place");
    return refuse(survey, reference,
                  *ow_json_text(reference, "name") == '/'
                      ? "is found nowhere: not in a folder above the article, their static/ or "
                        "public/, nor at the "
                        "destination. Mend the path, or add the file"
                      : "is not found beside the article. Mend the path, minding its letter case, "
                        "or add the file");
}

static const char *objection_to(const struct survey *survey, const char *name)
{
    const json_t *task = survey->inspection->task;
    if (!json_is_true(json_object_get(task, "takes_files")))
        return survey->inspection->reader ? "cannot be sent, since this destination takes no "
                                            "files. Put it on the web, and give its URL"
                                          : NULL;
    const char *ending = NULL;
    const json_t *cure = NULL;
    json_object_foreach (json_object_get(task, "refused_files"), ending, cure) {
        if (strcasecmp(strrchr(name, '.') + 1, ending) == 0)
            return json_string_value(cure);
    }
    return NULL;
}

/* Such as file:, C:\ or the attachment: of a notebook. */
static bool is_private_address(const char *target)
{
    size_t scheme = strcspn(target, ":/?#");
    return target[scheme] == ':' && strncasecmp(target, "http", strlen("http")) != 0 &&
           strncasecmp(target, "data:", strlen("data:")) != 0;
}

static bool settle(struct survey *survey, json_t *reference)
{
    const char *name = ow_json_text(reference, "name");
    enum ow_reference_role role = ow_reference_role(reference);
    const json_t *digest =
        ow_reference_is_file(reference) ? json_object_get(survey->files, name) : NULL;
    bool is_optional = role == OW_REFERENCE_MENTIONED ||
                       (role == OW_REFERENCE_LINKED && !ow_reference_is_file(reference));
    if (!name && role == OW_REFERENCE_SHOWN &&
        is_private_address(ow_json_text(reference, "target")))
        return refuse(
            survey, reference,
            "is an address that no reader can open. Save the file beside the article, and "
            "give its path");
    if (!name || (is_optional && !digest) || json_object_get(survey->settled, name))
        return true;
    json_object_set_new(survey->settled, name, json_true());
    if (!digest)
        return settle_absent(survey, reference);
    if (*name == '/' && ask_destination(survey, reference, digest) == SERVED)
        return true;
    const char *objection = objection_to(survey, name);
    if (objection)
        return refuse(survey, reference, objection);
    if (json_is_true(json_object_get(survey->inspection->task, "takes_files")))
        json_object_set(survey->to_send, name, reference);
    return true;
}

/* Each file to send must be one whose place in the text can be told. */
static bool rehearse_rewriting(const struct survey *survey)
{
    json_t *targets = json_object();
    const char *name = NULL;
    json_t *reference = NULL;
    json_object_foreach (survey->to_send, name, reference)
        ow_json_set_text(targets, name, "http://localhost/sent");
    char *rewritten = ow_references_rewrite(survey->inspection->markdown, targets);
    json_t *left = json_object_size(targets) > 0 ? ow_references_of(rewritten) : NULL;
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < json_array_size(left); i++)
        if (json_object_get(targets, ow_json_text(json_array_get(left, i), "name")))
            is_sound =
                refuse(survey, json_array_get(left, i),
                       "is written in a way that cannot be followed. Give the file a plain name");
    json_decref(left);
    free(rewritten);
    json_decref(targets);
    return is_sound;
}

/* An earlier upload may have been deleted since. */
static json_t *find_gone(const struct ow_inspection *inspection)
{
    json_t *gone = json_array();
    const char *id = NULL;
    const json_t *url = NULL;
    json_object_foreach (inspection->reader ? json_object_get(inspection->task, "uploads") : NULL,
                         id, url) {
        struct ow_fetched fetched = {0};
        char *fault = ow_fetch_file(inspection->reader, json_string_value(url), false, &fetched);
        if (fault ? ow_fetched_is_gone(&fetched) : ow_fetched_is_page(&fetched))
            json_array_append_new(gone, json_string(id));
        free(fault);
        ow_fetched_free(&fetched);
    }
    return gone;
}

/* Such as ./other-post.md, which works only where the article was written. */
static void note_first_local_link(const struct survey *survey, const json_t *references)
{
    for (size_t i = 0; i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        const char *name = ow_json_text(reference, "name");
        if (name && !ow_reference_is_file(reference) && *name != '/' &&
            strchr(basename(name), '.') && !ow_ends_with(name, ".")) {
            json_object_set_new(survey->inspection->answer, "local_link",
                                json_integer((json_int_t)line_of(survey, reference)));
            return;
        }
    }
}

bool ow_inspect_files(const struct ow_inspection *inspection)
{
    struct survey survey = {inspection,
                            ow_files_by_name(json_object_get(inspection->task, "files")),
                            json_object(), json_object()};
    json_t *references = ow_references_of(inspection->markdown);
    const char *cover = ow_json_text(inspection->task, "cover");
    char *cover_name = cover ? ow_reference_name(cover) : NULL;
    if (cover_name)
        json_array_append_new(references,
                              json_pack("{ss ss si sb}", "target", cover, "name", cover_name,
                                        "role", OW_REFERENCE_SHOWN, "is_cover", true));
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < json_array_size(references); i++)
        is_sound = settle(&survey, json_array_get(references, i));
    is_sound = is_sound && rehearse_rewriting(&survey);
    if (is_sound) {
        json_t *names = json_array();
        const char *name = NULL;
        const json_t *reference = NULL;
        json_object_foreach (survey.to_send, name, reference)
            json_array_append_new(names, json_string(name));
        json_object_update_new(inspection->answer,
                               json_pack("{so so}", "files", names, "gone", find_gone(inspection)));
        note_first_local_link(&survey, references);
    }
    free(cover_name);
    json_decref(references);
    json_decref(survey.to_send);
    json_decref(survey.settled);
    json_decref(survey.files);
    return is_sound;
}
