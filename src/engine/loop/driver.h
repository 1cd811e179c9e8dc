/* The loop's side of one operation that this process works on or waits for: it makes the move that
 * a turn decided, brings the news back for the next turn, and answers those who wait. */
#pragma once

#include "engine/loop/job.h"
#include "engine/transactions/news.h"

struct ow_unrecorded;

struct ow_driver {
    int64_t serial; /* First: the key of the engine's tree. */
    LIST_ENTRY(ow_driver) link;
    struct ow_engine *engine;
    struct ow_operation *operation; /* As of the latest turn; NULL if nothing here reads it. */
    const struct ow_intent *intent;
    struct ow_locks locks; /* For its turns; none before the first. */
    json_t *content;
    json_t *credentials; /* Those of its turns. */
    json_t *rendering;   /* See article/rendering.h. */

    struct ow_slots *slot;   /* Where it has one. It keeps that from one move to the next. */
    struct ow_slots *sought; /* Where it waits for one. */
    TAILQ_ENTRY(ow_driver) queue_link;
    bool needs_slot;
    bool is_paced; /* It keeps its slot while it waits, or the whole line would wake at once. */

    LIST_HEAD(, ow_waiter) waiters;
    LIST_HEAD(, ow_move_in_progress) moves;
    struct event *timer;                     /* NULL until it first sleeps. */
    STAILQ_HEAD(, ow_unrecorded) unrecorded; /* What the ledger has failed to take. */
    size_t turns;                            /* Queued for the ledger, or running. */
    size_t sends;                            /* Whose verdict is not yet recorded. */
    bool asking;                             /* The same, of a lookup or a check. */
    bool at_rest;                            /* The latest turn found nothing to do. */
};

/* The one that has this operation, which may be new. */
struct ow_driver *ow_driver_of(struct ow_engine *engine, int64_t serial);

/* Takes the operation and the slot of a committed turn, and makes its move. `waiting` may be NULL.
 */
void ow_driver_take_over(struct ow_engine *engine, struct ow_turn *turn,
                         const struct ow_listener *waiting);

/* Queues a turn. `news`, which is copied, and `waiting` may be NULL. */
void ow_driver_turn(struct ow_driver *driver, const struct ow_news *news,
                    const struct ow_listener *waiting);

/* Tries again to record what the ledger has failed to take. */
void ow_driver_flush(struct ow_driver *driver);

/* Answers the waiters whose time has come, and frees the driver if it has nothing left to do. */
void ow_driver_settle(struct ow_driver *driver);

void ow_driver_free(struct ow_driver *driver);
