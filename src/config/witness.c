#include "config/witness.h"

#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"
#include "config/locate.h"

enum { FILE_MODE = 0600, FILE_BYTES_MAX = 1 << 20, OTHER_LEDGERS_MAX = 16 };

/* NULL if the user has no state folder. */
static char *path_of(const char *kind, const char *name)
{
    char *file = ow_format("%s/%.32s", kind, ow_sha256(name, strlen(name)).text);
    char *path = ow_locate_state(file);
    free(file);
    return path;
}

static void write_line(const char *path, const char *text)
{
    struct ow_error ignored;
    char *folder = ow_path_folder(path);
    char *line = ow_format("%s\n", text);
    if (ow_folder_make(folder, &ignored) == OW_OK)
        (void)ow_file_write(path, line, strlen(line), FILE_MODE, &ignored);
    free(line);
    free(folder);
}

/* A ledger's lock file is a second witness, for every user: it is empty until the first operation.
 */
static char *lock_of(const struct ow_config *config)
{
    return ow_format("%s.lock", config->ledger_name);
}

static bool has_bytes(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_size > 0;
}

bool ow_witness_has_seen(const struct ow_config *config)
{
    char *note = path_of("ledgers", config->ledger_name);
    char *lock = lock_of(config);
    bool has_seen = !config->is_temporary && (has_bytes(note) || has_bytes(lock));
    free(lock);
    free(note);
    return has_seen;
}

static void set_seen(const struct ow_config *config, bool is_seen)
{
    char *note = path_of("ledgers", config->ledger_name);
    char *lock = lock_of(config);
    if (note && has_bytes(note) != is_seen) {
        if (is_seen)
            write_line(note, config->ledger_name);
        else
            unlink(note);
    }
    if (has_bytes(lock) != is_seen)
        (void)!truncate(lock, is_seen);
    free(lock);
    free(note);
}

void ow_witness_note(const struct ow_config *config)
{
    if (!config->is_temporary)
        set_seen(config, true);
}

void ow_witness_forget(const struct ow_config *config)
{
    set_seen(config, false);
}

static json_t *recall(const char *kind, const char *name)
{
    char *path = path_of(kind, name);
    struct ow_text text = {0};
    struct ow_error ignored;
    json_t *memory = NULL;
    if (path && ow_file_read_text(path, FILE_BYTES_MAX, &text, &ignored) == OW_OK)
        (void)ow_json_parse(text.bytes, text.length, &memory, &ignored);
    ow_text_free(&text);
    free(path);
    return memory;
}

static void remember(const char *kind, const char *name, const json_t *memory)
{
    char *path = path_of(kind, name);
    json_t *known = recall(kind, name);
    if (path && memory && !json_equal(known, memory)) {
        char *text = ow_json_write(memory);
        write_line(path, text);
        free(text);
    }
    json_decref(known);
    free(path);
}

json_t *ow_witness_guard(const char *name)
{
    return recall("guards", name);
}

FILE *ow_witness_lock_guard(const char *name)
{
    char *path = path_of("locks", name);
    char *folder = path ? ow_path_folder(path) : NULL;
    FILE *file =
        path && ow_folder_make(folder, &(struct ow_error){0}) == OW_OK ? fopen(path, "ae") : NULL;
    if (file)
        flock(fileno(file), LOCK_EX);
    free(folder);
    free(path);
    return file;
}

void ow_witness_list_others(const struct ow_config *config, const json_t *guard, json_t *list)
{
    const json_t *earlier = json_object_get(guard, "earlier");
    for (size_t i = 0; i < OTHER_LEDGERS_MAX; i++) {
        const char *ledger = i == 0 ? ow_json_text(guard, "ledger")
                                    : json_string_value(json_array_get(earlier, i - 1));
        if (ledger && !ow_same(ledger, config->ledger_name) && !ow_json_lists(list, ledger))
            json_array_append_new(list, json_string(ledger));
    }
}

void ow_witness_note_guard(const struct ow_config *config)
{
    if (!config->guard)
        return;
    json_t *last = recall("guards", config->guard);
    json_t *memory =
        json_pack("{ss ss ss* s[]}", "name", config->guard, "ledger", config->ledger_name,
                  "chosen_by", config->ledger_chosen_by, "earlier");
    ow_witness_list_others(config, last, json_object_get(memory, "earlier"));
    remember("guards", config->guard, memory);
    json_decref(last);
    json_decref(memory);
}

json_t *ow_witness_tools(const char *name)
{
    return recall("tools", name);
}

void ow_witness_note_tools(const char *name, const json_t *tools)
{
    remember("tools", name, tools);
}
