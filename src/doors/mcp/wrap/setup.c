#include "doors/mcp/wrap/setup.h"

static void remember(struct ow_setup *setup, const char *name, const struct ow_rpc_message *request)
{
    if (!setup->settings)
        setup->settings = json_object();
    json_object_set_new(
        setup->settings, name,
        json_pack("[ss%]", request->method, request->params.bytes, request->params.length));
}

void ow_setup_hear_client(struct ow_setup *setup, const struct ow_rpc_message *message)
{
    if (message->kind != OW_RPC_REQUEST || !message->params.bytes)
        return;
    if (ow_same(message->method, "initialize") && !ow_setup_greeting(setup).bytes) {
        ow_setup_free(setup);
        ow_text_add_bytes(&setup->greeting, message->params.bytes, message->params.length);
        setup->greeting_key = ow_copy(message->key);
    } else if (ow_same(message->method, "logging/setLevel")) {
        remember(setup, "", message);
    } else if (ow_starts_with(message->method, "resources/")) {
        char *uri = ow_span_string(ow_span_member(message->params, "uri"));
        if (uri && ow_same(message->method, "resources/subscribe"))
            remember(setup, uri, message);
        else if (uri && ow_same(message->method, "resources/unsubscribe"))
            json_object_del(setup->settings, uri);
        free(uri);
    }
}

void ow_setup_hear_server(struct ow_setup *setup, const struct ow_rpc_message *message)
{
    if (message->result.bytes && ow_same(message->key, setup->greeting_key)) {
        free(setup->greeting_key);
        setup->greeting_key = NULL;
    }
}

struct ow_span ow_setup_greeting(const struct ow_setup *setup)
{
    return setup->greeting_key ? (struct ow_span){0} : ow_span_of_text(&setup->greeting);
}

void ow_setup_repeat(const struct ow_setup *setup,
                     void (*ask)(void *context, const char *method, struct ow_span params),
                     void *context)
{
    const char *name = NULL;
    const json_t *setting = NULL;
    json_object_foreach (setup->settings, name, setting)
        ask(context, json_string_value(json_array_get(setting, 0)),
            ow_span_of(json_string_value(json_array_get(setting, 1))));
}

void ow_setup_free(struct ow_setup *setup)
{
    ow_text_free(&setup->greeting);
    free(setup->greeting_key);
    json_decref(setup->settings);
    *setup = (struct ow_setup){0};
}
