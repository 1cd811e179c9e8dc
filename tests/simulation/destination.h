/* The network and the service, which know the truth. They misbehave in every way that the design
 * allows, and keep only what a configuration declares: contracts, and the bound on absence. */
#pragma once

#include "world.h"

/* Moves the clock, and commits what is due. */
void destination_advance(struct world *world, int64_t to_at);

/* Takes a TASK_WRITE's request, and fills in the verdict and when it comes. */
void destination_receive(struct world *world, struct task *task);

/* The sender of a TASK_VERDICT has died. */
void destination_hang_up(struct world *world, const struct task *task);

/* Fills in a TASK_LOOK's finding and matches. */
void destination_look(struct world *world, struct task *task);

/* Whether this request made an effect of its own. */
bool is_effect(const struct world *world, const struct request *request);

/* The number of the step's first effect, or 0. */
int effect_of(const struct world *world, const struct deed *deed, size_t step);
bool is_pending(const struct world *world, const struct deed *deed, size_t step);

/* A new object. */
json_t *result_for(int effect);

/* The workers' clock has jumped. The destination's own time goes on as before. */
void destination_keep_time(struct world *world, int64_t jump_ms);
