/* The `file` transport: replaces one file, whole or not at all. Any `files` go first, so that
 * the text never names one that is not there. What it removes goes last, and is only hidden. */
#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "routes/transport.h"
#include "routes/transports/attachment.h"

enum status { WRITTEN, UNCHANGED };

/* Freed once it is both stopped and through. The thread sees nothing else. */
struct writing {
    struct ow_trip *trip; /* NULL once stopped. */
    bool is_through;
    char *path;
    struct ow_text text;
    char *folder; /* For `files`. */
    json_t *files;
    char *old_path; /* These two are to be removed. Each may be NULL. */
    char *old_folder;
    int64_t deadline_at;

    struct ow_text overwritten;
    enum ow_ending ending;
    enum status status;
    struct ow_error err;
};

static bool copy_files(struct writing *writing)
{
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(writing->files); i++) {
        const json_t *file = json_array_get(writing->files, i);
        char *path = ow_path_from(writing->folder, ow_json_text(file, "name"));
        code = ow_file_copy(ow_json_text(file, "path"), path, 0666, &writing->err);
        free(path);
    }
    return code == OW_OK;
}

/* It is kept, since it may hold what a person has written. */
static bool set_aside(const char *path, bool is_folder, struct ow_error *err)
{
    struct stat about;
    if (!path || (lstat(path, &about) == 0 ? S_ISDIR(about.st_mode) != is_folder : errno == ENOENT))
        return true;
    char *folder = ow_path_folder(path);
    char *hidden = ow_format("%s/" OW_REMOVED_NAME, folder, strrchr(path, '/') + 1);
    size_t length = strlen(hidden);
    for (int number = 2; access(hidden, F_OK) == 0; number++) {
        char *numbered = ow_format("%.*s-%d", (int)length, hidden, number);
        free(hidden);
        hidden = numbered;
    }
    bool is_done = rename(path, hidden) == 0 && ow_folder_sync(folder);
    if (!is_done)
        ow_fail(err, OW_UNAVAILABLE, "cannot remove %s: %s", path, strerror(errno));
    free(hidden);
    free(folder);
    return is_done;
}

static void remove_old(struct writing *writing)
{
    bool is_done = set_aside(writing->old_path, false, &writing->err) &&
                   set_aside(writing->old_folder, true, &writing->err);
    writing->ending = is_done ? OW_WHOLE : OW_NO_ANSWER;
}

/* The folder moves whole, with whatever a person has put in it. */
static bool begin_move(struct writing *writing)
{
    struct stat about;
    if (writing->overwritten.bytes) {
        ow_fail(&writing->err, OW_WRONG_STATE,
                "%s exists already and is not onceward's; remove it or use another name",
                writing->path);
        ow_text_free(&writing->overwritten);
        return false;
    }
    if (!writing->old_folder || lstat(writing->old_folder, &about) != 0 ||
        !S_ISDIR(about.st_mode) || rename(writing->old_folder, writing->folder) == 0)
        return true;
    ow_fail(&writing->err, OW_WRONG_STATE, "cannot move %s to %s: %s", writing->old_folder,
            writing->folder, strerror(errno));
    return false;
}

static bool has_bytes(const char *path, const struct ow_text *text)
{
    struct ow_text found = {0};
    bool has = ow_file_read_bytes(path, text->length, &found, &(struct ow_error){0}) == OW_OK &&
               found.length == text->length &&
               memcmp(ow_text_string(&found), ow_text_string(text), text->length) == 0;
    ow_text_free(&found);
    return has;
}

/* Whatever is at the path counts, unless it is this very text. What is no text is noted as "". */
static void note_overwritten(struct writing *writing)
{
    struct stat about;
    if (lstat(writing->path, &about) != 0)
        return;
    bool is_file = stat(writing->path, &about) == 0 && S_ISREG(about.st_mode);
    if (is_file && has_bytes(writing->path, &writing->text))
        return;
    if (!is_file || ow_file_read_text(writing->path, OW_DEFAULT_LIMITS.content_bytes,
                                      &writing->overwritten, &(struct ow_error){0}) != OW_OK)
        ow_text_add(&writing->overwritten, "");
    else if (ow_same(writing->overwritten.bytes, writing->text.bytes))
        ow_text_free(&writing->overwritten);
}

static void write_file(void *context)
{
    struct writing *writing = context;
    if (ow_now() >= writing->deadline_at) {
        ow_fail(&writing->err, OW_UNAVAILABLE, "timed out before anything was written");
        return;
    }
    if (ow_same(writing->old_path, writing->path)) {
        remove_old(writing);
        return;
    }
    note_overwritten(writing);
    bool may_write = !writing->old_path || begin_move(writing);
    if (!may_write || !copy_files(writing)) {
        writing->ending = may_write && writing->old_path ? OW_NO_ANSWER : OW_WHOLE;
        writing->status = UNCHANGED;
        ow_text_free(&writing->overwritten);
        return;
    }
    bool is_replaced = false;
    enum ow_code code = ow_file_replace(writing->path, ow_text_string(&writing->text),
                                        writing->text.length, 0666, &is_replaced, &writing->err);
    writing->status = is_replaced ? WRITTEN : UNCHANGED;
    /* In place but not synced, it may or may not outlast a power cut. */
    writing->ending = is_replaced && code != OW_OK ? OW_NO_ANSWER : OW_WHOLE;
    if (code == OW_OK)
        remove_old(writing);
    else if (writing->old_path)
        writing->ending = OW_NO_ANSWER;
}

/* Folders that are missing would be made, so the nearest that is there decides. */
static void probe_folder(void *context)
{
    struct writing *writing = context;
    char *folder = ow_path_folder(writing->path);
    struct stat about = {0};
    while (stat(folder, &about) != 0 && errno == ENOENT && strlen(folder) > 1) {
        char *parent = ow_path_folder(folder);
        free(folder);
        folder = parent;
    }
    if (access(folder, W_OK | X_OK) == 0 && S_ISDIR(about.st_mode))
        writing->ending = OW_WHOLE;
    else
        ow_fail(&writing->err, OW_UNAVAILABLE, "%s is not a folder that can be written", folder);
    free(folder);
}

static void free_writing(struct writing *writing)
{
    free(writing->path);
    free(writing->folder);
    free(writing->old_path);
    free(writing->old_folder);
    json_decref(writing->files);
    ow_text_free(&writing->text);
    ow_text_free(&writing->overwritten);
    free(writing);
}

static void on_through(void *context)
{
    struct writing *writing = context;
    struct ow_trip *trip = writing->trip;
    writing->is_through = true;
    if (!trip) {
        free_writing(writing);
        return;
    }
    trip->answer.ending = writing->ending;
    trip->answer.status = (int)writing->status;
    trip->answer.overwritten = writing->overwritten;
    writing->overwritten = (struct ow_text){0};
    ow_text_add(&trip->answer.remark, writing->err.message);
    ow_trip_finish(trip);
}

static void *start(struct ow_trip *trip, const struct ow_request *request)
{
    const char *path = ow_c_string(json_object_get(request->fields, "path"));
    const json_t *text = json_object_get(request->fields, "text");
    if (!path || request->purpose == OW_TO_READ) {
        ow_trip_give_up(trip, "%s",
                        path ? "a file can only be written" : "the file's path has a NUL");
        return NULL;
    }
    const char *start = request->call->folder ? request->call->folder : ".";
    const char *folder = ow_c_string(json_object_get(request->fields, "folder"));
    json_t *files = NULL;
    struct ow_error err;
    if (ow_attachments_find(request->attachments, json_object_get(request->fields, "files"), &files,
                            &err) != OW_OK) {
        ow_trip_give_up(trip, "%s", err.message);
        return NULL;
    }
    struct writing *writing = ow_alloc(1, sizeof *writing);
    writing->files = files;
    writing->folder = ow_path_from(start, folder ? folder : ".");
    writing->trip = trip;
    writing->deadline_at = request->deadline_at;
    writing->path = ow_path_from(start, path);
    const char *former = ow_json_text(request->fields, "former");
    if (json_object_get(request->fields, "removes")) {
        writing->old_path = ow_copy(writing->path);
        writing->old_folder = folder ? ow_copy(writing->folder) : NULL;
    } else if (former && *former) {
        char *old_path = ow_path_sibling(writing->path, former, true);
        bool is_other = !ow_same(old_path, writing->path);
        writing->old_path = is_other ? ow_copy(old_path) : NULL;
        writing->old_folder =
            is_other && folder ? ow_path_sibling(writing->folder, former, false) : NULL;
        free(old_path);
    }
    if (json_is_string(text))
        ow_text_add_bytes(&writing->text, json_string_value(text), json_string_length(text));
    trip->answer.ending = OW_NO_ANSWER;
    ow_workers_run(trip->workers, request->purpose == OW_TO_PROBE ? probe_folder : write_file,
                   on_through, writing);
    return writing;
}

static void stop(void *state)
{
    struct writing *writing = state;
    writing->trip = NULL;
    if (writing->is_through)
        free_writing(writing);
}

static enum ow_verdict verdict(int status)
{
    return status == WRITTEN ? OW_VERDICT_APPLIED : OW_VERDICT_REJECTED;
}

const struct ow_transport_table ow_file_transport = {
    .start = start,
    .stop = stop,
    .verdict = verdict,
};
