#include "config/wrapped.h"

#include "base/clock.h"
#include "base/json.h"
#include "config/intent/question.h"
#include "config/setting/read.h"
#include "config/template/schema.h"
#include "core/relay.h"

static const json_t *read_names(struct ow_loader *loader, const struct ow_setting *setting)
{
    json_t *names = ow_keep_json(loader->memory, json_array());
    bool is_one = setting && setting->kind == OW_NODE_SCALAR;
    for (const struct ow_setting *item = is_one ? setting
                                                : ow_read_first(loader, setting, OW_NODE_LIST);
         item; item = is_one ? NULL : item->next)
        json_array_append_new(names, json_string(ow_read_text(loader, item, "")));
    return names;
}

static void read_lookup(struct ow_loader *loader, const struct ow_setting *tool,
                        struct ow_intent *intent)
{
    struct ow_scope scope = {.loader = loader,
                             .results = ow_keep_json(loader->memory, json_object()),
                             .schema = ow_keep_json(loader->memory, ow_schema_new()),
                             .has_own_server = true};
    const struct ow_setting *setting = ow_setting_get(tool, "lookup");
    const struct ow_setting *mcp = ow_setting_get(setting, "mcp");
    const struct ow_setting *asked = ow_setting_get(mcp, "tool");
    const struct ow_setting *always = ow_setting_get(setting, "always");
    if (ow_same(ow_read_text(loader, asked, NULL), tool->key))
        ow_refuse(loader, asked->origin,
                  "looking with the guarded tool itself would repeat its effect; name a read-only "
                  "tool");
    if (!always)
        always = ow_setting_get(setting, "ask_first");
    if (always)
        ow_refuse(loader, always->origin, "a wrapped call is looked for only while it is unknown");
    struct ow_lookup *lookup = ow_read_lookup(&scope, setting);
    if (!lookup)
        return;
    lookup->needs_wrapped_server =
        mcp && !ow_setting_get(mcp, "argv") && !ow_setting_get(mcp, "url");
    struct ow_step *step = ow_keep_new(loader->memory, 1, sizeof *step);
    *step = intent->steps[0];
    step->lookup = lookup;
    intent->steps = step;
    intent->used_fields =
        scope.uses_all_content ? NULL : json_object_get(scope.schema, "properties");
    intent->retry = (struct ow_retry){.first_delay_ms = OW_SECOND_MS,
                                      .max_delay_ms = 16 * OW_SECOND_MS,
                                      .patience_ms = 30 * OW_SECOND_MS};
}

const struct ow_wrapped_tool *ow_read_wrapped_tools(struct ow_loader *loader,
                                                    const struct ow_setting *setting)
{
    const struct ow_wrapped_tool *first = NULL;
    for (const struct ow_setting *server = ow_read_first(loader, setting, OW_NODE_MAP); server;
         server = server->next) {
        ow_check_name(loader, server->origin, server->key);
        for (const struct ow_setting *entry = ow_read_first(loader, server, OW_NODE_MAP); entry;
             entry = entry->next) {
            struct ow_wrapped_tool *tool = ow_keep_new(loader->memory, 1, sizeof *tool);
            ow_read_keys(loader, entry, OW_WORDS("subject", "ignore", "lookup"), NULL);
            *tool = (struct ow_wrapped_tool){.intent = ow_relayed_intent, .next = first};
            tool->intent.destination = server->key;
            tool->intent.name = entry->key;
            tool->subject = read_names(loader, ow_setting_get(entry, "subject"));
            tool->ignored = read_names(loader, ow_setting_get(entry, "ignore"));
            read_lookup(loader, entry, &tool->intent);
            for (size_t i = 0; i < json_array_size(tool->subject); i++)
                if (ow_json_lists(tool->ignored,
                                  json_string_value(json_array_get(tool->subject, i))))
                    ow_refuse(loader, entry->origin,
                              "an argument cannot both make the subject and be ignored");
            first = tool;
        }
    }
    return first;
}

const struct ow_wrapped_tool *ow_wrapped_tool(const struct ow_config *config, const char *server,
                                              const char *name)
{
    const struct ow_wrapped_tool *tool = config->wrapped_tools;
    while (tool && !(ow_same(tool->intent.destination, server) &&
                     (!name || ow_same(tool->intent.name, name))))
        tool = tool->next;
    return tool;
}

const struct ow_intent *ow_wrapped_intent(const struct ow_config *config,
                                          const struct ow_identity *identity)
{
    const struct ow_wrapped_tool *tool =
        ow_wrapped_tool(config, identity->destination, identity->intent);
    return tool ? &tool->intent : &ow_relayed_intent;
}
