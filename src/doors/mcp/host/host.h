/* `/mcp/NAME`: the configuration's `servers`, for callers with tokens. Each session is an
 * `onceward wrap` child that runs as its caller, and all the rules are that child's. The modern
 * protocol has no sessions, so there a caller has one child for each server. */
#pragma once

#include <event2/event.h>

#include "config/config.h"
#include "http/exchange.h"

struct ow_host;

/* `program` is the path of onceward. It borrows all three. */
struct ow_host *ow_host_new(struct event_base *loop, const struct ow_config *config,
                            const char *program);
void ow_host_free(struct ow_host *host); /* Accepts NULL. */

/* Answers a POST, GET or DELETE from a caller who has been let in. */
void ow_host_take(struct ow_host *host, const char *caller, const char *name,
                  struct ow_exchange *exchange, const struct ow_message *http);

/* Ends every session. `stopped` is called, perhaps at once, when their calls have their verdicts.
 */
void ow_host_stop(struct ow_host *host, void (*stopped)(void *context), void *context);
