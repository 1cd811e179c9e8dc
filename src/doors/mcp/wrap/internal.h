/* The parts of `wrap`. A *call* is one request of the client's, for a guarded tool or for
 * onceward_status. A *flight* is one attempt at the server; any number of calls may wait for it. */
#pragma once

#include <sys/queue.h>

#include "doors/mcp/wrap/link.h"
#include "doors/mcp/wrap/wrap.h"
#include "engine/engine.h"
#include "routes/mcp/protocol/mcp.h"

#define OW_STATUS_TOOL "onceward_status"
#define OW_DISTINCT_ARGUMENT "onceward_distinct_from"

struct ow_wrapper {
    const struct ow_config *config;
    const struct ow_server *server;
    const char *caller;
    bool is_named;
    struct event_base *loop;
    struct ow_engine *engine;
    struct ow_pipe *client;
    struct ow_link *link;
    struct ow_route route;
    char *account;
    char *title;                         /* The name that the server gives itself; may be NULL. */
    struct ow_mcp_connection connection; /* For the engine's lookups. */
    bool is_modern;                      /* As the client's latest request about tools was. */
    bool is_leaving;
    struct event *departure; /* To be activated, while it is leaving, whenever work has ended. */

    struct ow_catalog *catalog;
    struct ow_passthrough *passthrough;
    TAILQ_HEAD(, ow_wrap_call) waiting;
    TAILQ_HEAD(, ow_wrap_call) answered; /* The latest few, oldest first. */
    size_t answered_count;
    LIST_HEAD(, ow_flight) flights;
    size_t inquiries; /* That are with the engine. */
};

static inline void ow_wrapper_leave_if_done(struct ow_wrapper *wrapper)
{
    if (wrapper->is_leaving)
        event_active(wrapper->departure, EV_TIMEOUT, 0);
}
