/* This folder is all that the engine does on the event loop. Only a job's `work` runs elsewhere. */
#pragma once

#include <sys/queue.h>

#include "core/concern.h"
#include "engine/engine.h"
#include "ledger/ledger.h"

struct ow_engine {
    struct event_base *loop;
    const struct ow_config *config;
    char *program;
    const char *wrapped_server; /* May be NULL. */
    bool drives_all;
    bool is_witnessed;  /* That the ledger has had an operation; see config/witness.h. */
    bool keeps_running; /* It has a log, and drives on after a listener has had its reply. */
    struct ow_transaction
        blank; /* What each transaction starts as. It owns `console_url` and `slots`. */
    struct ow_ledger *ledger;
    struct ow_ledger *reader; /* For what only reads; it may be `ledger`. */
    char *scratch;            /* The folder of a ledger that stands in for none; may be NULL. */
    struct ow_routes *routes;
    const struct ow_detour *detour;           /* May be NULL. */
    TAILQ_HEAD(ow_queue, ow_driver) * queues; /* One for each of the slots. */
    json_t *counts;                           /* See counts.h. Its successors share it. */

    LIST_HEAD(, ow_job) jobs;
    LIST_HEAD(, ow_driver) drivers;
    void *drivers_by_serial;                   /* A tsearch() tree. */
    STAILQ_HEAD(, submission_job) uninspected; /* They wait for one of `inspections` to end. */
    size_t inspections;
    size_t previews;
    struct event *sweep;
    struct ow_auditor *auditors; /* The last is empty; NULL unless it drives all. */
    size_t notices_out;

    /* Set once it has a successor, which then owns the ledger. */
    void (*hand_over)(void *context, int64_t serial);
    void *hand_over_context;
    bool stopping;
    struct event *wind_down;
    void (*stopped)(void *context);
    void *stopped_context;
};

/* Logs and counts the `concerns` of a committed transaction, and sends its notices. */
void ow_concerns_tell(struct ow_engine *engine, const json_t *concerns);

/* The `until_at` of news whose service asked for this pause, which may be 0. */
static inline int64_t ow_quiet_until(int64_t retry_after_ms)
{
    return retry_after_ms > 0 ? ow_now() + ow_earlier(retry_after_ms, OW_DAY_MS) : 0;
}
