/* Carries messages between HTTP exchanges and one `onceward wrap` child. */
#pragma once

#include <event2/event.h>

#include "config/servers.h"
#include "http/exchange.h"
#include "routes/mcp/protocol/message.h"

struct ow_bridge;

struct ow_bridge_options {
    struct event_base *loop;
    const struct ow_config *config;
    const char *program;
    const struct ow_server *server;
    const char *caller;
    bool is_shared;               /* By clients whose ids may collide. */
    void (*ended)(void *context); /* The child has exited, and every exchange has its answer. */
    void *context;
};

enum ow_code ow_bridge_open(const struct ow_bridge_options *options, struct ow_bridge **out,
                            struct ow_error *err);
void ow_bridge_free(struct ow_bridge *bridge);

/* Each answers the exchange, now or later. */
void ow_bridge_post(struct ow_bridge *bridge, struct ow_exchange *exchange, bool may_stream,
                    const struct ow_rpc_message *message);
void ow_bridge_listen(struct ow_bridge *bridge, struct ow_exchange *exchange);

/* Tells the child of the clients that have left. The server alone would find them a second later.
 */
void ow_bridge_notice_hang_ups(struct ow_bridge *bridge);

/* The child exits once its calls have their verdicts, which still go to whoever waits. */
void ow_bridge_close(struct ow_bridge *bridge);
bool ow_bridge_is_open(const struct ow_bridge *bridge);

/* Since when no request has been waiting; 0 if one is, or if it is closed. */
int64_t ow_bridge_idle_at(const struct ow_bridge *bridge);
