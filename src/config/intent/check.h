/* Reads `verify`: the final check of an intent or of a wrapped tool. */
#pragma once

#include "config/template/compile.h"
#include "core/intent.h"

/* No check for a NULL setting. */
struct ow_check ow_read_check(struct ow_scope *scope, const struct ow_setting *setting);
