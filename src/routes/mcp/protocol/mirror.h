/* Over HTTP, a modern request repeats parts of its body in headers, for gateways to route by. */
#pragma once

#include "routes/mcp/protocol/message.h"

/* As =?base64?...?=, for a value that is not plain ASCII. The caller frees it. */
char *ow_mcp_header_encoded(const char *text);

/* Notes in `schemas`, by name, the tools of a `tools/list` result that want arguments mirrored. */
void ow_mcp_learn_mirrors(json_t *schemas, struct ow_span result);

/* Sets all of a modern request's headers. */
void ow_mcp_mirror(json_t *headers, const json_t *schemas, const struct ow_rpc_message *request);
