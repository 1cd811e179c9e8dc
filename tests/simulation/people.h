/* Callers, approvers and operators. Each call is one request to `worker`, in one transaction. */
#pragma once

#include "world.h"

/* NULL if it is held, or the ledger is full. */
struct deed *caller_submits(struct world *world, struct worker *worker, struct wish wish);

/* Asks for something new, or for something old under a new id, maybe in other words. */
void caller_improvises(struct world *world, struct worker *worker);

/* The same id again, with the same request or not. */
void caller_repeats(struct world *world, struct worker *worker, struct deed *deed);

/* Any action but `resolve`. Whether it was allowed. */
bool person_acts(struct world *world, struct worker *worker, struct deed *deed,
                 enum ow_action_kind kind);

/* Looks at the destination, and unless a request is still on its way, keeps the sighting. */
void operator_looks(struct world *world, struct deed *deed);

/* Acts on the sighting, however old it is. */
void operator_resolves(struct world *world, struct worker *worker);

/* Says `not_applied` without waiting for the attempt that is out. */
void operator_hurries(struct world *world, struct worker *worker, struct deed *deed);

/* Enters a result again in other words, for the same effect. */
void operator_corrects(struct world *world, struct worker *worker, struct deed *deed);

void operator_abandons(struct world *world, struct worker *worker, struct deed *deed);

/* Adopts what is at the destination, or removes it and releases the subject. */
void operator_resets(struct world *world, struct worker *worker, size_t subject);

void approver_reviews(struct world *world, struct deed *deed);
