/* The signals that ask a command to stop, heard on its loop, so that it can first record the
 * answers that are out. */
#pragma once

#include <event2/event.h>

struct ow_signals;

/* Calls `heard` for each SIGINT and SIGTERM, and for SIGHUP unless `nohup` has set that aside. */
struct ow_signals *ow_signals_watch(struct event_base *loop, void (*heard)(void *context),
                                    void *context);

/* From now on SIGHUP calls `heard` instead, with the same context, and also under `nohup`. */
void ow_signals_divert_hangup(struct ow_signals *signals, void (*heard)(void *context));

/* They then act as they did before. Accepts NULL, and may be called from `heard`. */
void ow_signals_free(struct ow_signals *signals);
