/* All that passes through. Only the requests that still lack a response are remembered, so that
 * each side gets one even if the other has died. */
#pragma once

#include "doors/mcp/wrap/internal.h"

struct ow_passthrough *ow_passthrough_new(struct ow_wrapper *wrapper);
void ow_passthrough_free(struct ow_passthrough *passthrough);

/* These take flawed responses too. */
void ow_passthrough_from_client(struct ow_passthrough *passthrough,
                                const struct ow_rpc_message *message);
void ow_passthrough_from_server(struct ow_passthrough *passthrough,
                                const struct ow_rpc_message *message);

/* The client's requests will get no response; the server no longer awaits one to its own. */
void ow_passthrough_lose_requests(struct ow_passthrough *passthrough, const char *why);
void ow_passthrough_lose_questions(struct ow_passthrough *passthrough, const char *why);

void ow_passthrough_lose_client(struct ow_passthrough *passthrough);

/* Whether the client still awaits a response. */
bool ow_passthrough_is_busy(const struct ow_passthrough *passthrough);
