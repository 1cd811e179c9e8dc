/* An intent's steps and routes, as people are shown them. No credential is in it. */
#pragma once

#include "config/config.h"
#include "core/operation.h"

/* A new {name, description?, per_subject, approval_ms?, check, steps}. With `shows_places`, each
 * route and lookup says `where` it goes. */
json_t *ow_outline_intent(const struct ow_config *config, const struct ow_intent *intent,
                          bool shows_places);

/* The same, with each step's `key` and whether it is `applied`. With `content`, each route and
 * lookup also has the `request` that it makes for this operation. */
json_t *ow_outline_operation(const struct ow_config *config, const struct ow_intent *intent,
                             const struct ow_operation *operation, json_t *content);
