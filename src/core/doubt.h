/* What may be done about attempts whose outcome is unknown. */
#pragma once

#include "core/facts.h"

/* Whether sending over `route` now can add no second effect to any doubtful attempt. */
bool ow_resend_is_safe(const struct ow_facts *facts, const struct ow_route *route, int64_t now,
                       struct ow_clock clock);

/* Some services answer 400 and apply the request all the same, so where a step has a lookup, its
 * rejection is not believed until that has run. */
bool ow_rejection_is_unchecked(const struct ow_facts *facts, const struct ow_step_facts *known,
                               const struct ow_intent *intent);

/* A lookup that has ended. */
struct ow_look {
    const struct ow_step *step;
    int64_t began_at;
    size_t attempts_before; /* How many attempts there were when it began. */
    enum ow_finding finding;
    struct ow_clock clock; /* That `began_at` was read from. */
};

/* How many attempts the lookup speaks of. It is no check of a rejection that came while it ran. */
size_t ow_attempts_looked_at(const struct ow_facts *facts, const struct ow_look *look);

/* The last attempt that the lookup proves not to have been applied, or 0. */
size_t ow_absent_through(const struct ow_facts *facts, const struct ow_intent *intent,
                         const struct ow_look *look);
