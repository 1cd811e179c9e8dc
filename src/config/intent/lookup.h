/* Reads a step's `lookup`, and its `ask_first`. */
#pragma once

#include "config/template/compile.h"
#include "core/intent.h"

/* These return NULL for a NULL setting. */
struct ow_lookup *ow_read_lookup(struct ow_scope *scope, const struct ow_setting *setting);
const struct ow_lookup *ow_read_first_lookup(struct ow_scope *scope,
                                             const struct ow_setting *setting,
                                             const struct ow_lookup *usual);

/* Gives it to the one step of a relayed `intent`. */
struct ow_lookup *ow_read_relayed_lookup(struct ow_scope *scope, const struct ow_setting *setting,
                                         struct ow_intent *intent);
