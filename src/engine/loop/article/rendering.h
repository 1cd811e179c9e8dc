/* An article's text as it is sent: with its files' new places, and as HTML. */
#pragma once

#include "engine/transactions/bindings.h"

/* The task that makes it, which the caller owns. NULL if this step needs none, or if `at_hand`,
 * which may be NULL, is still right. */
json_t *ow_rendering_task(const struct ow_intent *intent, const struct ow_step *step,
                          const struct ow_bindings *bindings, const json_t *at_hand);

/* A new rendering from that task's `output`; NULL if it failed. */
json_t *ow_rendering_from(json_t *output, const struct ow_bindings *bindings);
