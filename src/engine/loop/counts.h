/* What this process has done, by destination. */
#pragma once

#include "engine/loop/internal.h"

/* Adds one to `measure`, or with a `label` to that part of it. */
void ow_count(const struct ow_engine *engine, const char *destination, const char *measure,
              const char *label);

/* Adds to each of a census's `destinations` its {accepted, replayed, verdicts: {VERDICT: count},
 * lookups: {FINDING: count}, concerns: {REASON: count}, notices_withheld}, where what is missing is
 * 0; and to the census its {commit_seconds: {buckets: [[bound, count]], sum, count}}. */
void ow_counts_add_to(const struct ow_engine *engine, json_t *census);
