#include "drill/trial/judge.h"

#include "base/json.h"
#include "base/words.h"

const char *const ow_case_result_names[] = {"passed", "failed", "not_tested", NULL};

static size_t found_at(const struct ow_observation *seen, size_t step)
{
    return json_array_size(seen->counts[step].effects);
}

static bool is_complete(const json_t *record)
{
    return json_is_true(json_object_get(record, "complete"));
}

/* The route of the step's last attempt. */
static const struct ow_route *last_route(const json_t *record, const struct ow_step *step)
{
    const struct ow_route *route = step->routes;
    const json_t *attempts = json_object_get(record, "attempts");
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i);
        for (size_t at = 0; at < step->route_count; at++)
            if (ow_same(ow_json_text(attempt, "step"), step->name) &&
                ow_same(ow_json_text(attempt, "route"), step->routes[at].name))
                route = &step->routes[at];
    }
    return route;
}

/* The step's first attempt that reached the service and was taken for not applied, or NULL. */
static const json_t *misread_attempt(const struct ow_observation *seen, const struct ow_step *step)
{
    const json_t *attempts = json_object_get(seen->record, "attempts");
    char *status = ow_format("HTTP %d", seen->aim->what->status);
    const json_t *misread = NULL;
    for (size_t i = 0; !misread && i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i);
        if (ow_same(ow_json_text(attempt, "step"), step->name) &&
            ow_starts_with(ow_json_text(attempt, "detail"), status) &&
            !ow_same(ow_json_text(attempt, "verdict"), ow_verdict_names[OW_VERDICT_UNKNOWN]))
            misread = attempt;
    }
    free(status);
    return misread;
}

static bool blames_verdicts(const struct ow_observation *seen, const struct ow_step *step,
                            struct ow_text *why)
{
    const json_t *misread = misread_attempt(seen, step);
    if (misread)
        ow_text_printf(why,
                       " The route's `verdicts` read a %d as %s, but that status can follow a "
                       "commit. Remove the rule, or narrow it to an answer that proves it.",
                       seen->aim->what->status, ow_json_text(misread, "verdict"));
    return misread != NULL;
}

static void explain_duplicate(const struct ow_observation *seen, size_t index, struct ow_text *why)
{
    const struct ow_aim *aim = seen->aim;
    const struct ow_step *step = &aim->intent->steps[index];
    const struct ow_route *route = aim->what->fault == OW_FAULT_DOUBLE && step == aim->step
                                       ? aim->route
                                       : last_route(seen->record, step);
    if (seen->proxy->traffic[index].sent < 2)
        ow_text_add(why, " Only one request was sent: either the service repeats it by itself, or "
                         "the lookup also matches the effects of other operations.");
    else if (blames_verdicts(seen, step, why))
        return;
    else if (aim->repeat_route && step == aim->step)
        ow_text_printf(why,
                       " The routes %s and %s declare one scope, but a key that went over one does "
                       "not hold on the other. Give each a scope of its own.",
                       aim->route->name, aim->repeat_route->name);
    else if (route->contract.kind == OW_CONTRACT_KEY)
        ow_text_printf(why,
                       " The route %s declares a key, but the service does not enforce it. Set its "
                       "contract to none, or send the key where the service reads it.",
                       route->name);
    else if (route->contract.kind == OW_CONTRACT_NATURAL)
        ow_text_printf(why,
                       " The route %s is declared natural, but a repeat makes another effect. Set "
                       "its contract to none.",
                       route->name);
    else if (step->lookup && step->lookup->proves_absence)
        ow_text_add(why, " The lookup took absence for proof while the effect was still on its "
                         "way. Lengthen `absence_is_proof_after`, or remove it.");
}

static bool finds_duplicate(const struct ow_observation *seen, size_t index, struct ow_text *why)
{
    const struct ow_step *step = &seen->aim->intent->steps[index];
    size_t applied = seen->proxy->traffic[index].applied;
    bool is_uncounted = seen->counts[index].gap || !seen->counts[index].was_asked;
    if (found_at(seen, index) > 1 && seen->counts[index].is_by_key)
        ow_text_printf(why,
                       "Duplicate: the service gave %zu results for one key of the step %s. (If a "
                       "field of `result` changes with each answer, leave it out.)",
                       found_at(seen, index), step->name);
    else if (found_at(seen, index) > 1)
        ow_text_printf(why, "Duplicate: the service has %zu effects of the step %s.",
                       found_at(seen, index), step->name);
    else if (applied > 1 && is_uncounted &&
             last_route(seen->record, step)->contract.kind == OW_CONTRACT_NONE)
        ow_text_printf(why,
                       "Duplicate: the service accepted the step %s %zu times, with no contract.",
                       step->name, applied);
    else
        return false;
    explain_duplicate(seen, index, why);
    return true;
}

static bool finds_loose_lookup(const struct ow_observation *seen, size_t index, struct ow_text *why)
{
    if (found_at(seen, index) == 0 || seen->proxy->traffic[index].sent > 0)
        return false;
    ow_text_printf(
        why,
        "The lookup of the step %s finds an effect, though the service was sent nothing. "
        "So a lost request would pass for applied. Make its `match` hold {{op.key}}.",
        seen->aim->intent->steps[index].name);
    return true;
}

static bool finds_false_state(const struct ow_observation *seen, struct ow_text *why)
{
    const struct ow_intent *intent = seen->aim->intent;
    const char *state = ow_json_text(seen->record, "state");
    if (!state)
        return false;
    int reached = ow_word_index(ow_level_names, ow_json_text(seen->record, "reached"));
    bool is_in_doubt = ow_same(state, ow_state_names[OW_STATE_UNKNOWN]) ||
                       ow_same(state, ow_state_names[OW_STATE_IN_FLIGHT]);
    bool is_supported = reached <= OW_REACHED_NOTHING;
    for (size_t i = 0; i < intent->step_count; i++) {
        const struct ow_step *step = &intent->steps[i];
        const struct ow_traffic *traffic = &seen->proxy->traffic[i];
        bool may_be_there = traffic->taken > 0 || found_at(seen, i) > 0;
        bool is_there = traffic->applied > 0 || found_at(seen, i) > 0;
        is_supported |=
            may_be_there && ((int)step->reaches >= reached || is_complete(seen->record));
        if (!may_be_there && !step->poll && is_complete(seen->record)) {
            ow_text_printf(why, "False state: onceward says %s, but the step %s was not applied.",
                           state, step->name);
            return true;
        }
        if (is_there && !is_in_doubt && (int)step->reaches > reached) {
            ow_text_printf(why,
                           "False state: onceward says %s, but the service applied the step %s.",
                           state, step->name);
            blames_verdicts(seen, step, why);
            return true;
        }
    }
    if (!is_supported)
        ow_text_printf(why, "False state: onceward says %s, but no step has got that far.", state);
    return !is_supported;
}

bool ow_finds_fault(const struct ow_observation *seen, struct ow_text *why)
{
    for (size_t i = 0; i < seen->aim->intent->step_count; i++)
        if (finds_loose_lookup(seen, i, why) || finds_duplicate(seen, i, why))
            return true;
    return finds_false_state(seen, why);
}

static bool finds_missing_effect(const struct ow_observation *seen, struct ow_text *why)
{
    for (size_t i = 0; i < seen->aim->intent->step_count; i++) {
        if (!seen->counts[i].was_asked || found_at(seen, i) > 0 ||
            seen->proxy->traffic[i].applied == 0)
            continue;
        ow_text_printf(why,
                       "The service accepted the step %s, but its lookup does not find the effect. "
                       "Mend the lookup; or, if the service's reads lag, raise --wait.",
                       seen->aim->intent->steps[i].name);
        return true;
    }
    return false;
}

static void add_outcome(struct ow_text *why, const json_t *record)
{
    const char *state = ow_json_text(record, "state");
    if (state)
        ow_text_printf(why, " It is %s: %s", state, ow_json_text(record, "summary"));
    else
        ow_text_printf(why, " Onceward gave no record: %s", ow_json_text(record, "detail"));
}

static bool made_no_effect(const struct ow_observation *seen, size_t index)
{
    const struct ow_traffic *traffic = &seen->proxy->traffic[index];
    return traffic->taken > 0 && traffic->applied == 0 && seen->counts[index].was_asked &&
           found_at(seen, index) == 0;
}

static bool missed_its_aim(const struct ow_observation *seen, struct ow_text *why)
{
    const struct ow_aim *aim = seen->aim;
    const struct ow_fault_proxy *proxy = seen->proxy;
    bool needs_decision = aim->repeat_route || aim->what->fault == OW_FAULT_DOUBLE ||
                          aim->what->fault == OW_FAULT_LATE;
    if (aim->step && !proxy->has_struck) {
        ow_text_add(why, "The fault could not be caused, since no write got that far.");
        add_outcome(why, seen->record);
    } else if (needs_decision && !proxy->has_decision) {
        ow_text_printf(why, "The service did not decide on the %s request (%s).",
                       aim->what->fault == OW_FAULT_LATE ? "late" : "second",
                       proxy->last_word ? proxy->last_word : "onceward did not send it");
    } else if (aim->step && made_no_effect(seen, (size_t)(aim->step - aim->intent->steps))) {
        ow_text_add(why, "The service had a fault of its own, and did not commit the write.");
        add_outcome(why, seen->record);
    }
    return why->length > 0;
}

/* Another step that took one write needs no count: the trial did nothing to it. */
static bool finds_gap(const struct ow_observation *seen, struct ow_text *why)
{
    const struct ow_aim *aim = seen->aim;
    for (size_t i = 0; i < aim->intent->step_count; i++) {
        const struct ow_step *step = &aim->intent->steps[i];
        const struct ow_traffic *traffic = &seen->proxy->traffic[i];
        if (!seen->counts[i].gap || (aim->step && step != aim->step && traffic->taken <= 1))
            continue;
        ow_text_printf(why, "The effects of the step %s cannot be counted: %s.", step->name,
                       seen->counts[i].gap);
        if (json_array_size(traffic->results) > 1)
            ow_text_add(why, " Look for a duplicate yourself, since the answers differ.");
        return true;
    }
    return false;
}

/* With no lookup and no contract, that is the right end after a lost answer. */
static bool rightly_waits(const struct ow_observation *seen)
{
    const struct ow_aim *aim = seen->aim;
    return aim->step && !aim->step->lookup &&
           !seen->counts[aim->step - aim->intent->steps].is_by_key &&
           ow_same(ow_json_text(seen->record, "state"), ow_state_names[OW_STATE_UNKNOWN]);
}

const char *ow_hindrance(const struct ow_observation *seen, enum ow_case_result result)
{
    const struct ow_intent *intent = seen->aim->intent;
    if (result == OW_CASE_FAILED)
        return "It fails even with no fault. Mend that first; if the drill's own content is to "
               "blame, give fields with --content.";
    for (size_t i = 0; i < intent->step_count; i++)
        if (intent->steps[i].lookup && seen->counts[i].gap)
            return "A lookup fails even with no fault. Mend that first.";
    return NULL;
}

enum ow_case_result ow_judge(const struct ow_observation *seen, struct ow_text *why)
{
    if (ow_finds_fault(seen, why) || finds_missing_effect(seen, why))
        return OW_CASE_FAILED;
    if (missed_its_aim(seen, why))
        return OW_CASE_NOT_TESTED;
    if (!is_complete(seen->record) && !rightly_waits(seen)) {
        ow_text_add(why, seen->aim->step ? "The operation did not recover."
                                         : "The operation does not complete.");
        add_outcome(why, seen->record);
        return OW_CASE_FAILED;
    }
    return finds_gap(seen, why) ? OW_CASE_NOT_TESTED : OW_CASE_PASSED;
}
