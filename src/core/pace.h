/* When a destination may be asked: after any wait that it has demanded, and within its rate.
 *
 * Its `memory`, which all processes share through the ledger, is an object of
 *   quiet_until  the end of that wait
 *   sent         the times of the latest writes, oldest first
 *   out          [worker, deadline] of each write that has no verdict yet, by its operation */
#pragma once

#include "base/clock.h"
#include "core/intent.h"

/* One odd header must not stop everybody for a day. Its own operation waits longer. */
#define OW_QUIET_MS_MAX OW_HOUR_MS

bool ow_rate_is_stated(const struct ow_rate *rate);

/* Each of these gives a time that is not after `now` if there is no need to wait. */
int64_t ow_pace_quiet_until(const json_t *memory, int64_t now);
int64_t ow_pace_next_write_at(const json_t *memory, const struct ow_rate *rate, int64_t now);

void ow_pace_note_wait(json_t *memory, int64_t until_at, int64_t now);
void ow_pace_note_write(json_t *memory, const struct ow_rate *rate, const char *operation,
                        int64_t worker, int64_t deadline_at, int64_t now);
void ow_pace_note_verdict(json_t *memory, const char *operation);

/* Forgets the writes that are past their deadline, or whose worker is dead. */
void ow_pace_sweep(json_t *memory, bool (*lives)(void *context, int64_t worker), void *context,
                   int64_t now);
