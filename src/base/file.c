#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"

enum ow_code ow_file_read_bytes(const char *path, size_t bytes_max, struct ow_text *out,
                                struct ow_error *err)
{
    FILE *file = ow_same(path, "-") ? stdin : fopen(path, "rbe");
    if (!file)
        return ow_fail(err, OW_INVALID, "cannot read %s: %s", path, strerror(errno));
    char chunk[16384];
    do
        ow_text_add_bytes(out, chunk, fread(chunk, 1, sizeof chunk, file));
    while (!feof(file) && !ferror(file) && out->length <= bytes_max);

    enum ow_code code = OW_OK;
    if (ferror(file))
        code = ow_fail(err, OW_INVALID, "cannot read %s: %s", path, strerror(errno));
    else if (out->length > bytes_max)
        code =
            ow_fail(err, OW_TOO_LARGE, "%s is larger than the limit of %zu bytes", path, bytes_max);
    if (file != stdin)
        fclose(file);
    return code;
}

static void drop_mark_and_carriage_returns(struct ow_text *text)
{
    static const char mark[] = "\uFEFF";
    size_t kept = 0;
    for (size_t at = ow_starts_with(text->bytes, mark) ? strlen(mark) : 0; at < text->length;
         at++) {
        if (text->bytes[at] != '\r')
            text->bytes[kept++] = text->bytes[at];
        else if (text->bytes[at + 1] != '\n')
            text->bytes[kept++] = '\n';
    }
    text->length = kept;
    text->bytes[kept] = '\0';
}

enum ow_code ow_file_read_text(const char *path, size_t bytes_max, struct ow_text *out,
                               struct ow_error *err)
{
    if (ow_file_read_bytes(path, bytes_max, out, err) != OW_OK) {
        ow_text_free(out);
        return err->code;
    }
    drop_mark_and_carriage_returns(out);
    size_t valid = ow_utf8_prefix(out->bytes, strlen(out->bytes));
    if (valid == out->length)
        return OW_OK;

    size_t line = 1;
    for (size_t at = 0; at < valid; at++)
        line += out->bytes[at] == '\n';
    const char *cause = out->bytes[valid] ? "" : " (it has a NUL byte)";
    ow_text_free(out);
    return ow_fail(err, OW_INVALID, "%s:%zu: this is not UTF-8 text%s; save the file as UTF-8",
                   path, line, cause);
}

/* What a file is made of: these bytes, or those of another file. */
struct filling {
    const char *bytes;
    size_t length;
    FILE *source;
};

static bool fill(FILE *file, const struct filling *filling)
{
    if (!filling->source)
        return fwrite(filling->bytes, 1, filling->length, file) == filling->length;
    char chunk[16384];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, filling->source)) > 0;)
        if (fwrite(chunk, 1, length, file) != length)
            return false;
    return !ferror(filling->source);
}

static bool write_new(const char *path, const struct filling *filling, mode_t mode)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    FILE *file = ow_must(fdopen(descriptor, "wb"));
    bool written = fill(file, filling) && fflush(file) == 0 && fsync(descriptor) == 0;
    return fclose(file) == 0 && written;
}

bool ow_folder_sync(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool synced = fsync(descriptor) == 0;
    return close(descriptor) == 0 && synced;
}

static enum ow_code replace(const char *path, const struct filling *filling, mode_t mode,
                            bool *is_replaced, struct ow_error *err)
{
    char *folder = ow_path_folder(path);
    char *draft = ow_format("%s/.onceward-%s", folder, ow_random_hex(16).text);
    enum ow_code code = ow_folder_make(folder, err);
    *is_replaced = code == OW_OK && write_new(draft, filling, mode) && rename(draft, path) == 0;
    if (code == OW_OK && !(*is_replaced && ow_folder_sync(folder))) {
        code = ow_fail(err, OW_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    free(folder);
    return code;
}

enum ow_code ow_file_replace(const char *path, const char *bytes, size_t length, mode_t mode,
                             bool *is_replaced, struct ow_error *err)
{
    return replace(path, &(struct filling){.bytes = bytes, .length = length}, mode, is_replaced,
                   err);
}

enum ow_code ow_file_copy(const char *source, const char *path, mode_t mode, struct ow_error *err)
{
    FILE *file = fopen(source, "rbe");
    if (!file)
        return ow_fail(err, OW_UNAVAILABLE, "cannot read %s: %s", source, strerror(errno));
    enum ow_code code = replace(path, &(struct filling){.source = file}, mode, &(bool){false}, err);
    fclose(file);
    return code;
}

enum ow_code ow_file_write(const char *path, const char *bytes, size_t length, mode_t mode,
                           struct ow_error *err)
{
    bool is_replaced = false;
    return ow_file_replace(path, bytes, length, mode, &is_replaced, err);
}

enum ow_code ow_folder_make(const char *path, struct ow_error *err)
{
    if (access(path, F_OK) == 0)
        return OW_OK;
    char *parent = ow_path_folder(path);
    enum ow_code code = ow_same(parent, path) ? OW_OK : ow_folder_make(parent, err);
    if (code == OW_OK && ((mkdir(path, 0777) != 0 && errno != EEXIST) || !ow_folder_sync(parent)))
        code = ow_fail(err, OW_UNAVAILABLE, "cannot make the folder %s: %s", path, strerror(errno));
    free(parent);
    return code;
}

enum ow_code ow_folder_make_temporary(char **out, struct ow_error *err)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = P_tmpdir;
    *out = ow_format("%s/onceward-XXXXXX", parent);
    if (mkdtemp(*out))
        return OW_OK;
    ow_fail(err, OW_UNAVAILABLE, "cannot make a temporary folder in %s: %s", parent,
            strerror(errno));
    free(*out);
    *out = NULL;
    return OW_UNAVAILABLE;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void ow_folder_remove(const char *path)
{
    enum { OPEN_FOLDERS_MAX = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}

char *ow_path_from(const char *folder, const char *path)
{
    return path[0] == '/' ? ow_copy(path) : ow_format("%s/%s", folder, path);
}

char *ow_path_folder(const char *path)
{
    char *scratch = ow_copy(path);
    char *folder = ow_copy(dirname(scratch));
    free(scratch);
    return folder;
}

char *ow_path_sibling(const char *path, const char *name, bool keeps_ending)
{
    const char *slash = strrchr(path, '/');
    const char *last = slash ? slash + 1 : path;
    const char *ending = keeps_ending ? strrchr(last, '.') : NULL;
    return ow_format("%.*s%s%s", (int)(last - path), path, name, ending ? ending : "");
}
