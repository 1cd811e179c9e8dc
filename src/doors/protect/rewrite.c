#include "doors/protect/rewrite.h"

#include <string.h>

#include "base/json.h"
#include "doors/protect/server.h"

/* The keys by which clients name a transport. */
static const char *const transports[] = {"type", "transport"};

static struct ow_span member(const struct ow_jsonc *document, const char *name)
{
    return ow_span_member(document->root, name);
}

static void rename_member(struct ow_jsonc *document, struct ow_span object, const char *name,
                          const char *new_name)
{
    ow_jsonc_set(document, ow_jsonc_key(object, name), new_name);
}

static void remove_member(struct ow_jsonc *document, struct ow_span object, const char *name)
{
    ow_jsonc_remove(document, ow_jsonc_key(object, name), ow_span_member(object, name));
}

static struct ow_span last_value(struct ow_span object)
{
    struct ow_span last = {0};
    for (struct ow_span key, value = {0}; ow_span_next_member(object, &key, &value);)
        last = value;
    return last;
}

/* Moves members from one object of the entry to another. `names` has their new names by their old.
 * Where it can, it only changes keys, so that each comment stays beside its value. */
static void move_members(struct ow_jsonc *document, const json_t *entry, const char *from,
                         const char *to, json_t *names)
{
    const json_t *source = json_object_get(entry, from);
    bool takes_all = json_object_size(names) == json_object_size(source);
    bool is_in_place = takes_all && !member(document, to).bytes;
    if (is_in_place) {
        rename_member(document, document->root, from, to);
    } else if (!member(document, to).bytes) {
        json_t *empty = json_object();
        ow_jsonc_add(document, document->root, member(document, from), to, empty);
        json_decref(empty);
    }
    const char *name = NULL;
    json_t *new_name = NULL;
    json_object_foreach (names, name, new_name) {
        struct ow_span target = member(document, to);
        if (is_in_place) {
            rename_member(document, target, name, json_string_value(new_name));
            continue;
        }
        ow_jsonc_add(document, target, last_value(target), json_string_value(new_name),
                     json_object_get(source, name));
        remove_member(document, member(document, from), name);
    }
    if (takes_all && !is_in_place)
        remove_member(document, document->root, from);
}

static void wrap_url(struct ow_jsonc *document, const json_t *entry, json_t *words)
{
    json_t *headers = json_object_get(entry, "headers");
    json_t *variables = json_object();
    json_array_append_new(words, json_string("--url"));
    json_array_append(words, json_object_get(entry, "url"));
    const char *header = NULL;
    json_t *value = NULL;
    json_object_foreach (headers, header, value) {
        char *variable = ow_server_variable(header);
        json_array_append_new(words, json_string("--header"));
        json_array_append_new(words, json_sprintf("%s: $%s", header, variable));
        ow_json_set_text(variables, header, variable);
        free(variable);
    }
    if (headers)
        move_members(document, entry, "headers", "env", variables);
    json_decref(variables);
    for (size_t i = 0; i < OW_COUNT(transports); i++)
        if (ow_json_text(entry, transports[i]))
            ow_jsonc_set(document, member(document, transports[i]), "stdio");
    rename_member(document, document->root, "url", "command");
}

void ow_rewrite_wrap(struct ow_jsonc *document, const json_t *entry, const char *program,
                     const char *name)
{
    json_t *words = json_pack("[sss]", "wrap", "--name", name);
    if (json_object_get(entry, "url")) {
        wrap_url(document, entry, words);
    } else {
        json_t *command = ow_server_command(entry);
        json_array_append_new(words, json_string("--"));
        json_array_extend(words, command);
        json_decref(command);
    }
    ow_jsonc_set(document, member(document, "command"), program);
    if (ow_span_is_list(member(document, "args"))) {
        ow_jsonc_prepend(document, member(document, "args"), words);
    } else {
        if (member(document, "args").bytes)
            remove_member(document, document->root, "args");
        ow_jsonc_add(document, document->root, member(document, "command"), "args", words);
    }
    json_decref(words);
}

/* Adds the header's name under its variable, if `option` is as wrap_url() writes it. */
static bool read_header(const json_t *entry, const char *option, json_t *headers)
{
    char *header = ow_must(strndup(option, strcspn(option, ":")));
    char *variable = ow_server_variable(header);
    char *expected = ow_format("%s: $%s", header, variable);
    bool is_ours =
        ow_same(option, expected) && ow_json_text(json_object_get(entry, "env"), variable);
    ow_json_set_text(headers, variable, header);
    free(expected);
    free(variable);
    free(header);
    return is_ours;
}

static bool unwrap_url(struct ow_jsonc *document, const json_t *entry, const json_t *original)
{
    const json_t *words = json_object_get(entry, "args");
    json_t *headers = json_object();
    bool can = !json_object_get(entry, "url") && !json_object_get(entry, "headers");
    for (size_t i = 1; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (ow_same(json_string_value(json_array_get(words, i - 1)), "--header"))
            can &= word && read_header(entry, word, headers);
        can &= word && !ow_starts_with(word, "--header=");
    }
    if (can) {
        if (json_object_size(headers) > 0)
            move_members(document, entry, "env", "headers", headers);
        for (size_t i = 0; i < OW_COUNT(transports); i++) {
            const char *type = ow_json_text(original, transports[i]);
            if (ow_json_text(entry, transports[i]))
                ow_jsonc_set(document, member(document, transports[i]), type ? type : "http");
        }
        remove_member(document, document->root, "args");
        ow_jsonc_set(document, member(document, "command"), ow_server_option(entry, "--url"));
        rename_member(document, document->root, "command", "url");
    }
    json_decref(headers);
    return can;
}

bool ow_rewrite_unwrap(struct ow_jsonc *document, const json_t *entry, const json_t *original)
{
    if (ow_server_option(entry, "--url"))
        return unwrap_url(document, entry, original);
    const char *program = ow_server_option(entry, "--");
    if (!program)
        return false;
    size_t count = ow_server_find(entry, "--") + 2;
    ow_jsonc_set(document, member(document, "command"), program);
    if (count == json_array_size(json_object_get(entry, "args")) &&
        !json_object_get(original, "args")) {
        remove_member(document, document->root, "args");
        return true;
    }
    for (; count > 0; count--) {
        struct ow_span first = {0};
        ow_span_next(member(document, "args"), &first);
        ow_jsonc_remove(document, first, first);
    }
    return true;
}
