#include "article/source/attachments.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "article/child.h"
#include "article/files.h"
#include "article/markdown/references.h"
#include "article/media.h"
#include "article/meta.h"
#include "article/source/front_matter.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "core/intent.h"

enum { CHUNK_BYTES = 64 << 10 };

struct search {
    const char *path;
    const char *folder;
    char *roots[2]; /* A file must be below one of these. The second may be NULL. */
    size_t size;    /* Of the files so far. */
    struct ow_attachments *out;
};

char *ow_repository_of(const char *real_folder)
{
    for (char *folder = ow_copy(real_folder);;) {
        char *mark = ow_path_from(folder, ".git");
        bool is_it = access(mark, F_OK) == 0;
        free(mark);
        if (is_it)
            return folder;
        char *parent = ow_same(folder, "/") ? NULL : ow_path_folder(folder);
        free(folder);
        if (!parent)
            return NULL;
        folder = parent;
    }
}

static bool is_allowed(const struct search *search, const char *real)
{
    for (size_t i = 0; i < OW_COUNT(search->roots); i++) {
        const char *root = search->roots[i];
        if (root && ow_starts_with(real, root) &&
            (ow_ends_with(root, "/") || strchr("/", real[strlen(root)])))
            return true;
    }
    return false;
}

/* The real path of the file `name` in `folder` and then `within`, or NULL. */
static char *try_place(const char *folder, const char *within, const char *name)
{
    char *path = ow_format("%s/%s/%s", folder, within, name);
    char *real = realpath(path, NULL);
    struct stat status;
    free(path);
    if (real && stat(real, &status) == 0 && S_ISREG(status.st_mode))
        return real;
    free(real);
    return NULL;
}

static char *seek_from_root(const struct search *search, const char *name)
{
    static const char *const served[] = {".", "static", "public"};
    char *real = NULL;
    char *folder = ow_copy(search->folder);
    for (bool is_top = false; !real && !is_top && is_allowed(search, folder);) {
        for (size_t i = 0; !real && i < OW_COUNT(served); i++)
            real = try_place(folder, served[i], name);
        char *parent = ow_path_folder(folder);
        is_top = ow_same(parent, folder);
        free(folder);
        folder = parent;
    }
    free(folder);
    return real;
}

/* Hexo, Hugo and the built-in site also keep the pictures of post.md in the folder post. */
static char *seek_beside(const struct search *search, const char *name)
{
    char *real = try_place(search->folder, ".", name);
    char *own = ow_copy(basename(search->path));
    char *ending = strrchr(own, '.');
    if (!real && ending) {
        *ending = '\0';
        real = try_place(search->folder, own, name);
    }
    free(own);
    return real;
}

/* Gives the words that follow the file's name if it cannot be taken. */
static const char *add_file(struct search *search, const char *name, const char *real)
{
    FILE *file = fopen(real, "rbe");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0) {
        const char *cause = strerror(errno);
        if (file)
            fclose(file);
        return cause;
    }
    search->size += (size_t)status.st_size;
    char *chunk = ow_alloc(CHUNK_BYTES + 1, 1);
    size_t length = fread(chunk, 1, CHUNK_BYTES, file);
    const char *fault = ow_media_fault(name, chunk, length);
    struct ow_digester digester = {0};
    for (; !fault && length > 0 && search->size <= OW_FILES_BYTES_MAX;
         length = fread(chunk, 1, CHUNK_BYTES, file))
        ow_digester_add(&digester, chunk, length);
    if (ferror(file))
        fault = "cannot be read";
    fclose(file);
    free(chunk);
    json_t *digest = ow_digester_end(&digester);
    for (size_t i = 0; digest && i < ow_part_count(digest); i++)
        json_object_set_new(search->out->parts, ow_part_of(digest, i),
                            json_pack("{so sI}", "path", json_string_nocheck(real), "offset",
                                      (json_int_t)i * (json_int_t)OW_PART_BYTES_MAX));
    json_object_set_new(search->out->files, name, digest);
    return fault;
}

/* An error's message starts with the name. */
static enum ow_code take(struct search *search, const char *name, bool is_cover,
                         struct ow_error *err)
{
    if (json_object_get(search->out->files, name))
        return OW_OK;
    char *real = *name == '/' ? NULL : seek_beside(search, name);
    if (!real && (*name == '/' || is_cover)) /* Themes take a cover's path from the site's root. */
        real = seek_from_root(search, name);
    if (!real)
        return OW_OK;
    const char *fault =
        !is_allowed(search, real)
            ? (search->roots[1]
                   ? "leads out of the current folder and the article's own; copy it beside the "
                     "article"
                   : "leads out of the article's repository; copy it beside the article")
        : !ow_media_type(real) ? "is a link to a file that is no picture, video, sound or PDF"
                               : add_file(search, name, real);
    free(real);
    if (fault)
        return ow_fail(err, OW_INVALID, "%.300s %s", name, fault);
    if (search->size > OW_FILES_BYTES_MAX ||
        json_object_size(search->out->files) > OW_STEP_ITEMS_MAX)
        return ow_fail(err, OW_TOO_LARGE,
                       "%.300s takes the article past the limit of %d files and %zu MiB; put the "
                       "largest on another host",
                       name, OW_STEP_ITEMS_MAX, OW_FILES_BYTES_MAX >> 20);
    return OW_OK;
}

/* In a child: a list of {name, line}. */
static json_t *list_files(const char *markdown)
{
    json_t *references = ow_references_of(markdown);
    json_t *lines = ow_reference_lines(markdown);
    json_t *files = json_array();
    for (size_t i = 0; i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        const char *name = ow_json_text(reference, "name");
        if (ow_reference_is_file(reference))
            json_array_append_new(
                files, json_pack("{ss sO*}", "name", name, "line", json_object_get(lines, name)));
    }
    json_decref(lines);
    json_decref(references);
    return files;
}

static enum ow_code take_shown(struct search *search, const struct ow_source *source,
                               struct ow_error *err)
{
    json_t *files = NULL;
    if (ow_has_media_ending(source->markdown) &&
        ow_parse_in_child(list_files, source->markdown, &files, err) != OW_OK)
        return ow_fail(err, err->code, "%s:%zu: %s", search->path, source->body_line, err->message);
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        json_int_t line = ow_later(json_integer_value(json_object_get(file, "line")), 1);
        if (take(search, ow_json_text(file, "name"), false, err) != OW_OK)
            code = ow_fail(err, err->code, "%s:%zu: %s", search->path,
                           source->body_line + (size_t)line - 1, err->message);
    }
    json_decref(files);
    return code;
}

static enum ow_code take_cover(struct search *search, const struct ow_source *source,
                               struct ow_error *err)
{
    struct ow_stated cover = ow_meta_facet(source->meta, OW_FACET_COVER);
    char *name = cover.value ? ow_reference_name(json_string_value(cover.value)) : NULL;
    enum ow_code code = name && ow_media_type(name) ? take(search, name, true, err) : OW_OK;
    free(name);
    return code == OW_OK ? OW_OK
                         : ow_fail(err, code, "%s:%zu: %s", search->path,
                                   ow_key_line(source->lines, cover.key), err->message);
}

enum ow_code ow_attachments_collect(const char *path, const char *folder,
                                    const struct ow_source *source, struct ow_attachments *out,
                                    struct ow_error *err)
{
    *out = (struct ow_attachments){json_object(), json_object()};
    struct search search = {
        .path = path, .folder = folder, .roots = {ow_repository_of(folder)}, .out = out};
    if (!search.roots[0]) {
        search.roots[0] = realpath(".", NULL);
        search.roots[1] = ow_copy(folder);
    }
    enum ow_code code = take_shown(&search, source, err);
    if (code == OW_OK)
        code = take_cover(&search, source, err);
    free(search.roots[0]);
    free(search.roots[1]);
    return code;
}

enum ow_code ow_attachment_read_part(const json_t *parts, const char *digest, struct ow_text *bytes,
                                     struct ow_error *err)
{
    const json_t *part = json_object_get(parts, digest);
    if (!part)
        return ow_fail(err, OW_INVALID, "a file is asked for that the article does not have");
    const char *path = ow_json_text(part, "path");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char *buffer = ow_alloc(OW_PART_BYTES_MAX + 1, 1);
    ssize_t length = pread(descriptor, buffer, OW_PART_BYTES_MAX,
                           json_integer_value(json_object_get(part, "offset")));
    if (descriptor >= 0)
        close(descriptor);
    *bytes = (struct ow_text){buffer, length > 0 ? (size_t)length : 0, OW_PART_BYTES_MAX + 1};
    json_t *found = ow_part_digest(bytes);
    bool is_same = ow_same(json_string_value(found), digest);
    json_decref(found);
    return is_same
               ? OW_OK
               : ow_fail(err, OW_INVALID, "%s changed while it was being read; try again", path);
}
