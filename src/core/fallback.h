/* Which route carries the next attempt, and how a denial bars the others. */
#pragma once

#include "core/facts.h"
#include "core/identity.h"

/* The denials that stand against a step's routes, from any operation. Bit N is route N. */
struct ow_denials {
    uint32_t of_subject;  /* It denied this subject, and has not accepted it since. */
    uint32_t last_answer; /* The last answer that it gave to anyone was a denial. */
};

/* NULL if no route may be used now. */
const struct ow_route *ow_route_choose(const struct ow_facts *facts, const struct ow_step *step,
                                       struct ow_denials denials, int64_t now,
                                       struct ow_clock clock);

/* The route of `step` against which a denial stands, as a bit of struct ow_denials; 0 for none.
 * Names change. A route that has lost its name is known by its `position`, and the denial of a step
 * that has lost its name stands against every step. */
uint32_t ow_denied_route(const struct ow_intent *intent, const struct ow_step *step,
                         const char *denied_step, const char *denied_route, size_t position);

/* `route_count` if the step has no such route: the plan has changed since. */
size_t ow_route_index(const struct ow_step *step, const char *name);

/* What a denial is remembered by: the subject, or without one, the version. */
const char *ow_denial_scope(const struct ow_identity *identity);

enum ow_denial_change { OW_DENIAL_UNCHANGED, OW_DENIAL_STANDS, OW_DENIAL_LIFTED };

/* What a verdict does to each member of struct ow_denials. A write that was `withheld` never
 * reached its route, so it shows nothing of whether that would allow it now. */
enum ow_denial_change ow_denial_of_subject_after(enum ow_verdict verdict);
enum ow_denial_change ow_denial_as_last_answer_after(enum ow_verdict verdict, bool withheld);
