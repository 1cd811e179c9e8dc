#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/json_write.h"
#include "config/credentials.h"
#include "doors/mcp/wrap/remote/login.h"
#include "doors/mcp/wrap/wrap.h"
#include "routes/url.h"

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

/* A credential in the URL is the account's, so that a new one makes no new server. */
static char *name_of_url(const char *url)
{
    char *address = ow_without_url_credentials(url, NULL);
    char *host = ow_url_host_and_port(url);
    for (char *at = host; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : *at == ':' ? '\0' : '-';
    char *name =
        ow_format("%.*s-%.8s", WORD_BYTES_MAX, isalnum((unsigned char)*host) ? host : "server",
                  ow_sha256(address, strlen(address)).text);
    free(host);
    free(address);
    return name;
}

char *ow_wrap_default_name(const struct ow_server *server)
{
    const json_t *argv = server->argv;
    if (server->url)
        return name_of_url(server->url);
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

static void add_digest(json_t *set, const char *text)
{
    json_object_set_new(set, ow_sha256(text, strlen(text)).text, json_true());
}

static void add_variable(const struct ow_vocabulary *words, const char *variable, json_t *places,
                         json_t *all)
{
    char *name = ow_must(strndup(variable, strcspn(variable, "=")));
    bool counts = *name != '_' && !ow_name_has(words, OW_WORDS_AMBIENT, name, OW_AT_START);
    if (counts)
        add_digest(all, variable);
    if (counts && !ow_names_credential(name) &&
        ow_name_has(words, OW_WORDS_PLACES, name, OW_ANYWHERE))
        add_digest(places, variable);
    free(name);
}

char *ow_wrap_account(const struct ow_config *config, const struct ow_server *server)
{
    const struct ow_vocabulary *words = &config->words;
    const json_t *argv = server->argv;
    json_t *given = (json_t *)(server->url ? server->headers : server->env);
    json_t *places = json_object();
    /* Each login registers anew, and may be another person's. */
    json_t *login = server->url ? ow_login_of(config, server) : NULL;
    json_t *all =
        json_pack("{ss* sO*}", "url", server->url, "login", json_object_get(login, "client_id"));
    json_decref(login);
    for (char **variable = environ; argv && !given && *variable; variable++)
        add_variable(words, *variable, places, all);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (given, name, value) {
        char *variable = ow_format("%s=%s", name, json_string_value(value));
        add_variable(words, variable, places, all);
        add_digest(all, variable);
        free(variable);
    }
    char *folder = !given && names_own_folder(argv) ? getcwd(NULL, 0) : NULL;
    if (folder)
        add_digest(places, folder);
    json_object_update(all, places);
    if (argv)
        json_object_set(all, "command", (json_t *)argv);
    char *account = ow_format("%.8s-%.12s", ow_version_of(places).text + strlen("sha256:"),
                              ow_version_of(all).text + strlen("sha256:"));
    free(folder);
    json_decref(all);
    json_decref(places);
    return account;
}
