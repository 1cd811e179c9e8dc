/* Asks the destination whether a result that a person has entered is this operation's: by the
 * step's lookup, or if that finds nothing, by the read-back or the intent's `adopt`. It only reads.
 */
#pragma once

#include "engine/loop/internal.h"

struct ow_claim;

/* `objection` is NULL if the result is confirmed, or if there is no way to ask. */
typedef void ow_claim_checked(void *context, const char *objection);

/* `turn` is from ow_action_rehearse(). It and `result` must outlive the claim. */
struct ow_claim *ow_claim_new(const struct ow_engine *engine, const struct ow_turn *turn,
                              const struct ow_step *step, json_t *result);

/* `done` runs once, perhaps before this returns. */
void ow_claim_check(struct ow_claim *claim, ow_claim_checked *done, void *context);

/* Accepts NULL. One that has not ended may be freed only after the engine's routes. */
void ow_claim_free(struct ow_claim *claim);
