#include "config/wrapped.h"

#include <fnmatch.h>

#include "base/json.h"
#include "base/words.h"
#include "config/intent/check.h"
#include "config/intent/intent.h"
#include "config/intent/lookup.h"
#include "config/intent/result.h"
#include "config/intent/verdicts.h"
#include "config/setting/read.h"
#include "config/template/schema.h"
#include "core/relay.h"

static const json_t *read_names(struct ow_loader *loader, const struct ow_setting *setting)
{
    json_t *names = ow_keep_json(loader->memory, json_array());
    for (const struct ow_setting *item = ow_read_each(loader, setting); item; item = item->next)
        json_array_append_new(names, json_string(ow_read_text(loader, item, "")));
    return names;
}

static bool fits(const char *pattern, const char *name)
{
    return ow_same(pattern, name) || fnmatch(pattern, name, 0) == 0;
}

/* A tool's entry, with all that the configuration has under `wrap`. */
struct entry {
    const struct ow_setting *all;
    const struct ow_setting *server;
    const struct ow_setting *tool;
};

/* Its own, or else that of the first glob that covers it: a lookup for one tool must not drop the
 * approval of all. */
static const struct ow_setting *get(const struct entry *entry, const char *key)
{
    const struct ow_setting *found = ow_setting_get(entry->tool, key);
    for (const struct ow_setting *server = entry->all->first; server; server = server->next)
        for (const struct ow_setting *tool = server->kind == OW_NODE_MAP ? server->first : NULL;
             tool && !found; tool = tool->next)
            if (fits(server->key, entry->server->key) && fits(tool->key, entry->tool->key))
                found = ow_setting_get(tool, key);
    return found;
}

/* Whether the question is put to the wrapped server itself. */
static bool asks_own_server(struct ow_loader *loader, const struct entry *entry,
                            const struct ow_setting *question, json_t *asked)
{
    const struct ow_setting *mcp = ow_setting_get(question, "mcp");
    const struct ow_setting *tool = ow_setting_get(mcp, "tool");
    if (ow_same(ow_read_text(loader, tool, NULL), entry->tool->key))
        ow_refuse(loader, tool->origin,
                  "looking with the guarded tool itself would repeat its effect; name a read-only "
                  "tool");
    bool is_own = mcp && !ow_setting_get(mcp, "argv") && !ow_setting_get(mcp, "url");
    if (is_own && tool)
        json_array_append_new(asked, json_string(ow_read_text(loader, tool, "")));
    return is_own;
}

static void read_lookup(struct ow_scope *scope, const struct entry *entry,
                        struct ow_wrapped_tool *tool)
{
    const struct ow_setting *setting = get(entry, "lookup");
    bool needs_server = asks_own_server(scope->loader, entry, setting, tool->asked);
    struct ow_lookup *lookup = ow_read_relayed_lookup(scope, setting, &tool->intent);
    if (lookup)
        lookup->needs_wrapped_server = needs_server;
}

static void read_check(struct ow_scope *scope, const struct entry *entry,
                       struct ow_wrapped_tool *tool)
{
    const struct ow_setting *results[] = {get(entry, "result"),
                                          ow_setting_get(get(entry, "lookup"), "result")};
    for (size_t i = 0; i < OW_COUNT(results); i++)
        for (const struct ow_setting *field = ow_read_first(scope->loader, results[i], OW_NODE_MAP);
             field; field = field->next)
            json_object_set_new(scope->results, field->key, json_true());
    const struct ow_setting *verify = get(entry, "verify");
    tool->intent.check = ow_read_check(scope, verify);
    tool->intent.check.needs_wrapped_server =
        asks_own_server(scope->loader, entry, ow_setting_get(verify, "readback"), tool->asked);
}

static void read_tool(struct ow_loader *loader, const struct entry *entry,
                      struct ow_wrapped_tool *tool)
{
    struct ow_scope scope = {.loader = loader,
                             .results = ow_keep_json(loader->memory, json_object()),
                             .used_results = ow_keep_json(loader->memory, json_object()),
                             .schema = ow_keep_json(loader->memory, ow_schema_new()),
                             .has_own_server = true};
    struct ow_intent *intent = &tool->intent;
    ow_read_keys(
        loader, entry->tool,
        OW_WORDS("subject", "ignore", "verdicts", "result", "lookup", "verify", "approval"), NULL);
    *intent = ow_relayed_intent;
    intent->destination = entry->server->key;
    intent->name = entry->tool->key;
    ow_read_approval(loader, get(entry, "approval"), intent);
    tool->asked = ow_keep_json(loader->memory, json_array());
    tool->subject = read_names(loader, get(entry, "subject"));
    tool->ignored = read_names(loader, get(entry, "ignore"));
    tool->route.call.transport = OW_TRANSPORT_MCP;
    tool->route.result = ow_read_result(loader, get(entry, "result"));
    ow_read_verdicts(&scope, get(entry, "verdicts"), &tool->route.call);
    read_lookup(&scope, entry, tool);
    read_check(&scope, entry, tool);
    intent->used_results = scope.used_results;
    intent->used_fields =
        scope.uses_all_content ? NULL : json_object_get(scope.schema, "properties");
    for (size_t i = 0; i < json_array_size(tool->subject); i++)
        if (ow_json_lists(tool->ignored, json_string_value(json_array_get(tool->subject, i))))
            ow_refuse(loader, entry->tool->origin,
                      "an argument cannot both make the subject and be ignored");
}

const struct ow_wrapped_tool *ow_read_wrapped_tools(struct ow_loader *loader,
                                                    const struct ow_setting *setting)
{
    const struct ow_wrapped_tool *first = NULL;
    const struct ow_wrapped_tool **end = &first;
    for (const struct ow_setting *server = ow_read_first(loader, setting, OW_NODE_MAP); server;
         server = server->next) {
        loader->destination = server->key;
        if (!ow_is_glob(server->key))
            ow_check_name(loader, server->origin, server->key);
        for (const struct ow_setting *entry = ow_read_first(loader, server, OW_NODE_MAP); entry;
             entry = entry->next) {
            struct ow_wrapped_tool *tool = ow_keep_new(loader->memory, 1, sizeof *tool);
            read_tool(loader, &(struct entry){setting, server, entry}, tool);
            *end = tool;
            end = &tool->next;
        }
    }
    return first;
}

const struct ow_wrapped_tool *ow_wrapped_tool(const struct ow_config *config, const char *server,
                                              const char *name)
{
    const struct ow_wrapped_tool *best = NULL;
    for (const struct ow_wrapped_tool *tool = config->wrapped_tools; tool; tool = tool->next) {
        const struct ow_intent *intent = &tool->intent;
        if (!fits(intent->destination, server) || (name && !fits(intent->name, name)))
            continue;
        /* One that `best` covers has taken over its keys. Of two that merely overlap, the one that
         * asks a person wins. */
        if (!best ||
            (fits(best->intent.destination, intent->destination) &&
             fits(best->intent.name, intent->name)) ||
            (intent->needs_approval && !best->intent.needs_approval))
            best = tool;
    }
    return best;
}

char *ow_wrapped_tool_misspelling(const struct ow_wrapped_tool *tool, const json_t *tools)
{
    const char **names = ow_alloc(json_array_size(tools) + 1, sizeof *names);
    const char *lacking = tool->intent.name;
    for (size_t i = 0; i < json_array_size(tools); i++) {
        names[i] = json_string_value(json_array_get(tools, i));
        if (names[i] && fits(tool->intent.name, names[i]))
            lacking = NULL;
    }
    for (size_t i = 0; !lacking && i < json_array_size(tool->asked); i++)
        if (!ow_json_lists(tools, json_string_value(json_array_get(tool->asked, i))))
            lacking = json_string_value(json_array_get(tool->asked, i));
    struct ow_text text = {0};
    if (lacking) {
        ow_text_printf(&text, "the server has no tool \"%s\"; ", lacking);
        ow_text_add_suggestion(&text, names, lacking);
    }
    free(names);
    return text.bytes;
}

void ow_wrapped_tool_drop_ignored(const struct ow_wrapped_tool *tool, json_t *arguments)
{
    for (size_t i = 0; tool && i < json_array_size(tool->ignored); i++)
        json_object_del(arguments, json_string_value(json_array_get(tool->ignored, i)));
}
