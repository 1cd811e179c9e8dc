#include "doors/protect/protect.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "doors/protect/change.h"
#include "doors/protect/keeping.h"
#include "doors/protect/places.h"

struct file {
    char *path; /* With its links resolved, so that they stay links. */
    char *client;
    bool is_named;
    bool is_shared; /* A project's file in git, which others' machines read too. */
    struct ow_jsonc document;
    struct ow_change change;
    char *copy;
    bool is_written;
    struct ow_error err;
};

struct ow_protection {
    struct file *files;
    size_t count;
    bool is_on_path;
};

static bool has(const char *folder, const char *name, int mode)
{
    char *path = ow_path_from(folder, name);
    bool is_there = access(path, mode) == 0;
    free(path);
    return is_there;
}

static bool is_in_git(const char *path)
{
    char *folder = ow_path_folder(path);
    bool is_in = !ow_same(folder, path) && (has(folder, ".git", F_OK) || is_in_git(folder));
    free(folder);
    return is_in;
}

static bool is_on_path(void)
{
    char *folders = ow_copy(getenv("PATH"));
    bool is_found = false;
    for (char *rest = folders, *folder; !is_found && (folder = strsep(&rest, ":"));)
        is_found = *folder == '/' && has(folder, "onceward", X_OK);
    free(folders);
    return is_found;
}

static bool is_utf8(const char *string)
{
    return ow_utf8_prefix(string, strlen(string)) == strlen(string);
}

static const json_t *usual_place(const json_t *usual, const char *path)
{
    const json_t *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(usual); i++) {
        char *real = realpath(ow_json_text(json_array_get(usual, i), "path"), NULL);
        found = ow_same(real, path) ? json_array_get(usual, i) : NULL;
        free(real);
    }
    return found;
}

static void read_file(struct file *file)
{
    struct ow_text bytes = {0};
    if (ow_keeping_read(file->path, &bytes, &file->err) == OW_OK) {
        size_t line = ow_jsonc_open(&file->document, ow_span_of_text(&bytes));
        if (line > 0)
            ow_fail(&file->err, OW_INVALID, "%s:%zu: this is not JSON%s", file->path, line,
                    strlen(bytes.bytes) < bytes.length ? " in UTF-8; save the file as UTF-8" : "");
    }
    ow_text_free(&bytes);
}

static void add_file(struct ow_protection *protection, const char *path, const json_t *usual,
                     bool is_named)
{
    struct file file = {.path = realpath(path, NULL), .is_named = is_named};
    if (!file.path) {
        ow_fail(&file.err, OW_INVALID, "cannot read %s: %s", path, strerror(errno));
        file.path = ow_copy(path);
    }
    for (size_t i = 0; i < protection->count; i++) {
        if (ow_same(protection->files[i].path, file.path)) {
            free(file.path);
            return;
        }
    }
    const json_t *place = usual_place(usual, file.path);
    file.client = ow_copy(ow_json_text(place, "client"));
    file.is_shared = !json_is_true(json_object_get(place, "is_users")) && is_in_git(file.path);
    if (file.err.code == OW_OK)
        read_file(&file);
    protection->files = ow_grow(protection->files, protection->count, sizeof file);
    protection->files[protection->count++] = file;
}

struct ow_protection *ow_protection_plan(const json_t *paths, const char *program, bool undoes)
{
    struct ow_protection *protection = ow_alloc(1, sizeof *protection);
    protection->is_on_path = is_on_path();
    json_t *usual = ow_places_find();
    for (size_t i = 0; i < json_array_size(paths); i++)
        add_file(protection, json_string_value(json_array_get(paths, i)), usual, true);
    for (size_t i = 0; json_array_size(paths) == 0 && i < json_array_size(usual); i++)
        add_file(protection, ow_json_text(json_array_get(usual, i), "path"), usual, false);

    json_t *known = ow_receipts_read();
    json_t *names = json_object();
    for (size_t i = 0; i < json_array_size(known); i++)
        ow_json_set_text(names, ow_json_text(json_array_get(known, i), "name"),
                         ow_json_text(json_array_get(known, i), "identity"));
    for (size_t i = 0; i < protection->count; i++)
        ow_change_reserve_names(&protection->files[i].document, names);
    for (size_t i = 0; i < protection->count; i++) {
        struct file *file = &protection->files[i];
        /* Only a name on the PATH is the same on every machine. */
        file->change = (struct ow_change){
            .file = file->path,
            .program = file->is_shared && protection->is_on_path ? "onceward" : program,
            .undoes = undoes,
            .known = known,
            .names = names};
        if (!is_utf8(file->path) || !is_utf8(program))
            ow_fail(&file->err, OW_INVALID, "the paths of this file and of onceward must be UTF-8");
        if (file->err.code == OW_OK)
            ow_change_plan(&file->change, &file->document);
    }
    json_decref(names);
    json_decref(known);
    json_decref(usual);
    return protection;
}

size_t ow_protection_count(const struct ow_protection *protection)
{
    size_t count = 0;
    for (size_t i = 0; i < protection->count; i++)
        count += json_array_size(protection->files[i].change.receipts);
    return count;
}

/* In this order, a crash at any point leaves each wrapped server with its receipt. */
static void write_file(struct file *file)
{
    const struct ow_change *change = &file->change;
    const struct ow_text *before = &file->document.text;
    file->is_written =
        ow_keeping_copy(file->path, before, &file->copy, &file->err) == OW_OK &&
        (change->undoes || ow_receipts_write(change->receipts, &file->err) == OW_OK) &&
        ow_keeping_replace(file->path, before, &change->after, &file->err) == OW_OK;
    if (file->is_written && change->undoes)
        ow_receipts_remove(change->receipts);
}

void ow_protection_apply(struct ow_protection *protection)
{
    for (size_t i = 0; i < protection->count; i++)
        if (json_array_size(protection->files[i].change.receipts) > 0)
            write_file(&protection->files[i]);
}

static const char *note_on(const struct ow_protection *protection, const struct file *file)
{
    if (!file->is_shared || file->change.undoes || json_array_size(file->change.receipts) == 0)
        return NULL;
    return protection->is_on_path
               ? "This file is in a git repository. Whoever shares it needs onceward on their PATH."
               : "This file is in a git repository, but onceward is not on your PATH, so it gets "
                 "a path that only this machine has. Do not commit that.";
}

json_t *ow_protection_report(const struct ow_protection *protection, enum ow_code *code)
{
    json_t *files = json_array();
    *code = OW_OK;
    for (size_t i = 0; i < protection->count; i++) {
        const struct file *file = &protection->files[i];
        json_t *servers = file->change.servers;
        bool has_failed = file->err.code != OW_OK;
        if (has_failed)
            *code = file->err.code;
        if (has_failed || file->is_named || json_array_size(servers) > 0)
            json_array_append_new(
                files, json_pack("{s:o, s:s*, s:o, s:s*, s:b, s:o*, s:s*}", "path",
                                 ow_json_excerpt(file->path), "client", file->client, "servers",
                                 servers ? json_incref(servers) : json_array(), "note",
                                 note_on(protection, file), "written", file->is_written, "copy",
                                 file->is_written ? ow_json_excerpt(file->copy) : NULL, "error",
                                 has_failed ? file->err.message : NULL));
    }
    return files;
}

void ow_protection_free(struct ow_protection *protection)
{
    for (size_t i = 0; i < protection->count; i++) {
        struct file *file = &protection->files[i];
        free(file->path);
        free(file->client);
        free(file->copy);
        ow_jsonc_close(&file->document);
        ow_text_free(&file->change.after);
        json_decref(file->change.servers);
        json_decref(file->change.receipts);
    }
    free(protection->files);
    free(protection);
}
