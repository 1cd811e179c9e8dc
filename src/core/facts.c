/* The questions that are asked of the facts. */
#include "core/facts.h"

#include "base/text.h"

void ow_facts_free(struct ow_facts *facts)
{
    free(facts->attempts);
    free(facts->steps);
    json_decref(facts->duplicates);
    json_decref(facts->about);
    *facts = (struct ow_facts){0};
}

enum ow_state ow_facts_state(const struct ow_facts *facts)
{
    if (facts->ended && facts->end_state == OW_STATE_ABANDONED)
        return OW_STATE_ABANDONED;
    if (ow_facts_first_doubt(facts))
        return OW_STATE_UNKNOWN;
    if (facts->ended)
        return facts->end_state;
    if (ow_facts_attempt_out(facts))
        return OW_STATE_IN_FLIGHT;
    if (facts->pause == OW_PAUSE_APPROVAL)
        return OW_STATE_AWAITING_APPROVAL;
    switch (ow_facts_reached(facts)) {
    /* One that completed with every step skipped rests on what an earlier one saved. */
    case OW_REACHED_NOTHING: return facts->complete ? OW_STATE_SAVED : OW_STATE_QUEUED;
    case OW_REACHED_SAVED: return OW_STATE_SAVED;
    case OW_REACHED_DELIVERY_STARTED: return OW_STATE_DELIVERY_STARTED;
    case OW_REACHED_CONFIRMED: return OW_STATE_CONFIRMED;
    case OW_REACHED_PUBLICLY_VERIFIED: return OW_STATE_PUBLICLY_VERIFIED;
    }
    abort();
}

enum ow_level ow_facts_reached(const struct ow_facts *facts)
{
    enum ow_level reached = facts->checked_level;
    for (size_t i = 0; i < facts->step_count; i++) {
        const struct ow_step_facts *step = &facts->steps[i];
        if (step->applied && !step->skipped && step->reaches > reached)
            reached = step->reaches;
    }
    return reached;
}

const char *ow_facts_action(const struct ow_facts *facts)
{
    return json_string_value(json_object_get(facts->about, "action"));
}

const char *ow_facts_formerly(const struct ow_facts *facts)
{
    return json_string_value(json_object_get(facts->about, "formerly"));
}

bool ow_facts_withdraw(const struct ow_facts *facts)
{
    return ow_facts_action(facts) && !ow_facts_formerly(facts);
}

bool ow_facts_has_new_duplicates(const struct ow_facts *facts)
{
    return json_array_size(facts->duplicates) > facts->acknowledged_duplicates;
}

bool ow_facts_unexplained(const struct ow_facts *facts)
{
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    return doubt && doubt->cause == OW_CAUSE_UNEXPLAINED;
}

bool ow_facts_wait_for_person(const struct ow_facts *facts)
{
    return ow_facts_open(facts) && facts->pause != OW_PAUSE_NONE &&
           facts->pause != OW_PAUSE_CLIENT && !ow_facts_unexplained(facts);
}

bool ow_facts_uncertain(const struct ow_facts *facts)
{
    return ow_facts_attempt_out(facts) || ow_facts_first_doubt(facts);
}

bool ow_facts_open(const struct ow_facts *facts)
{
    return !facts->complete && !facts->ended;
}

bool ow_facts_abandoned(const struct ow_facts *facts)
{
    return ow_facts_state(facts) == OW_STATE_ABANDONED &&
           (ow_facts_first_doubt(facts) || ow_facts_reached(facts) != OW_REACHED_NOTHING);
}

bool ow_facts_all_applied(const struct ow_facts *facts)
{
    size_t applied = 0;
    for (size_t i = 0; i < facts->step_count; i++)
        applied += facts->steps[i].applied;
    return applied >= facts->planned_steps;
}

bool ow_facts_scheduled(const struct ow_facts *facts)
{
    return ow_facts_open(facts) && facts->round_checks > 0 &&
           json_is_true(json_object_get(json_array_get(facts->checks, 0), "scheduled"));
}

bool ow_facts_have_verdict(const struct ow_facts *facts, size_t attempt,
                           const struct ow_entry *verdict)
{
    const struct ow_attempt *known = &facts->attempts[attempt - 1];
    return !known->is_out && known->ended_at == verdict->at && known->verdict == verdict->verdict;
}

const struct ow_step_facts *ow_facts_step(const struct ow_facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->step_count; i++)
        if (ow_same(facts->steps[i].name, name))
            return &facts->steps[i];
    return NULL;
}

const struct ow_step_facts *ow_facts_open_job(const struct ow_facts *facts)
{
    for (size_t i = facts->step_count; i > 0; i--)
        if (facts->steps[i - 1].is_polled && !facts->steps[i - 1].applied)
            return &facts->steps[i - 1];
    return NULL;
}

/* Only the last can be out: nothing is sent while one is. */
const struct ow_attempt *ow_facts_attempt_out(const struct ow_facts *facts)
{
    size_t count = facts->attempt_count;
    return count > 0 && facts->attempts[count - 1].is_out ? &facts->attempts[count - 1] : NULL;
}

const struct ow_attempt *ow_facts_first_doubt(const struct ow_facts *facts)
{
    for (size_t i = 0; i < facts->attempt_count; i++)
        if (facts->attempts[i].in_doubt)
            return &facts->attempts[i];
    return NULL;
}

json_t *ow_facts_result(const struct ow_facts *facts)
{
    json_t *result = json_object();
    json_object_update(result, json_object_get(facts->about, "known"));
    for (size_t i = 0; i < facts->step_count; i++)
        if (facts->steps[i].result && facts->steps[i].item == 0)
            json_object_update(result, facts->steps[i].result);
    /* Readers had it there, whatever the service calls a draft's address. */
    json_object_set(result, "url", json_object_get(json_object_get(facts->about, "known"), "url"));
    json_object_update(result, facts->checked_result);
    return result;
}
