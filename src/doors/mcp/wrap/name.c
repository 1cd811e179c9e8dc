#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/json_write.h"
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
