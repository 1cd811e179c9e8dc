#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/json_write.h"
#include "config/credentials.h"
#include "doors/mcp/wrap/wrap.h"

enum { WORD_BYTES_MAX = 40 };

static const char *word_at(const json_t *argv, size_t index)
{
    const char *word = json_string_value(json_array_get(argv, index));
    const char *slash = strrchr(word, '/');
    return slash ? slash + 1 : word;
}

static bool only_launches(const char *word)
{
    return fnmatch("@(npx|node|bun|bunx|deno|uv|uvx|pipx|python*|ruby|java|sh|bash|run)", word,
                   FNM_EXTMATCH) == 0;
}

char *ow_wrap_default_name(const json_t *argv)
{
    /* What follows any other option may be its value, and so a credential. */
    size_t at = 0;
    while (at + 1 < json_array_size(argv) &&
           (only_launches(word_at(argv, at)) ||
            fnmatch("@(-y|--yes|-m|-u|-jar)", word_at(argv, at), FNM_EXTMATCH) == 0))
        at++;
    const char *word = word_at(argv, at);
    if (!isalnum((unsigned char)*word))
        word = word_at(argv, 0);
    int length = 0;
    while (length < WORD_BYTES_MAX && word[length] &&
           (isalnum((unsigned char)word[length]) || strchr("-_", word[length])))
        length++;

    char *command = ow_json_write(argv);
    char *name = ow_format("%.*s%s-%.8s", length, word, length > 0 ? "" : "server",
                           ow_sha256(command, strlen(command)).text);
    free(command);
    return name;
}

static bool names_own_folder(const json_t *argv)
{
    for (size_t i = 0; i < json_array_size(argv); i++)
        if (fnmatch("@(.|..|./*|../*)", json_string_value(json_array_get(argv, i)), FNM_EXTMATCH) ==
            0)
            return true;
    return false;
}

char *ow_wrap_account(const struct ow_vocabulary *words, const json_t *argv)
{
    json_t *places = json_object();
    json_t *all = json_object();
    for (char **variable = environ; *variable; variable++) {
        char *name = ow_must(strndup(*variable, strcspn(*variable, "=")));
        struct ow_hex key = ow_sha256(*variable, strlen(*variable));
        bool is_credential = ow_names_credential(name);
        bool counts = *name != '_' && !ow_name_has(words, OW_WORDS_AMBIENT, name, OW_AT_START);
        if (counts)
            json_object_set_new(all, key.text, json_true());
        if (counts && !is_credential && ow_name_has(words, OW_WORDS_PLACES, name, OW_ANYWHERE))
            json_object_set_new(places, key.text, json_true());
        free(name);
    }
    char *folder = names_own_folder(argv) ? getcwd(NULL, 0) : NULL;
    if (folder)
        json_object_set_new(places, ow_sha256(folder, strlen(folder)).text, json_true());
    json_object_update(all, places);
    json_object_set(all, "command", (json_t *)argv);
    char *account = ow_format("%.8s-%.12s", ow_version_of(places).text + strlen("sha256:"),
                              ow_version_of(all).text + strlen("sha256:"));
    free(folder);
    json_decref(all);
    json_decref(places);
    return account;
}
