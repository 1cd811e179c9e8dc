#include "doors/protect/keeping.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"
#include "config/locate.h"

enum { FILE_BYTES_MAX = 256 << 20, PRIVATE = 0600 };

enum ow_code ow_keeping_read(const char *path, struct ow_text *out, struct ow_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return ow_fail(err, OW_INVALID, "%s is not a file", path);
    return ow_file_read_bytes(path, FILE_BYTES_MAX, out, err);
}

json_t *ow_receipts_read(void)
{
    json_t *receipts = json_array();
    char *folder = ow_locate_state("protect/receipts");
    DIR *listing = folder ? opendir(folder) : NULL;
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        char *path = ow_path_from(folder, item->d_name);
        json_t *receipt = *item->d_name == '.' ? NULL : json_load_file(path, 0, NULL);
        if (ow_json_text(receipt, "file") && ow_json_text(receipt, "name") &&
            ow_json_text(receipt, "before"))
            json_array_append(receipts, receipt);
        json_decref(receipt);
        free(path);
    }
    if (listing)
        closedir(listing);
    free(folder);
    return receipts;
}

/* NULL if there is no state folder. */
static char *path_of(const json_t *receipt)
{
    json_t *place = json_pack("[O O? O? O]", json_object_get(receipt, "file"),
                              json_object_get(receipt, "project"),
                              json_object_get(receipt, "server"), json_object_get(receipt, "name"));
    char *name = ow_format("protect/receipts/%.32s.json", ow_sha256_of_json(place).text);
    char *path = ow_locate_state(name);
    free(name);
    json_decref(place);
    return path;
}

/* A home may itself be kept in git, and what is written here holds credentials. */
static enum ow_code keep(const char *path, const struct ow_text *bytes, struct ow_error *err)
{
    if (!path)
        return ow_fail(err, OW_INVALID,
                       "there is no folder for a copy; set HOME or XDG_STATE_HOME");
    char *ignore = ow_locate_state("protect/.gitignore");
    enum ow_code code =
        access(ignore, F_OK) == 0 ? OW_OK : ow_file_write(ignore, "*\n", 2, PRIVATE, err);
    free(ignore);
    return code == OW_OK ? ow_file_write(path, bytes->bytes, bytes->length, PRIVATE, err) : code;
}

enum ow_code ow_receipts_write(const json_t *receipts, struct ow_error *err)
{
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(receipts); i++) {
        char *path = path_of(json_array_get(receipts, i));
        struct ow_text text = {0};
        ow_text_add_json(&text, json_array_get(receipts, i));
        code = keep(path, &text, err);
        ow_text_free(&text);
        free(path);
    }
    return code;
}

void ow_receipts_remove(const json_t *receipts)
{
    for (size_t i = 0; i < json_array_size(receipts); i++) {
        char *path = path_of(json_array_get(receipts, i));
        if (path)
            unlink(path);
        free(path);
    }
}

enum ow_code ow_keeping_copy(const char *path, const struct ow_text *bytes, char **out,
                             struct ow_error *err)
{
    char *name = ow_format("protect/copies/%.12s-%s", ow_sha256(bytes->bytes, bytes->length).text,
                           basename(path));
    *out = ow_locate_state(name);
    free(name);
    return keep(*out, bytes, err);
}

static enum ow_code check_unchanged(const char *path, const struct ow_text *before,
                                    struct ow_error *err)
{
    struct ow_text now = {0};
    enum ow_code code = ow_keeping_read(path, &now, err);
    if (code == OW_OK && (now.length != before->length ||
                          memcmp(ow_text_string(&now), before->bytes, now.length) != 0))
        code = ow_fail(err, OW_WRONG_STATE,
                       "%s has changed since it was read; close its client, and try again", path);
    ow_text_free(&now);
    return code;
}

static enum ow_code cannot_write(const char *path, struct ow_error *err)
{
    return ow_fail(err, OW_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
}

enum ow_code ow_keeping_replace(const char *path, const struct ow_text *before,
                                const struct ow_text *after, struct ow_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, W_OK) != 0)
        return cannot_write(path, err);
    if (status.st_nlink > 1)
        return ow_fail(err, OW_INVALID, "%s has hard links, which replacing it would cut", path);
    char *folder = ow_path_folder(path);
    char *draft = ow_format("%s/.onceward-%s", folder, ow_random_hex(16).text);
    enum ow_code code = ow_file_write(draft, after->bytes, after->length, PRIVATE, err);
    if (code != OW_OK || chown(draft, status.st_uid, status.st_gid) != 0 ||
        chmod(draft, status.st_mode & ALLPERMS) != 0)
        code = cannot_write(path, err);
    /* Clients take no lock, so the look comes as late as it can. */
    if (code == OW_OK)
        code = check_unchanged(path, before, err);
    if (code == OW_OK && (rename(draft, path) != 0 || !ow_folder_sync(folder)))
        code = cannot_write(path, err);
    unlink(draft);
    free(draft);
    free(folder);
    return code;
}
