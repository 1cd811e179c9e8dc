#include "doors/protect/server.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/text.h"
#include "http/message.h"

static bool fits(const char *pattern, const char *string)
{
    return string && fnmatch(pattern, string, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool is_text(const json_t *value)
{
    return ow_c_string(value) != NULL;
}

static const char *argument(const json_t *entry, size_t index)
{
    return json_string_value(json_array_get(json_object_get(entry, "args"), index));
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

json_t *ow_server_command(const json_t *entry)
{
    const char *command = ow_json_text(entry, "command");
    json_t *words = json_array();
    if (!command || !*command)
        return words;
    if (!strchr(command, ' ') || is_file(command)) {
        json_array_append_new(words, json_string(command));
        return words;
    }
    for (const char *at = command; *(at += strspn(at, " ")); at += strcspn(at, " "))
        json_array_append_new(words, json_stringn(at, strcspn(at, " ")));
    const char *program = json_string_value(json_array_get(words, 0));
    if (!program || strpbrk(command, "\"'`$|&;<>()*?~\\") ||
        (strpbrk(program, "/=") && !is_file(program)))
        json_array_clear(words);
    return words;
}

/* Also through `env` or a shell. */
static bool runs_onceward(const json_t *entry)
{
    const char *word = ow_json_text(entry, "command");
    for (size_t i = 0; word; word = argument(entry, i++))
        if (fits("?(*[/ ])onceward @(wrap|mcp)?( *)", word) ||
            (fits("?(*/)onceward", word) && fits("@(wrap|mcp)", argument(entry, i))))
            return true;
    return false;
}

/* The program's file may have any name, so the words that `protect` writes count too. */
bool ow_server_is_wrapped(const json_t *entry)
{
    const char *command = ow_json_text(entry, "command");
    return command && ow_same(argument(entry, 0), "wrap") &&
           (fits("?(*/)onceward", command) ||
            (ow_same(argument(entry, 1), "--name") && fits("--?(url)", argument(entry, 3))));
}

size_t ow_server_find(const json_t *entry, const char *word)
{
    size_t at = 0;
    while (at < json_array_size(json_object_get(entry, "args")) &&
           !ow_same(argument(entry, at), word) && !ow_same(argument(entry, at), "--"))
        at++;
    return at;
}

const char *ow_server_option(const json_t *entry, const char *option)
{
    size_t at = ow_server_find(entry, option);
    return ow_same(argument(entry, at), option) ? argument(entry, at + 1) : NULL;
}

static const char *url_of(const json_t *entry)
{
    return ow_server_is_wrapped(entry) ? ow_server_option(entry, "--url")
                                       : ow_json_text(entry, "url");
}

json_t *ow_server_identity(const json_t *entry)
{
    if (url_of(entry))
        return json_pack("[s]", url_of(entry));
    bool is_wrapped = ow_server_is_wrapped(entry);
    json_t *words = is_wrapped ? json_array() : ow_server_command(entry);
    const json_t *arguments = json_object_get(entry, "args");
    for (size_t i = is_wrapped ? ow_server_find(entry, "--") + 1 : 0;
         i < json_array_size(arguments); i++)
        json_array_append(words, json_array_get(arguments, i));
    return words;
}

char *ow_server_variable(const char *header)
{
    char *name = ow_format("MCP_HEADER_%s", header);
    for (char *at = name; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? toupper((unsigned char)*at) : '_');
    return name;
}

char *ow_server_shown(const json_t *entry)
{
    const char *url = url_of(entry);
    if (!url) {
        json_t *words = ow_server_identity(entry);
        const char *program = json_string_value(json_array_get(words, 0));
        char *shown =
            ow_format("%s%s", program ? program : "", json_array_size(words) > 1 ? " …" : "");
        json_decref(words);
        return shown;
    }
    /* A password may hold any of the marks that end a host, so nothing is shown beside one. */
    if (!fits("http?(s)://*", url) || strchr(url, '@'))
        return ow_copy("…");
    const char *host = strstr(url, "//") + 2;
    const char *rest = host + strcspn(host, "/?#");
    return ow_format("%.*s%s", (int)(rest - url), url, *rest ? "/…" : "");
}

static const char *obstacle_of_command(const json_t *entry)
{
    const json_t *arguments = json_object_get(entry, "args");
    bool is_sound =
        is_text(json_object_get(entry, "command")) && (!arguments || json_is_array(arguments));
    for (size_t i = 0; i < json_array_size(arguments); i++)
        is_sound &= is_text(json_array_get(arguments, i));
    if (!is_sound)
        return "its `command` must be a string, and its `args` a list of strings";
    if (fits("@([a-z]:[/\\\\]*|*\\\\*|@(cmd|powershell|wsl|*.exe|*.cmd|*.bat)?( *))",
             ow_json_text(entry, "command")))
        return "its command is for Windows, where onceward does not run";
    if (json_is_true(json_object_get(entry, "sandboxEnabled")))
        return "its sandbox would keep onceward from the ledger";
    if (ow_json_pointer(entry, "/dev/debug"))
        return "the debugger in its `dev` must start the server itself";
    json_t *words = ow_server_command(entry);
    bool is_clear = json_array_size(words) > 0;
    json_decref(words);
    return is_clear ? NULL
                    : "its `command` is neither a file here nor plain words; put the program "
                      "there, and the rest in `args`";
}

static bool headers_can_move(const json_t *entry)
{
    json_t *headers = json_object_get(entry, "headers");
    json_t *env = json_object_get(entry, "env");
    bool can = (!headers || json_is_object(headers)) && (!env || json_is_object(env));
    json_t *taken = json_is_object(env) ? json_copy(env) : json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (headers, name, value) {
        char *variable = ow_server_variable(name);
        can &= is_text(value) && ow_header_name_is_valid(name, strlen(name)) &&
               !json_object_get(taken, variable);
        json_object_set(taken, variable, value);
        free(variable);
    }
    json_decref(taken);
    return can;
}

static const char *obstacle_of_url(const json_t *entry)
{
    const char *url = ow_json_text(entry, "url");
    if (!is_text(json_object_get(entry, "url")) || !fits("@(http?(s)://|${)*", url))
        return "its `url` is not an HTTP address";
    if (fits("*/sse?(/)?([?#]*)", url))
        return "its `url` ends in /sse, the mark of the legacy SSE transport";
    if (fits("http://@(127.0.0.1|localhost):7411/*", url))
        return "it is onceward itself";
    if (json_object_get(entry, "oauth") || json_object_get(entry, "auth") ||
        json_object_get(entry, "headersHelper"))
        return "the client signs in for it, by its `oauth`, `auth` or `headersHelper`";
    if (json_array_size(json_object_get(entry, "args")) > 0)
        return "it has both a `url` and `args`";
    return headers_can_move(entry) ? NULL : "its `headers` cannot all be moved to `env`";
}

const char *ow_server_obstacle(const json_t *entry)
{
    const char *type = ow_json_text(entry, "type");
    type = type ? type : ow_json_text(entry, "transport");
    bool has_command = json_object_get(entry, "command") != NULL;
    if (!entry)
        return "it has a key twice, or text that is not UTF-8";
    if (ow_server_is_wrapped(entry))
        return "it is wrapped already";
    if (runs_onceward(entry))
        return "it runs onceward already";
    if (fits("sse", type))
        return "it uses the legacy SSE transport";
    if (has_command == (json_object_get(entry, "url") != NULL))
        return "it needs either a `command` or a `url`";
    if (type && !fits(has_command ? "@(stdio|local)" : "?(streamable?([-_]))http", type))
        return "its `type` is neither stdio with a `command`, nor http with a `url`";
    return has_command ? obstacle_of_command(entry) : obstacle_of_url(entry);
}
