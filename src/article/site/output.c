#include "article/site/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "article/files.h"
#include "article/site/layout.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"

#define NOTES_FILE ".onceward-build.json" /* {path: {digest, ...}} */
#define MARK_WITHIN_BYTES 1024
#define FILE_MODE 0666 /* Less the umask: another server may have to read it. */

struct ow_output {
    const char *folder;
    int lock; /* The folder itself, so that no lock file is published. */
    json_t *notes;
    json_t *claimed; /* A set of paths. */
    bool has_waited;
    json_int_t turn_when_asked;
};

static json_t *read_notes(const char *folder)
{
    char *path = ow_path_from(folder, NOTES_FILE);
    json_t *notes = json_load_file(path, 0, NULL);
    free(path);
    if (json_is_object(notes))
        return notes;
    json_decref(notes);
    return json_object(); /* Without notes, everything is built again. */
}

/* How many builds in a row have had to wait. */
static json_int_t turn_in(const json_t *notes)
{
    return json_integer_value(json_object_get(json_object_get(notes, NOTES_FILE), "turn"));
}

static bool take_lock(struct ow_output *output)
{
    if (flock(output->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    json_t *notes = read_notes(output->folder);
    output->has_waited = true;
    output->turn_when_asked = turn_in(notes);
    json_decref(notes);
    return flock(output->lock, LOCK_EX) == 0;
}

enum ow_code ow_output_open(const char *folder, struct ow_output **out, struct ow_error *err)
{
    *out = NULL;
    if (ow_folder_make(folder, err) != OW_OK)
        return err->code;
    struct ow_output *output = ow_alloc(1, sizeof *output);
    output->folder = folder;
    output->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (output->lock < 0 || !take_lock(output)) {
        ow_fail(err, OW_UNAVAILABLE, "cannot lock the folder %s: %s", folder, strerror(errno));
        ow_output_close(output);
        return err->code;
    }
    output->notes = read_notes(folder);
    output->claimed = json_object();
    *out = output;
    return OW_OK;
}

void ow_output_close(struct ow_output *output)
{
    if (!output)
        return;
    if (output->lock >= 0)
        close(output->lock);
    json_decref(output->notes);
    json_decref(output->claimed);
    free(output);
}

json_t *ow_output_notes(struct ow_output *output, const char *path)
{
    json_object_set_new(output->claimed, path, json_true());
    if (!json_is_object(json_object_get(output->notes, path)))
        json_object_set_new(output->notes, path, json_object());
    return json_object_get(output->notes, path);
}

/* Reads the bytes as they are, which ow_file_read_text() would tidy, until there are `enough`. */
static bool read_bytes(const struct ow_output *output, const char *path, size_t enough,
                       struct ow_text *out)
{
    int descriptor = openat(output->lock, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char chunk[16384];
    ssize_t length = 0;
    while (out->length < enough && (length = read(descriptor, chunk, sizeof chunk)) > 0)
        ow_text_add_bytes(out, chunk, (size_t)length);
    close(descriptor);
    return length >= 0;
}

/* Empty if the file cannot be read. */
static struct ow_hex digest_of(int folder, const char *path)
{
    int descriptor = openat(folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return (struct ow_hex){0};
    struct ow_hash *hash = ow_hash_new();
    char chunk[16384];
    ssize_t length = 0;
    while ((length = read(descriptor, chunk, sizeof chunk)) > 0)
        ow_hash_add(hash, chunk, (size_t)length);
    close(descriptor);
    struct ow_hex digest = ow_hash_end(hash);
    return length == 0 ? digest : (struct ow_hex){0};
}

static bool has_digest(const struct ow_output *output, const char *path, const char *digest)
{
    return digest && *digest && ow_same(digest_of(output->lock, path).text, digest);
}

static bool has_mark(const struct ow_output *output, const char *path)
{
    struct ow_text file = {0};
    bool found = read_bytes(output, path, MARK_WITHIN_BYTES, &file) &&
                 strstr(ow_text_string(&file), OW_SITE_MARK);
    ow_text_free(&file);
    return found;
}

/* The mark tells, not the notes: those may be lost, and a page may be replaced by hand later. */
static bool is_hand_made(const struct ow_output *output, const char *path,
                         const struct ow_text *page)
{
    if (faccessat(output->lock, path, F_OK, 0) != 0)
        return false;
    struct ow_text file = {0};
    bool is_read = read_bytes(output, path, MARK_WITHIN_BYTES, &file);
    const char *start = ow_text_string(&file);
    bool is_cut_before_mark =
        file.length <= page->length && memcmp(start, page->bytes, file.length) == 0;
    bool is_ours = is_read && (strstr(start, OW_SITE_MARK) || is_cut_before_mark);
    ow_text_free(&file);
    return !is_ours;
}

bool ow_output_is_intact(const struct ow_output *output, const char *path)
{
    return has_digest(output, path, ow_json_text(json_object_get(output->notes, path), "digest"));
}

/* The first turn to end since may have begun too early; the second cannot have. */
bool ow_output_is_made_meanwhile(const struct ow_output *output, const char *settings,
                                 const char *path)
{
    const json_t *last = json_object_get(output->notes, NOTES_FILE);
    return output->has_waited && turn_in(output->notes) >= output->turn_when_asked + 2 &&
           ow_same(ow_json_text(last, "settings"), settings) && ow_output_is_intact(output, path);
}

void ow_output_note_turn(struct ow_output *output, const char *settings)
{
    if (!output->has_waited)
        return;
    json_t *turn = json_pack("{sI ss*}", "turn", turn_in(output->notes) + 1, "settings", settings);
    json_object_set_new(output->notes, NOTES_FILE, turn);
    json_object_set_new(output->claimed, NOTES_FILE, json_true());
}

/* A build that was killed may have put the file in place, and not made that durable. */
static enum ow_code sync_name(const char *path, struct ow_error *err)
{
    char *folder = ow_path_folder(path);
    enum ow_code code = ow_folder_sync(folder) ? OW_OK
                                               : ow_fail(err, OW_UNAVAILABLE, "cannot write %s: %s",
                                                         path, strerror(errno));
    free(folder);
    return code;
}

static enum ow_code replace(const struct ow_output *output, const char *path,
                            const struct ow_text *text, struct ow_hex *digest, struct ow_error *err)
{
    *digest = ow_sha256(text->bytes, text->length);
    char *whole = ow_path_from(output->folder, path);
    enum ow_code code = has_digest(output, path, digest->text)
                            ? sync_name(whole, err)
                            : ow_file_write(whole, text->bytes, text->length, FILE_MODE, err);
    free(whole);
    return code;
}

static enum ow_code refuse_hand_made(const struct ow_output *output, const char *path,
                                     struct ow_error *err)
{
    return ow_fail(err, OW_INVALID,
                   "%s/%s was not made by onceward, and is left as it is; "
                   "move it, or give the blog a folder of its own",
                   output->folder, path);
}

enum ow_code ow_output_write(struct ow_output *output, const char *path, const struct ow_text *page,
                             struct ow_error *err)
{
    json_t *notes = ow_output_notes(output, path);
    if (is_hand_made(output, path, page))
        return refuse_hand_made(output, path, err);
    struct ow_hex digest;
    if (replace(output, path, page, &digest, err) != OW_OK)
        return err->code;
    ow_json_set_text(notes, "digest", digest.text);
    return OW_OK;
}

/* Tells a file that has not changed without reading it. The caller frees it. */
static char *stamp_of(const struct ow_output *output, const char *path, const char *source)
{
    struct ow_text stamp = {0};
    struct stat files[2] = {0};
    if (stat(source, &files[0]) == 0)
        fstatat(output->lock, path, &files[1], 0);
    for (size_t i = 0; i < OW_COUNT(files); i++)
        ow_text_printf(&stamp, "%lld %lld.%ld ", (long long)files[i].st_size,
                       (long long)files[i].st_ctim.tv_sec, files[i].st_ctim.tv_nsec);
    return ow_text_take(&stamp);
}

static enum ow_code copy(const struct ow_output *output, const char *path, const char *source,
                         json_t *notes, struct ow_error *err)
{
    struct ow_hex wanted = digest_of(AT_FDCWD, source);
    struct ow_hex found = digest_of(output->lock, path);
    bool is_there = ow_same(wanted.text, found.text);
    if (!is_there && *found.text && !ow_json_text(notes, "digest"))
        return refuse_hand_made(output, path, err);
    char *whole = ow_path_from(output->folder, path);
    enum ow_code code =
        is_there ? sync_name(whole, err) : ow_file_copy(source, whole, FILE_MODE, err);
    free(whole);
    if (code == OW_OK)
        ow_json_set_text(notes, "digest", wanted.text);
    return code;
}

enum ow_code ow_output_copy(struct ow_output *output, const char *path, const char *source,
                            struct ow_error *err)
{
    json_t *notes = ow_output_notes(output, path);
    char *stamp = stamp_of(output, path, source);
    bool is_unchanged = ow_same(stamp, ow_json_text(notes, "stamp"));
    free(stamp);
    if (is_unchanged)
        return OW_OK;
    if (copy(output, path, source, notes, err) != OW_OK)
        return err->code;
    stamp = stamp_of(output, path, source);
    ow_json_set_text(notes, "stamp", stamp);
    free(stamp);
    return OW_OK;
}

void ow_output_sweep(struct ow_output *output)
{
    const char *path = NULL;
    json_t *notes = NULL;
    void *next = NULL;
    json_object_foreach_safe (output->notes, next, path, notes) {
        if (json_object_get(output->claimed, path))
            continue;
        if (ow_name_stays_within(path) &&
            (has_mark(output, path) || ow_output_is_intact(output, path)) &&
            unlinkat(output->lock, path, 0) == 0) {
            char *folder = ow_path_folder(path);
            unlinkat(output->lock, folder, AT_REMOVEDIR); /* It stays if anything else is in it. */
            free(folder);
        }
        json_object_del(output->notes, path);
    }
}

enum ow_code ow_output_save_notes(const struct ow_output *output, struct ow_error *err)
{
    struct ow_text text = {0};
    ow_text_add_json(&text, output->notes);
    enum ow_code code = replace(output, NOTES_FILE, &text, &(struct ow_hex){0}, err);
    ow_text_free(&text);
    return code;
}
