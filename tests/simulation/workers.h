/* The engine's loop, as several processes run it. They honour no lease: any of them may take a turn
 * at any operation, since safety must not rest on one. */
#pragma once

#include "world.h"

void worker_start(struct world *world, struct worker *worker);
void worker_crash(struct world *world, struct worker *worker);

/* Sets out to take a turn at every operation that is running. */
void worker_sweep(struct world *world, struct worker *worker);

void workers_stop(struct world *world);

/* One that is not paused, or NULL. */
struct worker *worker_pick(struct world *world);

/* Asks the rules what is next, commits, and starts on that. */
void worker_take_turn(struct world *world, struct worker *worker, struct deed *deed);

/* Starts on the move of a committed turn, and frees that. */
void worker_move(struct world *world, struct worker *worker, struct ow_turn *turn);

/* A tool call's client waits for the call with this serial, which may be 0 for none. */
void worker_keep_client(struct world *world, struct worker *worker, int64_t serial);

/* The task that is due first, or NULL. */
struct task *task_next(struct world *world, int64_t *due_at);
void task_run(struct world *world, struct task *task);

void workers_set_clock(struct world *world, int64_t jump_ms);
