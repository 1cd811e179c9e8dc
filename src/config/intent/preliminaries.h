/* Reads a route's `before`, and an intent's `doctor`, `adopt` and `find`: requests, and guards on
 * what they read. */
#pragma once

#include "config/template/compile.h"
#include "core/intent.h"

/* Adds the fields that they read to `scope->reads`. None for a NULL setting. */
struct ow_preliminaries ow_read_preliminaries(struct ow_scope *scope,
                                              const struct ow_setting *setting);
