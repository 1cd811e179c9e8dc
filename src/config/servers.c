#include "config/servers.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/url.h"
#include "config/credentials.h"
#include "config/setting/read.h"

const struct ow_server ow_server_defaults = {
    .answer_within_ms = 50 * OW_SECOND_MS,
    .timeout_ms = 10 * OW_MINUTE_MS,
    .idle_ms = 30 * OW_MINUTE_MS,
    .rules = {.hold_window_ms = OW_HOUR_MS,
              .repeat_window_ms = -1,
              .slow_ms = 4 * OW_SECOND_MS /* OpenAI Agents gives up after 5 s. */},
};

bool ow_server_header_is_ours(const char *name)
{
    const char *const *own =
        OW_WORDS("Accept", "Content-Type", "Content-Length", "Transfer-Encoding", "Mcp-Session-Id",
                 "MCP-Protocol-Version");
    for (; *own; own++)
        if (strcasecmp(name, *own) == 0)
            return true;
    return false;
}

const char *ow_server_header_fault(const char *name, const char *value)
{
    if (!*name || !ow_is_ascii(name) || strpbrk(name, " \t\r\n\"(),/:;<=>?@[\\]{}"))
        return "this is no header's name";
    return strpbrk(value, "\r\n") ? "a header cannot hold a line break" : NULL;
}

void ow_server_hide(struct ow_secrets *secrets, const char *value)
{
    const char *space = strchr(value, ' ');
    ow_secrets_add(secrets, value);
    if (space && !strchr(space + 1, ' '))
        ow_secrets_add(secrets, space + 1);
}

/* `found` gets what is secret in it. A value's name counts, and so does its variable's. */
static const char *read_value(struct ow_loader *loader, const struct ow_setting *setting,
                              bool is_credential, struct ow_secrets *found)
{
    const char *text = ow_read_any_text(loader, setting, "");
    if (is_credential)
        ow_server_hide(found, text);
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next)
        if (piece->kind == OW_PIECE_SECRET)
            ow_secrets_add(found, piece->text);
    free(ow_without_url_credentials(text, found));
    return text;
}

static const json_t *read_list(struct ow_loader *loader, const struct ow_setting *list,
                               struct ow_secrets *found)
{
    json_t *texts = list ? ow_keep_json(loader->memory, json_array()) : NULL;
    for (const struct ow_setting *it = ow_read_first(loader, list, OW_NODE_LIST); it; it = it->next)
        json_array_append_new(texts, json_string(read_value(loader, it, false, found)));
    return texts;
}

static const json_t *read_map(struct ow_loader *loader, const struct ow_setting *map,
                              struct ow_secrets *found)
{
    json_t *texts = ow_keep_json(loader->memory, json_object());
    for (const struct ow_setting *it = ow_read_first(loader, map, OW_NODE_MAP); it; it = it->next) {
        bool is_header = ow_same(map->key, "headers");
        bool is_switch = !is_header && it->is_typed && strlen(it->origin->text) <= strlen("false");
        const char *text =
            read_value(loader, it, ow_names_credential(it->key) && !is_switch, found);
        const char *fault = is_header ? ow_server_header_fault(it->key, text) : NULL;
        if (fault)
            ow_refuse(loader, it->origin, "%s", fault);
        if (!is_header || !ow_server_header_is_ours(it->key))
            ow_json_set_text(texts, it->key, text);
    }
    return texts;
}

static void read_way(struct ow_loader *loader, const struct ow_setting *entry,
                     struct ow_server *server, struct ow_secrets *found)
{
    const char *const *options = OW_WORDS("answer_within", "timeout", "hold_window",
                                          "repeat_window", "pass", "guard", "strict", "idle");
    const struct ow_setting *url = ow_setting_get(entry, "url");
    if (!ow_read_keys(loader, entry, OW_WORDS("argv", "env", "url", "headers", "ca_file"), options))
        return;
    for (const char *const *key = url ? OW_WORDS("argv", "env") : OW_WORDS("headers", "ca_file");
         *key; key++)
        if (ow_setting_get(entry, *key))
            ow_refuse(loader, ow_setting_get(entry, *key)->origin, "this %s \"url\"",
                      url ? "cannot go with" : "goes only with");
    if (url) {
        server->url = read_value(loader, url, false, found);
        server->headers = read_map(loader, ow_setting_get(entry, "headers"), found);
        server->ca_file = ow_read_path(loader, ow_setting_get(entry, "ca_file"));
        if (!ow_is_web_address(server->url))
            ow_refuse(loader, url->origin, "expected a URL that starts with http:// or https://");
        return;
    }
    server->argv = read_list(loader, ow_setting_get(entry, "argv"), found);
    server->env = read_map(loader, ow_setting_get(entry, "env"), found);
    if (json_array_size(server->argv) == 0)
        ow_refuse(loader, entry->origin,
                  "this needs the server: \"argv\" to start it, or its \"url\"");
}

static struct ow_server read_server(struct ow_loader *loader, const struct ow_setting *entry,
                                    const char *folder)
{
    struct ow_server server = ow_server_defaults;
    struct ow_hearing_rules *rules = &server.rules;
    struct ow_secrets found = {0};
    server.name = entry->key;
    server.folder = folder;
    read_way(loader, entry, &server, &found);
    server.answer_within_ms =
        ow_read_duration(loader, ow_setting_get(entry, "answer_within"), server.answer_within_ms);
    server.timeout_ms =
        ow_read_duration(loader, ow_setting_get(entry, "timeout"), server.timeout_ms);
    server.idle_ms = ow_read_duration(loader, ow_setting_get(entry, "idle"), server.idle_ms);
    rules->hold_window_ms =
        ow_read_any_duration(loader, ow_setting_get(entry, "hold_window"), rules->hold_window_ms);
    rules->repeat_window_ms = ow_read_any_duration(loader, ow_setting_get(entry, "repeat_window"),
                                                   rules->repeat_window_ms);
    rules->is_strict = ow_read_flag(loader, ow_setting_get(entry, "strict"), false);
    server.passed = read_list(loader, ow_setting_get(entry, "pass"), &found);
    server.guarded = read_list(loader, ow_setting_get(entry, "guard"), &found);

    for (size_t i = 0; i < found.count; i++)
        ow_secrets_add(loader->secrets, ow_keep(loader->memory, found.values[i]));
    if (found.values)
        ow_keep(loader->memory, (char *)found.values);
    server.secrets = found;
    return server;
}

void ow_read_servers(struct ow_loader *loader, const struct ow_setting *map,
                     struct ow_config *config)
{
    const struct ow_setting *entry = ow_read_first(loader, map, OW_NODE_MAP);
    if (!entry)
        return;
    const char *folder = ow_keep(loader->memory, ow_path_folder(config->path));
    struct ow_server *servers = ow_keep_new(loader->memory, map->count, sizeof *servers);
    config->servers = servers;
    loader->folder = folder;
    for (; entry; entry = entry->next) {
        ow_check_name(loader, entry->origin, entry->key);
        if (ow_config_destination(config, entry->key))
            ow_refuse(loader, entry->origin,
                      "a destination has this name, and `may` could not tell them apart");
        servers[config->server_count++] = read_server(loader, entry, folder);
    }
}

const struct ow_server *ow_server_named(const struct ow_config *config, const char *name)
{
    for (size_t i = 0; i < config->server_count; i++)
        if (ow_same(config->servers[i].name, name))
            return &config->servers[i];
    return NULL;
}
