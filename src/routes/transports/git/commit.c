#include "routes/transports/git/commit.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/mailbox.h"
#include "routes/transports/attachment.h"
#include "routes/transports/git/check.h"

enum { SHORTEST_ID = 7, NO_MATCH_STATUS = 1 };

/* As git spells it, with no empty or "." segment. */
static char *tidy_path(const char *written)
{
    struct ow_text path = {0};
    for (const char *at = written; *(at += strspn(at, "/"));) {
        int length = (int)strcspn(at, "/");
        if (length > 1 || *at != '.')
            ow_text_printf(&path, "%s%.*s", path.length > 0 ? "/" : "", length, at);
        at += length;
    }
    return ow_text_take(&path);
}

static void add_escaped(struct ow_text *out, const char *text, const char *special)
{
    for (; *text; text++)
        ow_text_printf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void add_data(struct ow_text *stream, const json_t *text)
{
    ow_text_printf(stream, "data %zu\n", json_string_length(text));
    ow_text_add_bytes(stream, json_string_value(text), json_string_length(text));
    ow_text_add(stream, "\n");
}

/* What the commit is to change. */
struct changes {
    char *path;    /* Of the text; NULL if it is removed. */
    char *former;  /* Where the text was until now. */
    char *dropped; /* The folder of a bundle that is moved or removed; else NULL. */
    char *folder;  /* To which that bundle moves, with all that it holds; else NULL. */
    json_t *files; /* Path to blob, for the files beside the text. */
};

static void add_path(struct ow_text *stream, const char *path)
{
    ow_text_add(stream, " \"");
    add_escaped(stream, path, "\"\\");
    ow_text_add(stream, "\"\n");
}

/* As git-fast-import(1) describes it. */
static void write_stream(struct ow_text *stream, const json_t *fields,
                         const struct changes *changes, bool has_base)
{
    json_t *authors = ow_mailboxes_parse(ow_json_text(fields, "author"));
    const json_t *author = json_array_get(authors, 0);
    ow_text_printf(stream, "commit " OW_GIT_COMMIT_REF "\ncommitter %s <%s> %lld +0000\n",
                   ow_json_text(author, "name"), ow_json_text(author, "typed"),
                   (long long)(ow_now() / OW_SECOND_MS));
    json_decref(authors);
    add_data(stream, json_object_get(fields, "message"));
    ow_text_add(stream, has_base ? "from " OW_GIT_BASE_REF "\n" : "");
    if (changes->folder) {
        ow_text_add(stream, "R");
        add_path(stream, changes->dropped);
        stream->length--; /* Both paths are on one line. */
        add_path(stream, changes->folder);
    } else if (!ow_same(changes->former, changes->path)) {
        ow_text_add(stream, "D");
        add_path(stream, changes->dropped ? changes->dropped : changes->former);
    }
    if (!changes->path)
        return;
    const char *path = NULL;
    const json_t *blob = NULL;
    json_object_foreach (changes->files, path, blob) {
        ow_text_printf(stream, "M 100644 %s", json_string_value(blob));
        add_path(stream, path);
    }
    ow_text_add(stream, "M 100644 inline");
    add_path(stream, changes->path);
    add_data(stream, json_object_get(fields, "text"));
}

static bool list_files(struct ow_git *git, const char *commit, const char *path)
{
    return ow_git_run(git, OW_GIT("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only",
                                  commit, "--", path));
}

bool ow_git_lacks(struct ow_git *git, const char *commit, const char *path)
{
    return list_files(git, commit, path) && git->output.length == 0;
}

/* The bundle's, if the commit has that. `bundle` may be NULL. */
static char *find_text(struct ow_git *git, const char *commit, const char *path, const char *bundle,
                       bool *is_bundle)
{
    char *tidy = bundle ? tidy_path(bundle) : NULL;
    bool is_listed = !tidy || list_files(git, commit, tidy);
    *is_bundle = tidy && is_listed && git->output.length > 0;
    if (*is_bundle)
        return tidy;
    free(tidy);
    return is_listed ? tidy_path(path) : NULL;
}

char *ow_git_text_path(struct ow_git *git, const char *commit)
{
    const json_t *fields = git->blocking->fields;
    return find_text(git, commit, ow_json_text(fields, "path"), ow_json_text(fields, "bundle"),
                     &(bool){false});
}

/* The name under which the text has been until now, or NULL. */
static const char *former_name(const json_t *fields)
{
    const char *name = ow_json_text(fields, "former");
    return name && *name ? name : NULL;
}

static char *find_former_text(struct ow_git *git, bool *is_bundle)
{
    const json_t *fields = git->blocking->fields;
    const char *name = former_name(fields);
    const char *bundle = ow_json_text(fields, "bundle");
    if (!name)
        return find_text(git, OW_GIT_BASE_REF, ow_json_text(fields, "path"), bundle, is_bundle);
    char *path = ow_path_sibling(ow_json_text(fields, "path"), name, true);
    char *folder = ow_path_folder(bundle ? bundle : ".");
    char *old_folder = ow_path_sibling(folder, name, false);
    char *old_bundle = bundle ? ow_path_from(old_folder, basename(bundle)) : NULL;
    char *found = find_text(git, OW_GIT_BASE_REF, path, old_bundle, is_bundle);
    free(old_bundle);
    free(old_folder);
    free(folder);
    free(path);
    return found;
}

/* Git reads each file itself, so that none is held in memory here. */
static enum ow_code store_files(struct ow_git *git, const json_t *files, struct changes *changes)
{
    char *folder = ow_path_folder(changes->path);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        ok = ow_git_run(git,
                        OW_GIT("hash-object", "-w", "--no-filters", ow_json_text(file, "path")));
        char *path = ow_path_from(folder, ow_json_text(file, "name"));
        const char *blob = ow_text_string(&git->output);
        json_object_set_new(changes->files, path, json_stringn(blob, strcspn(blob, "\n")));
        free(path);
    }
    free(folder);
    return ok ? OW_OK : OW_UNAVAILABLE;
}

static enum ow_code plan_changes(struct ow_git *git, bool has_base, struct changes *changes,
                                 struct ow_error *err)
{
    const json_t *fields = git->blocking->fields;
    const char *bundle = ow_json_text(fields, "bundle");
    json_t *files = NULL;
    const char *path = ow_json_text(fields, "path");
    const char *from = former_name(fields);
    bool is_removed = json_object_get(fields, "removes");
    bool was_bundle = false;
    changes->former = has_base ? find_former_text(git, &was_bundle) : tidy_path(path);
    if (!changes->former)
        return OW_UNAVAILABLE;
    if (was_bundle && (from || is_removed))
        changes->dropped = ow_path_folder(changes->former);
    if (is_removed)
        return OW_OK;
    if (ow_attachments_find(git->blocking->attachments, json_object_get(fields, "files"), &files,
                            err) != OW_OK)
        return OW_WRONG_STATE;
    changes->path = json_array_size(files) > 0 || changes->dropped ? tidy_path(bundle)
                    : from                                         ? tidy_path(path)
                                                                   : ow_copy(changes->former);
    changes->folder = changes->dropped ? ow_path_folder(changes->path) : NULL;
    enum ow_code code = store_files(git, files, changes);
    json_decref(files);
    return code;
}

/* A blob's id, or "" for no file. */
static enum ow_code check_replaced(const char *path, const char *base, const char *found,
                                   const char *expected, struct ow_error *err)
{
    if (!*found && !*expected)
        return OW_OK;
    if (strlen(expected) >= SHORTEST_ID && ow_starts_with(found, expected))
        return OW_OK;
    if (!*found)
        return ow_fail(err, OW_WRONG_STATE,
                       "%s was moved or deleted since onceward wrote it. To write it anew, run "
                       "`onceward release` for this subject",
                       path);
    return ow_fail(err, OW_WRONG_STATE,
                   "%s %s, and was left alone. To overwrite it, run `onceward adopt` for this "
                   "subject with --result '{\"commit\": \"%.12s\", \"blob\": \"%.12s\"}'",
                   path,
                   *expected ? "was changed by somebody else since onceward wrote it"
                             : "exists already and is not onceward's",
                   base, found);
}

/* `folder` may be NULL. */
static bool is_in(const char *folder, const char *path)
{
    return folder && ow_starts_with(path, folder) && path[strlen(folder)] == '/';
}

/* The commit may change only what was planned, and the text only from what is expected there. */
static enum ow_code check_changes(struct ow_git *git, const struct changes *changes,
                                  const char *base, const char *expected, struct ow_error *err)
{
    if (!ow_git_run(git, OW_GIT("diff-tree", "-r", "-z", "--root", "--no-commit-id",
                                "--ignore-submodules=none", OW_GIT_COMMIT_REF)))
        return OW_UNAVAILABLE;
    /* Each change is ":MODE MODE OLD NEW KIND", NUL, its path, NUL. */
    char replaced[sizeof(struct ow_hex)] = "";
    const char *overwritten = NULL;
    bool changes_text = false;
    const char *change = ow_text_string(&git->output);
    for (const char *end = change + git->output.length; change < end;) {
        const char *changed = change + strlen(change) + 1;
        char old[sizeof replaced];
        if (changed >= end || sscanf(change, ":%*s %*s %64s", old) != 1)
            return OW_UNAVAILABLE;
        bool was_there = old[strspn(old, "0")] != '\0';
        bool is_text = ow_same(changed, changes->path) || ow_same(changed, changes->former);
        bool is_dropped =
            is_in(changes->dropped, changed) || (!was_there && is_in(changes->folder, changed));
        if (!is_text && !is_dropped && !json_object_get(changes->files, changed))
            return ow_fail(err, OW_WRONG_STATE,
                           "%s cannot be written without removing %s, which may be a link or a "
                           "submodule",
                           changes->path ? changes->path : changes->former, changed);
        changes_text = changes_text || is_text;
        if (was_there && is_text)
            memcpy(replaced, old, sizeof old);
        else if (was_there)
            overwritten = changed;
        change = changed + strlen(changed) + 1;
    }
    if (!changes->path) /* Whoever has changed it since, the history keeps their text. */
        return OW_OK;
    /* Where it has this very text, nothing is lost. */
    if (changes_text && check_replaced(changes->former, base, replaced, expected, err) != OW_OK)
        return err->code;
    if (overwritten && !*expected)
        return ow_fail(err, OW_WRONG_STATE,
                       "%s exists already and is not onceward's; remove it or use another name",
                       overwritten);
    return OW_OK;
}

/* A folder that becomes a bundle is one page, so the other pages in it would vanish. */
static enum ow_code check_new_bundle(struct ow_git *git, const char *path, struct ow_error *err)
{
    char *folder = ow_path_folder(path);
    enum ow_code code = list_files(git, OW_GIT_BASE_REF, folder) ? OW_OK : OW_UNAVAILABLE;
    const char *name = ow_text_string(&git->output);
    for (const char *end = name + git->output.length; code == OW_OK && name < end;
         name += strlen(name) + 1)
        if (ow_same(strrchr(name, '.'), strrchr(path, '.')))
            code = ow_fail(err, OW_WRONG_STATE, "%s would hide %s; use another name", path, name);
    free(folder);
    return code;
}

static enum ow_code check_absent(struct ow_git *git, const char *written, struct ow_error *err)
{
    char *path = tidy_path(written);
    enum ow_code code = OW_OK;
    if (!ow_git_run(git, OW_GIT("--literal-pathspecs", "ls-tree", OW_GIT_BASE_REF, "--", path)))
        code = OW_UNAVAILABLE;
    else if (git->output.length > 0)
        code =
            ow_fail(err, OW_WRONG_STATE,
                    "%s exists already and is not onceward's; remove it or use another name", path);
    free(path);
    return code;
}

/* Looks for `NAME: VALUE` or `NAME = VALUE` in the files of the same kind, in the same folder. */
static enum ow_code check_unique(struct ow_git *git, const char *own_path, const char *name,
                                 const char *value, struct ow_error *err)
{
    static const char special[] = "\\^$.|?*+()[{";
    struct ow_text pattern = {0};
    ow_text_add(&pattern, "^");
    add_escaped(&pattern, name, special);
    ow_text_add(&pattern, " *[:=] *[\"']?");
    add_escaped(&pattern, value, special);
    ow_text_add(&pattern, "[\"']?[[:space:]]*$");
    char *path = tidy_path(ow_json_text(git->blocking->fields, "path"));
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    const char *extension = strrchr(file, '.');
    char *siblings = ow_format("%.*s*%s", (int)(file - path), path, extension ? extension : "");
    char *itself = ow_format(":(exclude,literal)%s", own_path);
    free(path);

    enum ow_code code = OW_OK;
    if (ow_git_run(git, OW_GIT("grep", "-l", "-z", "-i", "-E", "-e", pattern.bytes, OW_GIT_BASE_REF,
                               "--", siblings, itself)))
        code = ow_fail(err, OW_WRONG_STATE,
                       "%s has the %s \"%s\" already and is not onceward's; change it or use "
                       "another",
                       strchrnul(ow_text_string(&git->output), ':') + 1, name, value);
    else if (git->status != NO_MATCH_STATUS)
        code = OW_UNAVAILABLE;
    free(itself);
    free(siblings);
    ow_text_free(&pattern);
    return code;
}

static enum ow_code check_rivals(struct ow_git *git, const char *path, struct ow_error *err)
{
    const json_t *absent = json_object_get(git->blocking->fields, "absent");
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(absent); i++)
        code = check_absent(git, json_string_value(json_array_get(absent, i)), err);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(git->blocking->fields, "unique"), name, value) {
        if (code == OW_OK)
            code = check_unique(git, path, name, json_string_value(value), err);
    }
    return code;
}

enum ow_code ow_git_commit(struct ow_git *git, const char *base, struct ow_error *err)
{
    bool has_base = *base != '\0';
    const json_t *fields = git->blocking->fields;
    const char *replaces = ow_json_text(fields, "replaces");
    bool is_new = !replaces || !*replaces;
    struct changes changes = {.files = json_object()};
    enum ow_code code = plan_changes(git, has_base, &changes, err);
    if (code == OW_OK) {
        write_stream(&git->input, fields, &changes, has_base);
        code = ow_git_run(git, OW_GIT("fast-import", "--quiet")) ? OW_OK : OW_UNAVAILABLE;
    }
    bool is_moved = former_name(fields) && has_base;
    if (code == OW_OK && is_moved)
        code = check_absent(git, ow_json_text(fields, "path"), err);
    if (code == OW_OK && is_moved && ow_json_text(fields, "bundle"))
        code = check_absent(git, ow_json_text(fields, "bundle"), err);
    if (code == OW_OK)
        code = check_changes(git, &changes, base, is_new ? "" : replaces, err);
    if (code == OW_OK && changes.path && (is_new || is_moved) && has_base)
        code = check_rivals(git, changes.former, err);
    if (code == OW_OK && has_base && !changes.folder && json_object_size(changes.files) > 0 &&
        !ow_same(changes.former, changes.path))
        code = check_new_bundle(git, changes.path, err);
    if (code == OW_OK && changes.path)
        code = ow_git_check(git, changes.path, err);
    json_decref(changes.files);
    free(changes.former);
    free(changes.dropped);
    free(changes.folder);
    free(changes.path);
    return code;
}
