#include "core/fallback.h"

#include "base/text.h"
#include "core/doubt.h"

size_t ow_route_index(const struct ow_step *step, const char *name)
{
    size_t index = 0;
    while (index < step->route_count && !ow_same(step->routes[index].name, name))
        index++;
    return index;
}

static bool is_barred(size_t index, struct ow_denials denials)
{
    uint32_t own = UINT32_C(1) << index;
    bool another_denied_the_subject = denials.of_subject != 0 && !(denials.of_subject & own);
    bool an_earlier_one_is_denying = (denials.last_answer & (own - 1)) != 0;
    return another_denied_the_subject || an_earlier_one_is_denying;
}

const struct ow_route *ow_route_choose(const struct ow_facts *facts, const struct ow_step *step,
                                       struct ow_denials denials, int64_t now,
                                       struct ow_clock clock)
{
    const struct ow_step_facts *known = ow_facts_step(facts, step->name);
    size_t first = 0;
    size_t candidates = step->route_count;
    const struct ow_attempt *last =
        known && known->last_attempt > 0 ? &facts->attempts[known->last_attempt - 1] : NULL;
    if (known && (known->only_route || last)) {
        bool stays = known->only_route || last->verdict == OW_VERDICT_THROTTLED;
        size_t index = ow_route_index(step, known->only_route ? known->only_route : last->route);
        if (index < step->route_count) {
            first = stays ? index : index + 1;
            candidates = stays ? 1 : step->route_count;
        }
    }
    for (size_t i = 0; i < candidates; i++) {
        size_t index = (first + i) % step->route_count;
        if (!is_barred(index, denials) &&
            ow_resend_is_safe(facts, &step->routes[index], now, clock))
            return &step->routes[index];
    }
    return NULL;
}

uint32_t ow_denied_route(const struct ow_intent *intent, const struct ow_step *step,
                         const char *denied_step, const char *denied_route, size_t position)
{
    if (!ow_same(denied_step, step->name) && ow_intent_step(intent, denied_step))
        return 0;
    size_t index = ow_route_index(step, denied_route);
    if (index == step->route_count)
        index = position;
    return index < step->route_count ? UINT32_C(1) << index : 0;
}

const char *ow_denial_scope(const struct ow_identity *identity)
{
    return *identity->subject ? identity->subject : identity->version;
}

enum ow_denial_change ow_denial_of_subject_after(enum ow_verdict verdict)
{
    if (verdict == OW_VERDICT_DENIED)
        return OW_DENIAL_STANDS;
    return verdict == OW_VERDICT_APPLIED ? OW_DENIAL_LIFTED : OW_DENIAL_UNCHANGED;
}

enum ow_denial_change ow_denial_as_last_answer_after(enum ow_verdict verdict, bool withheld)
{
    switch (verdict) {
    case OW_VERDICT_DENIED: return OW_DENIAL_STANDS;
    case OW_VERDICT_APPLIED:
    case OW_VERDICT_THROTTLED:
    case OW_VERDICT_REJECTED: return withheld ? OW_DENIAL_UNCHANGED : OW_DENIAL_LIFTED;
    case OW_VERDICT_UNKNOWN:
    case OW_VERDICT_NOT_SENT: return OW_DENIAL_UNCHANGED;
    }
    abort();
}
