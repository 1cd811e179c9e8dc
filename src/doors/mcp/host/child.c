#include "doors/mcp/host/child.h"

#include "base/json_write.h"
#include "routes/mcp/protocol/events.h"

/* The child reads the configuration as we did, so it needs all our variables. No secret is on its
 * command line that was not on ours. */
json_t *ow_child_command(const struct ow_bridge_options *options)
{
    const struct ow_config *config = options->config;
    bool names_ledger = !config->ledger_chosen_by || ow_same(config->ledger, config->ledger_name);
    const char *const words[] = {
        options->program, "wrap",          "--name",   options->server->name,
        "--caller",       options->caller, "--config", config->path,
        "--ledger",       config->ledger};
    json_t *argv = json_array();
    for (size_t i = 0; i < OW_COUNT(words) - (names_ledger ? 0 : 2); i++)
        json_array_append_new(argv, json_string_nocheck(words[i]));
    return json_pack("{so ss}", "argv", argv, "inherits", "*");
}

struct ow_text ow_child_message(const struct ow_server *server, struct ow_span message)
{
    struct ow_text text = {0};
    ow_text_add_flattened(&text, message);
    if (!ow_secrets_may_be_in(&server->secrets, &text))
        return text;
    json_t *json = ow_span_parse(message);
    if (!json) {
        ow_secrets_hide(&server->secrets, &text);
    } else if (ow_secrets_hide_in(&server->secrets, json)) {
        ow_text_free(&text);
        ow_text_add_json(&text, json);
    }
    json_decref(json);
    return text;
}
