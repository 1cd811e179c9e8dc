/* The engine's state, shared by its own files alone. The ledger's thread uses only `config`,
 * `console_url`, `lanes` and `tickets_promised`. */
#pragma once

#include <sys/queue.h>

#include "core/concern.h"
#include "engine/engine.h"
#include "ledger/ledger.h"
#include "routes/routes.h"

enum {
    OW_LEDGER_RETRY_MS = 1000, /* Between tries to record what the ledger has failed to take. */
    OW_NEW_ID_DIGITS = 12,
};

struct ow_engine_counts {
    uint64_t accepted;
    uint64_t replayed;
    uint64_t verdicts[OW_VERDICT_DENIED + 1];
    uint64_t lookups[OW_LOOKUP_FOUND + 1];
    uint64_t concerns[OW_CONCERN_COUNT];
    uint64_t notices_withheld;
};

struct ow_engine {
    struct event_base *loop;
    const struct ow_config *config;
    char *program;
    char *console_url;
    bool drives_all;
    bool keeps_running; /* It has a log, and drives on after a listener has had its reply. */
    struct ow_ledger *ledger;
    struct ow_routes *routes;
    const struct ow_detour *detour; /* May be NULL. */
    struct ow_lane *lanes;          /* One for each destination. */
    struct ow_engine_counts counts;

    LIST_HEAD(, ow_job) jobs; /* With the ledger. */
    LIST_HEAD(, ow_ticket) tickets;
    _Atomic size_t tickets_promised; /* Those that are out, and those whose commit is awaited. */
    LIST_HEAD(, ow_driver) drivers;
    void *drivers_by_serial;                 /* A tsearch() tree. */
    STAILQ_HEAD(, ow_admission) uninspected; /* They wait for one of `inspections` to end. */
    size_t inspections;
    struct event *sweep;
    size_t notices_out;

    bool stopping;
    struct event *wind_down;
    void (*stopped)(void *context);
    void *stopped_context;
};

/* Call when work has ended that a stopping engine may be waiting for. */
void ow_engine_work_ended(struct ow_engine *engine);

/* NULL if the configuration no longer has it. */
const struct ow_intent *ow_intent_of(const struct ow_config *config,
                                     const struct ow_identity *identity);
