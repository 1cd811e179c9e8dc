/* The `onceward wrap` that stands behind one hosted session. */
#pragma once

#include "doors/mcp/host/bridge.h"

/* A new {argv, inherits}, for routes/mcp/peer.h. */
json_t *ow_child_command(const struct ow_bridge_options *options);

/* A message of the child's with none of its server's credentials, which a server may well echo: in
 * an error, or from a tool that shows its environment. */
struct ow_text ow_child_message(const struct ow_server *server, struct ow_span message);
