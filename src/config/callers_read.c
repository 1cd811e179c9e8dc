#include "config/callers_read.h"

#include "config/callers.h"
#include "config/setting/read.h"
#include "core/concern.h"

static const char *read_token(struct ow_loader *loader, const struct ow_setting *setting,
                              const struct ow_config *config)
{
    const char *token = ow_read_text(loader, setting, "");
    if (loader->failed)
        return token;
    ow_secrets_add(loader->secrets, token);
    for (const char *at = token; *at; at++)
        if (*at <= ' ' || *at > '~')
            ow_refuse(loader, setting->origin,
                      "a token is made of visible ASCII characters, without spaces");
    const struct ow_caller *twin = ow_caller_with_token(config, token);
    if (twin)
        ow_refuse(loader, setting->origin, "%s has the same token; each caller needs its own",
                  twin->name);
    return token;
}

static const char *const *read_tokens(struct ow_loader *loader, const struct ow_setting *setting,
                                      const struct ow_config *config)
{
    size_t count = setting && setting->kind == OW_NODE_LIST ? setting->count : 1;
    const char **tokens = (const char **)ow_keep_new(loader->memory, count + 1, sizeof *tokens);
    if (count == 0)
        ow_refuse(loader, setting->origin, "name at least one token");
    const char **next = tokens;
    for (const struct ow_setting *each = ow_read_each(loader, setting); each; each = each->next)
        *next++ = read_token(loader, each, config);
    return tokens;
}

static const char *const *read_permissions(struct ow_loader *loader, const struct ow_setting *list)
{
    const struct ow_setting *entry = ow_read_first(loader, list, OW_NODE_LIST);
    const char **may =
        (const char **)ow_keep_new(loader->memory, entry ? list->count + 1 : 1, sizeof *may);
    for (size_t i = 0; entry; entry = entry->next)
        may[i++] = ow_read_text(loader, entry, "");
    return may;
}

static unsigned read_roles(struct ow_loader *loader, const struct ow_setting *list)
{
    unsigned roles = 0;
    for (const struct ow_setting *entry = ow_read_first(loader, list, OW_NODE_LIST); entry;
         entry = entry->next)
        roles |= 1U << ow_read_word(loader, entry, ow_role_names, 0);
    return roles;
}

void ow_read_callers(struct ow_loader *loader, const struct ow_setting *map,
                     struct ow_config *config)
{
    if (!map)
        return;
    /* Removing the last caller must not open the server to everyone. */
    if (ow_setting_is_null(map) || (map->kind == OW_NODE_MAP && map->count == 0))
        ow_refuse(loader, map->origin,
                  "name at least one caller, or remove the key to trust only the server's own "
                  "user and whoever has LEDGER.token");
    struct ow_caller *callers = ow_keep_new(loader->memory, map->count + 1, sizeof *callers);
    config->callers = callers;
    for (const struct ow_setting *entry = ow_read_first(loader, map, OW_NODE_MAP); entry;
         entry = entry->next) {
        ow_check_name(loader, entry->origin, entry->key);
        if (ow_same(entry->key, OW_LOCAL_CALLER))
            ow_refuse(loader, entry->origin, "this name is the command line's; choose another");
        if (ow_same(entry->key, OW_NOTICE_CALLER))
            ow_refuse(loader, entry->origin, "notices are sent under this name; choose another");
        if (!ow_read_keys(loader, entry, OW_WORDS("token", "may", "roles"), NULL))
            return;
        struct ow_caller *caller = &callers[config->caller_count];
        caller->name = entry->key;
        caller->tokens = read_tokens(loader, ow_require(loader, entry, "token"), config);
        caller->may = read_permissions(loader, ow_setting_get(entry, "may"));
        caller->roles = read_roles(loader, ow_setting_get(entry, "roles"));
        config->caller_count++;
    }
}
