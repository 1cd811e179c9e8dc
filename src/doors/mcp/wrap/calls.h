/* Takes each tool call to the engine, and from its reply to the server or to an answer. */
#pragma once

#include "doors/mcp/wrap/flight.h"

/* Takes any `tools/call`. */
void ow_calls_take(struct ow_wrapper *wrapper, const struct ow_rpc_message *request);

/* Goes on with the calls that waited for the catalog. */
void ow_calls_sort(struct ow_wrapper *wrapper);

/* False unless the message cancels one of these calls. */
bool ow_calls_cancel(struct ow_wrapper *wrapper, const struct ow_rpc_message *message);

/* Answers the calls that wait for the flight, with the engine's `reply` to its outcome and the
 * server's `response`, if one came. `reply` is NULL if it has become a task. */
void ow_calls_answer(struct ow_wrapper *wrapper, const struct ow_flight *flight,
                     const struct ow_reply *reply, struct ow_span response);

void ow_calls_pass_progress(struct ow_wrapper *wrapper, const struct ow_flight *flight,
                            const struct ow_rpc_message *notice);
void ow_calls_restart_clocks(struct ow_wrapper *wrapper);
void ow_calls_lose_client(struct ow_wrapper *wrapper);
