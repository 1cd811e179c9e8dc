/* The actions that a review offers. */
#pragma once

#include "engine/views/views.h"

/* A new object: an {allowed, reason?} under the name of each action that the state of the query's
 * operation admits. Each is tried in memory, so that the rules alone say which those are. */
json_t *ow_offers_of(struct ow_transaction *tx, const struct ow_query *query);
