#include "core/advice.h"

#include "core/action.h"
#include "core/relay.h"

#define ONLY(suggestion) (UINT32_C(1) << OW_SUGGEST_##suggestion)

const json_t *ow_first_check(const struct ow_facts *facts, const char *key, bool value)
{
    for (size_t i = 0; i < json_array_size(facts->checks); i++)
        if (json_is_true(json_object_get(json_array_get(facts->checks, i), key)) == value)
            return json_array_get(facts->checks, i);
    return NULL;
}

static uint32_t after_end(const struct ow_facts *facts)
{
    if (facts->end_state == OW_STATE_ABANDONED)
        return ONLY(LOOK_FIRST);
    if (ow_is_relayed(facts))
        return ow_relay_reopens(facts) ? ONLY(CLIENT_REPEATS) : ONLY(CLIENT_CORRECTS);
    if (facts->end_state == OW_STATE_DENIED)
        return facts->is_pruned ? ONLY(NEW_ID_ONCE_ALLOWED) : ONLY(RETRY_ONCE_ALLOWED);
    if (facts->end_state == OW_STATE_FAILED)
        return facts->is_pruned ? ONLY(CORRECT) : ONLY(CORRECT_OR_RETRY);
    return ONLY(NOTHING_MORE);
}

static uint32_t while_open(const struct ow_facts *facts)
{
    const struct ow_step_facts *step = ow_step_to_resolve(facts);
    switch (facts->pause) {
    case OW_PAUSE_NONE:
        return json_object_get(facts->about, "warning") && !ow_facts_scheduled(facts)
                   ? ONLY(MEND_WARNING)
                   : ONLY(AWAIT);
    case OW_PAUSE_APPROVAL: return ONLY(REVIEW) | ONLY(APPROVE);
    case OW_PAUSE_CLIENT: return ONLY(CLIENT_REPEATS);
    case OW_PAUSE_PLAN_CHANGED: return ONLY(ACCEPT_PLAN);
    case OW_PAUSE_FIRST_LOOKUP_FAILED:
    case OW_PAUSE_JOB_FAILED:
    case OW_PAUSE_JOB_UNFINISHED:
    case OW_PAUSE_STEP_REJECTED:
    case OW_PAUSE_ATTEMPTS_USED: return ONLY(MEND_STEP);
    case OW_PAUSE_SUBJECT_BUSY: return ONLY(AWAIT_SUBJECT);
    case OW_PAUSE_CHECKS_FAIL: return ONLY(MEND_CHECK);
    case OW_PAUSE_LOOKUP_DENIED:
    case OW_PAUSE_DOUBT:
    case OW_PAUSE_REJECTION_UNCHECKED: break;
    }
    if (step->applied)
        return ONLY(ALLOW_LOOKUP);
    return ONLY(OPERATOR_LOOKS) | ONLY(RESOLVE_APPLIED) | ONLY(RESOLVE_NOT_APPLIED) |
           (step->lookup_detail ? ONLY(LOOK_AGAIN) : 0);
}

uint32_t ow_advise(const struct ow_facts *facts)
{
    uint32_t duplicates = ow_facts_has_new_duplicates(facts) ? ONLY(ACKNOWLEDGE) : 0;
    if (!facts->complete)
        return duplicates | (facts->ended ? after_end(facts) : while_open(facts));
    if (ow_first_check(facts, "ok", false) && !facts->is_pruned)
        return duplicates | ONLY(RECHECK);
    return duplicates ? duplicates : ONLY(NOTHING_LEFT);
}
