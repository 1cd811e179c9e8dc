/* One guarded call at the server, from its durable attempt to its recorded verdict. After a
 * time-out or a Stop the verdict is `unknown`, and the flight stays only to record an answer that
 * still comes. */
#pragma once

#include "doors/mcp/wrap/internal.h"

struct ow_flight;

/* Sends `params`, which must be those that `reply` gave its attempt for. */
void ow_flight_launch(struct ow_wrapper *wrapper, const struct ow_reply *reply,
                      struct ow_span params);

/* NULL unless this process still awaits that operation's verdict. */
struct ow_flight *ow_flight_of(const struct ow_wrapper *wrapper, const char *id);

/* The response that named its task; absent if it has not become one. */
struct ow_span ow_flight_task(const struct ow_flight *flight);

/* Passes on the user's Stop. */
void ow_flight_stop(struct ow_flight *flight, const struct ow_rpc_message *cancellation);

/* False if the notice is of no flight. */
bool ow_flights_hear_progress(struct ow_wrapper *wrapper, const struct ow_rpc_message *notice);

/* `response` has been passed to the client, which asked `method` about the task. */
void ow_flights_hear_of_task(struct ow_wrapper *wrapper, const char *task, const char *method,
                             const struct ow_rpc_message *response);

/* Nobody will ask about the tasks any more. */
void ow_flights_lose_tasks(struct ow_wrapper *wrapper, const char *why);

bool ow_flights_are_out(const struct ow_wrapper *wrapper);
void ow_flights_free(struct ow_wrapper *wrapper);
