/* The five promises, judged by the destination's truth and the referee's own notes. A sentence
 * about one of them begins with its number; the others check liveness or the model. */
#pragma once

#include "world.h"

/* After every step. */
void referee_review(struct world *world);

/* An operation was accepted, approved or reopened, and so was not held. */
void referee_admission(struct world *world, const struct deed *deed);

/* The same for the holds on tool calls, and for a call that they did not let through. */
void referee_call(struct world *world, const struct deed *deed);
void referee_call_is_held(struct world *world, const struct wish *wish);

/* A relayed request was taken for a repeat of `deed`. */
void referee_repeat(struct world *world, struct deed *deed, const struct ow_turn *turn);

/* An attempt was committed. */
void referee_send(struct world *world, const struct task *task);

/* A check is about to be made. */
void referee_check(struct world *world, const struct deed *deed);

/* These are about to be recorded. */
void referee_verdict(struct world *world, const struct task *task);
void referee_finding(const struct task *task);

/* A person's action has added to the evidence. */
void referee_action(struct world *world, struct deed *deed, enum ow_action_kind kind,
                    const struct plan *plan);

/* Whether a newer operation has sent a request on this `once` or `latest` subject. */
bool is_overtaken(const struct world *world, const struct deed *deed);

/* Whether it has all the approval that it needs. */
bool is_approved(const struct world *world, const struct deed *deed);

/* Whether a denial stands against this route. */
bool is_barred(const struct world *world, const struct deed *deed, const struct plan *plan,
               size_t step, size_t route);

/* Once the workers are at rest. */
void referee_watches(struct world *world);
