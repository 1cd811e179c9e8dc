/* What a legacy client has set up in its server, and so expects of the one that takes its place. */
#pragma once

#include "routes/mcp/protocol/message.h"

/* Starts as {0}. */
struct ow_setup {
    struct ow_text greeting; /* The `params` of its `initialize`. */
    char *greeting_key;      /* Until that is accepted. */
    json_t *settings;        /* Each is [method, params as text]. */
};

void ow_setup_hear_client(struct ow_setup *setup, const struct ow_rpc_message *message);
void ow_setup_hear_server(struct ow_setup *setup, const struct ow_rpc_message *message);

/* Absent unless a server has accepted it. */
struct ow_span ow_setup_greeting(const struct ow_setup *setup);

/* Asks again for the level of logging and for each subscription. */
void ow_setup_repeat(const struct ow_setup *setup,
                     void (*ask)(void *context, const char *method, struct ow_span params),
                     void *context);

void ow_setup_free(struct ow_setup *setup);
