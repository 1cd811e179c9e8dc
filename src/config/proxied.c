#include "config/proxied.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/words.h"
#include "config/intent/lookup.h"
#include "config/intent/verdicts.h"
#include "config/setting/read.h"
#include "config/template/schema.h"
#include "core/relay.h"

enum { STATUS_MIN = 200, STATUS_MAX = 299 };

static const char *path_of(const char *pattern)
{
    const char *path = pattern + strcspn(pattern, " /");
    return path + strspn(path, " ");
}

bool ow_is_request_pattern(const char *pattern)
{
    return *path_of(pattern) == '/' && !strpbrk(path_of(pattern), " ?") &&
           (*pattern == '/' || strchr(pattern, ' '));
}

bool ow_request_fits(const char *pattern, const char *request)
{
    size_t length = strcspn(pattern, " /");
    return (length == 0 || strncasecmp(pattern, request, length + 1) == 0) &&
           fnmatch(path_of(pattern), path_of(request), FNM_PATHNAME) == 0;
}

static void read_lookup(struct ow_scope *scope, const struct ow_setting *setting,
                        struct ow_intent *intent)
{
    struct ow_loader *loader = scope->loader;
    struct ow_lookup *lookup = ow_read_relayed_lookup(scope, setting, intent);
    if (!lookup)
        return;
    intent->retry.patience_ms = lookup->absence_after_ms + 2 * OW_MINUTE_MS;
    /* That a command or a tool answers may be all that is asked, and then it need not be JSON. */
    bool is_bare =
        lookup->call.transport != OW_TRANSPORT_HTTP && !lookup->items && !lookup->match->first;
    json_t *item = is_bare ? json_pack("{ss}", "answer", "json") : json_string("");
    json_t *fields = ow_keep_json(loader->memory, json_pack("{so}", OW_WHOLE_ITEM, item));
    json_object_update(fields, (json_t *)lookup->result);
    lookup->result = fields;
}

static void read_answer(struct ow_scope *scope, const struct ow_setting *setting,
                        struct ow_intent *intent)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *status = ow_setting_get(setting, "status");
    if (ow_read_keys(loader, setting, OW_WORDS("status", "json"), NULL) && !intent->steps->lookup)
        ow_refuse(loader, setting->origin, "this is made of what a \"lookup\" finds; add one");
    intent->answer_status = (int)ow_read_count(loader, status, INT32_MAX, STATUS_MIN);
    if (status && (intent->answer_status < STATUS_MIN || intent->answer_status > STATUS_MAX))
        ow_refuse(loader, status->origin, "expected a status from 200 to 299");
    scope->has_item = true;
    intent->answer = ow_compile_json(scope, ow_setting_get(setting, "json"), OW_PLACE_JSON);
}

static void check_content(const struct ow_scope *scope, const struct ow_setting *setting)
{
    const char *const *parts = OW_WORDS("method", "path", "key", "query", "headers", "body");
    const char *name = NULL;
    const json_t *schema = NULL;
    json_object_foreach (json_object_get(scope->schema, "properties"), name, schema)
        if (ow_word_index(parts, name) < 0)
            ow_refuse_word(scope->loader, setting->origin, "part of a request", name, parts);
}

static void read_path(struct ow_loader *loader, const struct ow_setting *setting,
                      struct ow_proxied_path *path)
{
    struct ow_scope scope = {.loader = loader,
                             .results = ow_keep_json(loader->memory, json_object()),
                             .used_content = ow_keep_json(loader->memory, json_array()),
                             .schema = ow_keep_json(loader->memory, ow_schema_new())};
    struct ow_call call = {.transport = OW_TRANSPORT_HTTP};
    if (!ow_is_request_pattern(setting->key))
        ow_refuse(loader, setting->origin,
                  "expected a path with no query, or a method and a path, such as POST /orders");
    ow_read_keys(loader, setting, OW_WORDS("verdicts", "lookup", "answer", "keep_request"), NULL);
    ow_read_verdicts(&scope, ow_setting_get(setting, "verdicts"), &call);
    read_lookup(&scope, ow_setting_get(setting, "lookup"), &path->intent);
    read_answer(&scope, ow_setting_get(setting, "answer"), &path->intent);
    check_content(&scope, setting);
    path->intent.name = setting->key;
    path->intent.used_fields = ow_keep_json(loader->memory, json_object()); /* None is hidden. */
    path->reading = call.reading;
    path->used_content = scope.used_content;
    path->keeps_request = ow_read_flag(loader, ow_setting_get(setting, "keep_request"), false);
}

const struct ow_proxied_path *ow_read_proxied_paths(struct ow_loader *loader,
                                                    const struct ow_setting *setting)
{
    const struct ow_proxied_path *first = NULL;
    const struct ow_proxied_path **end = &first;
    for (const struct ow_setting *proxy = ow_read_first(loader, setting, OW_NODE_MAP); proxy;
         proxy = proxy->next) {
        loader->destination = proxy->key;
        if (strchr(proxy->key, '/'))
            ow_refuse(loader, proxy->origin, "paths go under a proxy's --name, or \"*\" for any");
        if (!ow_is_glob(proxy->key))
            ow_check_name(loader, proxy->origin, proxy->key);
        for (const struct ow_setting *entry = ow_read_first(loader, proxy, OW_NODE_MAP); entry;
             entry = entry->next) {
            struct ow_proxied_path *path = ow_keep_new(loader->memory, 1, sizeof *path);
            path->intent = ow_relayed_intent;
            path->intent.destination = proxy->key;
            read_path(loader, entry, path);
            *end = path;
            end = &path->next;
        }
    }
    return first;
}

const struct ow_proxied_path *ow_proxied_path(const struct ow_config *config, const char *proxy,
                                              const char *request)
{
    const struct ow_proxied_path *path = config->proxied_paths;
    while (path && (fnmatch(path->intent.destination, proxy, 0) != 0 ||
                    (request && !ow_request_fits(path->intent.name, request))))
        path = path->next;
    return path;
}
