/* Loading takes three passes: YAML to nodes (node.h), nodes to settings (setting/), and settings to
 * the typed structs (destination.c, intent/, template/). */
#include "config/config.h"

#include <string.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/json.h"
#include "base/words.h"
#include "config/callers_read.h"
#include "config/credentials.h"
#include "config/destination.h"
#include "config/guard_ledger.h"
#include "config/hiding.h"
#include "config/locate.h"
#include "config/notices.h"
#include "config/proxied.h"
#include "config/servers.h"
#include "config/setting/expand.h"
#include "config/setting/read.h"
#include "config/words.h"
#include "config/wrapped.h"
#include "core/relay.h"

extern const struct ow_asset ow_core_assets[];

static const char default_listen[] = "127.0.0.1:7411";
static const char token_name[] = "onceward.token";
static const char default_destinations[] = "site:\n"
                                           "  recipe: site\n"
                                           "  with:\n"
                                           "    content: content\n"
                                           "    public: public\n"
                                           "    url: http://127.0.0.1:7412\n"
                                           "    listen: 127.0.0.1:7412\n";

/* NULL for a document that is empty or wrong. */
static const struct ow_setting *read_document(struct ow_loader *loader, const char *text,
                                              const char *file)
{
    const struct ow_document document = {text, strlen(text), file, 1};
    const struct ow_node *root = NULL;
    if (loader->failed || ow_node_parse(loader->memory, &document, &root, loader->err) != OW_OK) {
        loader->failed = true;
        return NULL;
    }
    return ow_node_is_null(root) ? NULL : ow_expand(loader, root, NULL);
}

static const struct ow_setting *read_file(struct ow_loader *loader, const char *path)
{
    struct ow_text text = {0};
    loader->failed = ow_file_read_text(path, OW_YAML_BYTES_MAX, &text, loader->err) != OW_OK;
    const struct ow_setting *root = read_document(loader, ow_text_string(&text), path);
    ow_text_free(&text);
    return root;
}

/* NULL after a failure. */
static const char *choose_ledger(struct ow_loader *loader, const struct ow_config_source *source,
                                 const char *config_path, const struct ow_setting *setting)
{
    const char *written = ow_read_text(loader, setting, "");
    if (loader->failed)
        return NULL;
    if (ow_is_url(source->ledger ? source->ledger : written))
        return ow_keep(loader->memory, ow_copy(source->ledger ? source->ledger : written));
    if (setting && !source->ledger &&
        (!*written || *written == '/' || ow_starts_with(written, "~/")))
        return ow_read_path(loader, setting);
    if (config_path && !source->ledger)
        return ow_keep(loader->memory,
                       ow_locate_beside(config_path,
                                        setting ? written + (ow_starts_with(written, "./") ? 2 : 0)
                                                : OW_DEFAULT_LEDGER));

    const char *path = source->ledger ? source->ledger
                                      : ow_keep(loader->memory, ow_locate_state(OW_DEFAULT_LEDGER));
    if (path && *path)
        return ow_keep(loader->memory, ow_absolute_path(path));
    ow_fail(loader->err, OW_INVALID,
            "there is no place for the ledger; give --ledger FILE, or set HOME");
    loader->failed = true;
    return NULL;
}

/* What is kept beside a ledger in a file is, with PostgreSQL, beside the configuration. Where that
 * is read-only, as /etc is to a service, it is with the user's state. */
static void place_beside_ledger(struct ow_loader *loader, struct ow_config *config)
{
    struct ow_config_memory *memory = loader->memory;
    if (!ow_is_url(config->ledger)) {
        config->ledger_name = config->ledger;
        config->token_path = ow_keep(memory, ow_format("%s.token", config->ledger));
        return;
    }
    const char *usual = ow_keep(memory, ow_locate_state(token_name));
    const char *folder =
        ow_keep(memory, ow_path_folder(config->path
                                           ? config->path
                                           : ow_keep(memory, ow_absolute_path(OW_DEFAULT_LEDGER))));
    config->ledger_name = ow_keep(memory, ow_without_url_password(config->ledger));
    config->token_path = ow_keep(memory, ow_path_from(folder, token_name));
    if (usual &&
        (!config->path || (access(config->token_path, R_OK) != 0 && access(folder, W_OK) != 0)))
        config->token_path = usual;
}

/* With PostgreSQL, not beside the configuration: they change, and /etc may be read-only. */
static char *place_tokens(const struct ow_config *config)
{
    if (!ow_is_url(config->ledger))
        return ow_format("%s.tokens", config->ledger);
    char *name = ow_format("postgresql-%.12s.tokens",
                           ow_sha256(config->ledger_name, strlen(config->ledger_name)).text);
    char *folder = ow_locate_state(name);
    free(name);
    return folder ? folder : ow_format("%ss", config->token_path);
}

static struct ow_limits read_limits(struct ow_loader *loader, const struct ow_setting *map)
{
    struct ow_limits limits = OW_DEFAULT_LIMITS;
    ow_read_keys(
        loader, map,
        OW_WORDS("content", "json_depth", "answer", "headers", "waiting", "calls", "sessions"),
        NULL);
    limits.content_bytes =
        ow_read_size(loader, ow_setting_get(map, "content"), limits.content_bytes);
    limits.json_depth = ow_read_count(loader, ow_setting_get(map, "json_depth"), OW_JSON_DEPTH_MAX,
                                      limits.json_depth);
    limits.answer_bytes = ow_read_size(loader, ow_setting_get(map, "answer"), limits.answer_bytes);
    limits.header_bytes = ow_read_size(loader, ow_setting_get(map, "headers"), limits.header_bytes);
    limits.waiting_operations =
        ow_read_count(loader, ow_setting_get(map, "waiting"), INT32_MAX, limits.waiting_operations);
    limits.calls = ow_read_count(loader, ow_setting_get(map, "calls"), INT32_MAX, limits.calls);
    limits.sessions =
        ow_read_count(loader, ow_setting_get(map, "sessions"), INT32_MAX, limits.sessions);
    return limits;
}

static void read_destinations(struct ow_loader *loader, const struct ow_setting *root,
                              struct ow_config *config)
{
    const struct ow_setting *map = ow_setting_get(root, "destinations");
    if (!map || ow_setting_is_null(map) || !ow_read_first(loader, map, OW_NODE_MAP)) {
        loader->folder = ow_keep(loader->memory, ow_path_folder(config->token_path));
        config->has_default_destinations = true;
        map = read_document(loader, default_destinations, "the defaults");
    }
    if (!map)
        return;
    struct ow_destination *next = ow_keep_new(loader->memory, map->count, sizeof *next);
    config->destinations = next;
    config->destination_count = map->count;
    for (const struct ow_setting *entry = map->first; entry; entry = entry->next)
        *next++ = ow_read_destination(loader, entry, ow_setting_get(root, "retry"));
}

enum ow_code ow_config_load(const struct ow_config_source *given, struct ow_config **out,
                            struct ow_error *err)
{
    struct ow_config *config = ow_alloc(1, sizeof *config);
    config->memory = ow_config_memory_new();
    config->is_temporary = given->is_temporary;
    struct ow_config_source *source = &(struct ow_config_source){0};
    *source = *given;
    ow_guard_recall_ledger(config, source);
    ow_credentials_of_environment(&config->environment);
    config->secrets.also = &config->environment;
    struct ow_loader loader = {.memory = config->memory, .secrets = &config->secrets, .err = err};
    loader.program =
        ow_keep(loader.memory, ow_copy(source->program ? source->program : "onceward"));

    const char *path = ow_keep(loader.memory, ow_locate_config(source->path));
    const struct ow_setting *root = NULL;
    if (path) {
        config->path = ow_keep(loader.memory, ow_absolute_path(path));
        loader.folder = ow_keep(loader.memory, ow_path_folder(config->path));
        root = read_file(&loader, path);
    }
    ow_read_keys(&loader, root,
                 OW_WORDS("ledger", "listen", "retry", "limits", "callers", "destinations", "wrap",
                          "proxy", "words", "notices", "console_url", "servers"),
                 NULL);
    const char *listen = ow_read_address(&loader, ow_setting_get(root, "listen"));
    config->listen = listen ? listen : default_listen;
    config->limits = read_limits(&loader, ow_setting_get(root, "limits"));
    ow_read_callers(&loader, ow_setting_get(root, "callers"), config);
    config->ledger = choose_ledger(&loader, source, config->path, ow_setting_get(root, "ledger"));
    if (!source->ledger)
        config->ledger_chosen_by = config->path ? config->path : "";
    if (config->ledger) {
        place_beside_ledger(&loader, config);
        config->token_folder = loader.token_folder = ow_keep(loader.memory, place_tokens(config));
    }
    if (config->ledger && !given->ledger && (source->ledger || !ow_setting_get(root, "ledger")))
        ow_guard_list_ledgers_left(config, given);
    config->logins = loader.logins = ow_keep_json(loader.memory, json_object());
    config->wrapped_tools = ow_read_wrapped_tools(&loader, ow_setting_get(root, "wrap"));
    config->proxied_paths = ow_read_proxied_paths(&loader, ow_setting_get(root, "proxy"));
    ow_read_words(&loader, read_document(&loader, ow_core_assets[0].text, ow_core_assets[0].name),
                  &config->words);
    ow_read_words(&loader, ow_setting_get(root, "words"), &config->words);
    if (config->ledger) {
        read_destinations(&loader, root, config);
        ow_read_notices(&loader, root, config);
        ow_read_servers(&loader, ow_setting_get(root, "servers"), config);
    }

    *out = loader.failed ? NULL : config;
    if (*out)
        return OW_OK;
    ow_config_free(config);
    return err->code = OW_INVALID;
}

void ow_config_free(struct ow_config *config)
{
    if (!config)
        return;
    if (config->first_use_lock)
        fclose(config->first_use_lock);
    ow_secrets_free(&config->secrets);
    ow_secrets_free(&config->environment);
    ow_config_memory_free(config->memory);
    free(config);
}

const struct ow_destination *ow_config_destination(const struct ow_config *config, const char *name)
{
    for (size_t i = 0; i < config->destination_count; i++)
        if (ow_same(config->destinations[i].name, name))
            return &config->destinations[i];
    return NULL;
}

const struct ow_intent *ow_only_intent(const struct ow_destination *destination)
{
    for (size_t i = 1; i < destination->intent_count; i++)
        if (!destination->intents[i].base)
            return NULL;
    return destination->intents;
}

enum ow_code ow_config_intent(const struct ow_config *config, const char *destination,
                              const char *name, const struct ow_intent **out, struct ow_error *err)
{
    const struct ow_destination *found = ow_config_destination(config, destination);
    size_t count = found ? found->intent_count : config->destination_count;
    *out = NULL;
    for (size_t i = 0; found && i < count; i++) {
        const struct ow_intent *each = &found->intents[i];
        if (name ? ow_same(each->name, name) : each == ow_only_intent(found)) {
            *out = each;
            return OW_OK;
        }
    }
    const char **names = ow_alloc(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = found ? found->intents[i].name : config->destinations[i].name;
    struct ow_text hint = {0};
    ow_text_add_suggestion(&hint, names, !found ? destination : name ? name : "");
    if (!found && config->has_default_destinations)
        ow_text_add(&hint, config->path ? " (the configuration has no `destinations`)"
                                        : " (no configuration file was found)");
    if (!found)
        ow_fail(err, OW_INVALID, "unknown destination \"%.200s\"; %s", destination, hint.bytes);
    else if (name)
        ow_fail(err, OW_INVALID, "%s has no intent \"%.200s\"; %s", destination, name, hint.bytes);
    else
        ow_fail(err, OW_INVALID, "%s has several intents, so name one; %s", destination,
                hint.bytes);
    ow_text_free(&hint);
    free(names);
    return OW_INVALID;
}

const struct ow_intent *ow_intent_of_relayed(const struct ow_config *config,
                                             const struct ow_identity *identity,
                                             const json_t *about)
{
    if (json_object_get(about, "carried"))
        return &ow_relayed_intent;
    const char *request = ow_json_text(about, "request");
    const struct ow_proxied_path *path =
        request ? ow_proxied_path(config, identity->destination, request) : NULL;
    const struct ow_wrapped_tool *tool =
        request ? NULL : ow_wrapped_tool(config, identity->destination, identity->intent);
    return path ? &path->intent : tool ? &tool->intent : &ow_relayed_intent;
}

const struct ow_intent *ow_intent_of(const struct ow_config *config,
                                     const struct ow_operation *operation)
{
    const struct ow_identity *identity = &operation->identity;
    if (ow_is_relayed(&operation->facts))
        return ow_intent_of_relayed(config, identity, operation->facts.about);
    const struct ow_destination *destination = ow_config_destination(config, identity->destination);
    const char *action = ow_facts_action(&operation->facts);
    for (size_t i = 0; destination && i < destination->intent_count; i++)
        if (ow_same(destination->intents[i].name, action ? action : identity->intent) &&
            ow_same(ow_intent_filed_as(&destination->intents[i]), identity->intent))
            return &destination->intents[i];
    return NULL;
}
