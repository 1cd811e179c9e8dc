/* Reads the `signature` of an `http` block. */
#pragma once

#include "config/template/compile.h"

/* Renders to the terms of routes/transports/signature.h, and is no part of the plan. NULL if the
 * block has none. */
struct ow_template *ow_read_signature(struct ow_scope *scope, const struct ow_setting *block);
