/* Reads the `auth` of an `http` or `mcp` block. A new kind is one row in the table of auth.c. */
#pragma once

#include "config/template/compile.h"

/* Renders to what routes/transports/http_request.h describes, and is no part of the plan. NULL for
 * a block without one. */
struct ow_template *ow_read_auth(struct ow_scope *scope, const struct ow_setting *block);
