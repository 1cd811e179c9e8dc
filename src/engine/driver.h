/* The loop's side of one operation that this process works on or waits for: it makes the move that
 * a turn decided, brings the news back for the next turn, and answers those who wait. */
#pragma once

#include "engine/news.h"

struct ow_driver {
    int64_t serial; /* First: the key of the engine's tree. */
    LIST_ENTRY(ow_driver) link;
    struct ow_engine *engine;
    struct ow_operation *operation; /* As of the latest turn; NULL before the first. */
    const struct ow_intent *intent;
    json_t *content;
    json_t *rendering; /* See article/rendering.h. */

    struct ow_lane *place; /* Where it has one. It keeps that from one move to the next. */
    struct ow_lane *line;  /* Where it waits for one. */
    TAILQ_ENTRY(ow_driver) line_link;
    bool needs_place;

    LIST_HEAD(, ow_waiter) waiters;
    LIST_HEAD(, ow_move_in_progress) moves;
    struct event *timer;
    struct ow_news_queue unrecorded; /* What the ledger has failed to take. */
    size_t turns;                    /* With the ledger now. */
    size_t sends;                    /* Whose verdict is not yet recorded. */
    bool asking;                     /* The same, of a lookup or a check. */
    bool at_rest;                    /* The latest turn found nothing to do. */
};

/* Finishes a job that a listener asked for: refuses it, or waits on its operation. */
ow_job_finish ow_driver_take_request;

/* Drives this operation. False if that is happening already. */
bool ow_driver_take_up(struct ow_engine *engine, int64_t serial);

/* Queues a turn, and takes `news`, which may be NULL. */
void ow_driver_turn(struct ow_driver *driver, struct ow_news *news);

/* Answers the waiters whose time has come, and frees the driver if it has nothing left to do. */
void ow_driver_settle(struct ow_driver *driver);

void ow_driver_free(struct ow_driver *driver);
