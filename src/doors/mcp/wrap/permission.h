/* A caller's `may`. One that names only some of a server's tools gives nothing else of it. */
#pragma once

#include "doors/mcp/wrap/internal.h"

/* `tool` may be NULL. */
bool ow_may_call(const struct ow_wrapper *wrapper, const char *tool);

/* If not, the client has been told. */
bool ow_permission_admits(const struct ow_wrapper *wrapper, const struct ow_rpc_message *message);
