/* A request that timed out may still arrive, even after a newer version of its subject has been
 * sent and checked, and then overwrites that. So a version that completes soon after such a doubt
 * is watched: its check runs again, at growing intervals, until an hour after the doubt. */
#pragma once

#include "core/facts.h"

#define OW_WATCH_MS OW_HOUR_MS

/* Until when the version after this one must be watched; 0 for not at all. */
int64_t ow_watch_needed_until(const struct ow_facts *older);

bool ow_is_watched(const struct ow_facts *facts);

/* When the next check of a watched operation is due. */
int64_t ow_watch_due_at(const struct ow_facts *facts);
