/* How each kind of entry changes the facts. */
#include "core/facts.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "core/pruning.h"

static size_t step_index(struct ow_facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->step_count; i++)
        if (ow_same(facts->steps[i].name, name))
            return i;
    facts->steps = ow_grow(facts->steps, facts->step_count, sizeof *facts->steps);
    facts->steps[facts->step_count] = (struct ow_step_facts){.name = name};
    return facts->step_count++;
}

static void end_doubt(struct ow_facts *facts, size_t step, size_t through_attempt)
{
    for (size_t i = 0; i < facts->attempt_count && i < through_attempt; i++)
        if (facts->attempts[i].step == step)
            facts->attempts[i].in_doubt = false;
}

static void reopen(struct ow_facts *facts)
{
    facts->ended = false;
    facts->released = false;
    facts->closed_at = 0;
}

static void begin_round(struct ow_facts *facts, int64_t at)
{
    for (size_t i = 0; i < facts->step_count; i++)
        facts->steps[i].round = (struct ow_round){0};
    facts->round_checks = 0;
    facts->patient_from_at = at;
    facts->pause = OW_PAUSE_NONE;
}

/* What the client heard is no longer the whole outcome. */
static void outdate_hearing(struct ow_facts *facts)
{
    if (facts->hearing == OW_HEARING_HEARD)
        facts->hearing = OW_HEARING_UNHEARD;
    memset(facts->shown_to, 0, sizeof facts->shown_to);
}

static void apply(struct ow_facts *facts, size_t index, json_t *result, int64_t at)
{
    struct ow_step_facts *step = &facts->steps[index];
    if (step->applied)
        return;
    outdate_hearing(facts);
    step->applied = true;
    step->applied_seq = facts->length;
    step->result = result;
    step->refusal = 0;
    end_doubt(facts, index, SIZE_MAX);
    facts->patient_from_at = at;
    facts->pause = OW_PAUSE_NONE;
    /* `failed` promises that nothing was applied, so late news takes it back. */
    if (facts->ended && facts->end_state == OW_STATE_FAILED)
        reopen(facts);
}

static void add_duplicate(struct ow_facts *facts, json_t *result)
{
    if (!facts->duplicates)
        facts->duplicates = json_array();
    json_array_append_new(facts->duplicates, result ? json_incref(result) : json_object());
}

/* A route and a lookup may name different fields, so only the shared ones are compared. */
static bool same_effect(json_t *left, const json_t *right)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (left, name, value) {
        const json_t *other = json_object_get(right, name);
        if (other && !json_equal(value, other))
            return false;
    }
    return true;
}

static void learn_attempt(struct ow_facts *facts, const struct ow_entry *entry)
{
    size_t index = step_index(facts, entry->step);
    outdate_hearing(facts);
    facts->attempts = ow_grow(facts->attempts, facts->attempt_count, sizeof *facts->attempts);
    facts->attempts[facts->attempt_count++] = (struct ow_attempt){
        .step = index,
        .route = entry->route,
        .contract = entry->contract,
        .plan = facts->plan,
        .worker = entry->worker,
        .began_at = entry->at,
        .deadline_at = entry->until_at,
        .began_clock = entry->clock,
        .is_out = true,
    };
    struct ow_step_facts *step = &facts->steps[index];
    step->item = entry->item;
    step->reaches = entry->reaches;
    step->creates = entry->creates;
    step->last_attempt = facts->attempt_count;
    step->round.sends++;
}

static void learn_applied(struct ow_facts *facts, const struct ow_attempt *attempt,
                          const struct ow_entry *entry)
{
    struct ow_step_facts *step = &facts->steps[attempt->step];
    bool is_second_unguarded =
        step->applied_count > 0 && attempt->contract.kind == OW_CONTRACT_NONE;
    if (step->applied && (is_second_unguarded || !same_effect(entry->result, step->result)))
        add_duplicate(facts, entry->result);
    step->applied_count++;
    apply(facts, attempt->step, entry->result, entry->at);
}

/* An attempt that was given up for lost may get a second verdict: its sender's own, late. */
static void learn_verdict(struct ow_facts *facts, const struct ow_entry *entry)
{
    struct ow_attempt *attempt = &facts->attempts[entry->attempt - 1];
    struct ow_step_facts *step = &facts->steps[attempt->step];
    bool still_matters = !step->applied && (attempt->is_out || attempt->in_doubt);

    attempt->is_late = !attempt->is_out;
    attempt->is_out = false;
    attempt->verdict = entry->verdict;
    attempt->cause = entry->cause;
    attempt->detail = entry->detail;
    attempt->withheld = entry->withheld;
    attempt->ended_at = entry->at;
    attempt->ended_clock = entry->clock;
    attempt->quiet_until_at = entry->until_at;
    attempt->in_doubt = still_matters && entry->verdict == OW_VERDICT_UNKNOWN;
    if (entry->verdict == OW_VERDICT_APPLIED)
        learn_applied(facts, attempt, entry);
    if (!still_matters)
        return;

    step->looked = step->looked_whole = false;
    step->round.looks = 0;
    facts->patient_from_at = entry->at;
    facts->pause = OW_PAUSE_NONE;
    if (entry->verdict == OW_VERDICT_REJECTED || entry->verdict == OW_VERDICT_DENIED) {
        step->refusal = entry->attempt;
        step->only_route = attempt->route;
    }
}

static bool is_known_duplicate(const struct ow_facts *facts, json_t *match, size_t among)
{
    for (size_t i = 0; i < among; i++)
        if (same_effect(match, json_array_get(facts->duplicates, i)))
            return true;
    return false;
}

/* Every match but the step's own effect is a duplicate. */
static void learn_matches(struct ow_facts *facts, size_t index, const struct ow_entry *entry)
{
    apply(facts, index, json_array_get(entry->values, 0), entry->at);
    size_t own = 0;
    size_t i = 0;
    json_t *match = NULL;
    json_array_foreach (entry->values, i, match) {
        if (same_effect(match, facts->steps[index].result)) {
            own = i;
            break;
        }
    }
    size_t known = json_array_size(facts->duplicates);
    json_array_foreach (entry->values, i, match) {
        if (i != own && !is_known_duplicate(facts, match, known))
            add_duplicate(facts, match);
    }
}

/* A credential that may write need not be one that may read, so a denial here stops nothing. */
static void learn_first_lookup(struct ow_facts *facts, size_t index, const struct ow_entry *entry)
{
    struct ow_step_facts *step = &facts->steps[index];
    step->was_asked_first = step->was_asked_first || entry->finding != OW_LOOKUP_FAILED;
    step->round.first_looks++;
    if (entry->finding != OW_LOOKUP_FOUND || step->applied)
        return;
    step->was_there = step->last_attempt == 0;
    step->item = entry->item;
    step->reaches = entry->reaches;
    step->creates = entry->creates;
    learn_matches(facts, index, entry);
}

static void learn_lookup(struct ow_facts *facts, const struct ow_entry *entry)
{
    size_t index = step_index(facts, entry->step);
    struct ow_step_facts *step = &facts->steps[index];
    step->looked_at = ow_later(entry->at, entry->until_at);
    step->lookup_detail = entry->detail ? entry->detail : "";
    if (entry->is_first) {
        learn_first_lookup(facts, index, entry);
        return;
    }
    bool is_whole = entry->finding == OW_LOOKUP_NO_MATCH || entry->finding == OW_LOOKUP_FOUND;
    if (entry->finding != OW_LOOKUP_FAILED)
        step->lookup_denied = !is_whole;
    if (entry->attempt >= step->last_attempt) {
        step->looked = true;
        step->looked_whole = step->looked_whole || is_whole;
        step->round.looks++;
    }
    if (entry->absent_through > 0) {
        end_doubt(facts, index, entry->absent_through);
        facts->pause = OW_PAUSE_NONE;
    }
    if (entry->finding == OW_LOOKUP_FOUND)
        learn_matches(facts, index, entry);
}

static void learn_poll(struct ow_facts *facts, const struct ow_entry *entry)
{
    size_t index = step_index(facts, entry->step);
    struct ow_step_facts *step = &facts->steps[index];
    step->is_polled = true;
    step->job = entry->job;
    step->creates = entry->creates;
    step->looked_at = ow_later(entry->at, entry->until_at);
    step->lookup_detail = entry->detail ? entry->detail : "";
    step->round.looks++;
    if (entry->job == OW_JOB_DONE)
        apply(facts, index, entry->result, entry->at);
}

static void learn_skipped(struct ow_facts *facts, const struct ow_entry *entry)
{
    size_t index = step_index(facts, entry->step);
    apply(facts, index, entry->result, entry->at);
    facts->steps[index].skipped = true;
    facts->steps[index].item = entry->item;
}

static void learn_checks(struct ow_facts *facts, const struct ow_entry *entry)
{
    facts->checks = entry->values;
    facts->checked_at = ow_later(entry->at, entry->until_at);
    if (facts->round_checks == 0) /* Or a service that always says "later" is asked for ever. */
        facts->patient_from_at = ow_later(facts->patient_from_at, entry->until_at);
    facts->round_checks++;
    if (ow_facts_open(facts) && entry->reaches > facts->checked_level) {
        facts->checked_level = entry->reaches;
        facts->pause = OW_PAUSE_NONE;
    }
    if (entry->is_recheck && facts->complete) {
        facts->checked_level = entry->reaches;
        facts->recoveries += facts->has_lapsed && entry->reaches != OW_REACHED_NOTHING;
        facts->has_lapsed = entry->reaches == OW_REACHED_NOTHING;
    }
    if (entry->reaches == OW_REACHED_NOTHING)
        return;
    facts->passed_at = entry->at;
    if (entry->result)
        facts->checked_result = entry->result;
}

static void learn_resumed(struct ow_facts *facts, const struct ow_entry *entry)
{
    /* A rejection that was believed is tried again. One that follows doubt stays. */
    if (facts->pause == OW_PAUSE_STEP_REJECTED)
        for (size_t i = 0; i < facts->step_count; i++)
            facts->steps[i].refusal = 0;
    begin_round(facts, entry->at);
}

static void learn_resolved(struct ow_facts *facts, const struct ow_entry *entry)
{
    size_t index = step_index(facts, entry->step);
    struct ow_step_facts *step = &facts->steps[index];
    if (entry->verdict == OW_VERDICT_APPLIED && !step->applied) {
        apply(facts, index, entry->result, entry->at);
        step->is_by_hand = true;
    }
    end_doubt(facts, index, SIZE_MAX);
    reopen(facts); /* If it was abandoned. */
    /* An operator has seen the destination, which stands for a lookup that read all of it. */
    step->looked = step->looked_whole = true;
    step->lookup_denied = false;
    begin_round(facts, entry->at);
}

/* The step stays applied. What the wrong result has stopped goes on, as after a resume. */
static void learn_corrected(struct ow_facts *facts, const struct ow_entry *entry)
{
    size_t index = step_index(facts, entry->step);
    facts->steps[index].result = entry->result;
    if (ow_facts_open(facts))
        learn_resumed(facts, entry);
}

/* If nothing was built on them, they are decided anew, by what the subject is now. */
static void forget_skips(struct ow_facts *facts)
{
    for (size_t i = 0; i < facts->step_count; i++)
        if (facts->steps[i].applied && !facts->steps[i].skipped)
            return;
    for (size_t i = 0; i < facts->step_count; i++)
        if (facts->steps[i].skipped)
            facts->steps[i] = (struct ow_step_facts){.name = facts->steps[i].name,
                                                     .only_route = facts->steps[i].only_route};
}

static void learn_retried(struct ow_facts *facts, const struct ow_entry *entry)
{
    if (facts->released)
        forget_skips(facts);
    for (size_t i = 0; i < facts->step_count; i++)
        facts->steps[i].was_asked_first = false;
    if (!ow_same(facts->plan, entry->plan))
        facts->approved_plan = facts->unused_fields = NULL;
    facts->plan = entry->plan;
    facts->planned_steps = entry->steps;
    /* A person may have ended it while a rejection was still to be checked. */
    if (facts->ended && !facts->end_by)
        for (size_t i = 0; i < facts->step_count; i++)
            facts->steps[i].refusal = 0;
    reopen(facts);
    learn_resumed(facts, entry);
}

static void learn_ended(struct ow_facts *facts, const struct ow_entry *entry)
{
    facts->ended = true;
    facts->end_state = entry->state;
    facts->end_by = entry->by;
    facts->end_detail = entry->detail;
    facts->closed_at = entry->at;
    facts->pause = OW_PAUSE_NONE;
    if (entry->by)
        facts->approved_plan = NULL;
}

static void learn_restored(struct ow_facts *facts, const struct ow_entry *entry)
{
    facts->may_be_behind = true;
    if (!entry->step) {
        for (size_t i = 0; i < facts->step_count; i++)
            facts->steps[i].is_presumed_sent = false;
        return;
    }
    learn_attempt(facts, entry);
    learn_verdict(facts, &(struct ow_entry){.at = entry->at,
                                            .attempt = facts->attempt_count,
                                            .verdict = OW_VERDICT_UNKNOWN,
                                            .detail = entry->detail});
    facts->steps[step_index(facts, entry->step)].is_presumed_sent = true;
    begin_round(facts, entry->at);
}

static bool makes_sense(const struct ow_facts *facts, const struct ow_entry *entry)
{
    switch (entry->kind) {
    case OW_ENTRY_ACCEPTED: return entry->items <= OW_STEP_ITEMS_MAX;
    case OW_ENTRY_VERDICT: return entry->attempt >= 1 && entry->attempt <= facts->attempt_count;
    case OW_ENTRY_ATTEMPT: return entry->step && entry->route;
    case OW_ENTRY_RESTORED: return !entry->step || entry->route;
    case OW_ENTRY_PRUNED: return facts->length == 0;
    case OW_ENTRY_LOOKUP:
    case OW_ENTRY_POLLED:
    case OW_ENTRY_SKIPPED:
    case OW_ENTRY_CORRECTED:
    case OW_ENTRY_RESOLVED: return entry->step != NULL;
    default: return true;
    }
}

bool ow_is_about_hearing(enum ow_entry_kind kind)
{
    return kind == OW_ENTRY_AWAITED || kind == OW_ENTRY_UNHEARD || kind == OW_ENTRY_HEARD ||
           kind == OW_ENTRY_SHOWN;
}

bool ow_facts_learn(struct ow_facts *facts, const struct ow_entry *entry)
{
    if (!makes_sense(facts, entry))
        return false;
    facts->length++;
    facts->deferral = entry->kind == OW_ENTRY_DEFERRED ? entry->detail : NULL;
    if (!ow_is_about_hearing(entry->kind))
        facts->updated_at = ow_later(facts->updated_at, entry->at);
    if (entry->about && !facts->about)
        facts->about = json_object();
    json_object_update(facts->about, entry->about);
    switch (entry->kind) {
    case OW_ENTRY_ACCEPTED:
        facts->created_at = facts->patient_from_at = entry->at;
        facts->plan = entry->plan;
        facts->planned_steps = entry->steps;
        facts->item_count = entry->items;
        facts->distinct_from = entry->values;
        facts->unused_fields = entry->detail;
        facts->account = entry->account;
        facts->barred_by = entry->barred_by;
        facts->is_rerun = entry->is_rerun;
        break;
    case OW_ENTRY_ATTEMPT:
        learn_attempt(facts, entry);
        /* This step had not been applied, so no later one was sent. */
        facts->may_be_behind = false;
        break;
    case OW_ENTRY_VERDICT: learn_verdict(facts, entry); break;
    case OW_ENTRY_LOOKUP: learn_lookup(facts, entry); break;
    case OW_ENTRY_SKIPPED: learn_skipped(facts, entry); break;
    case OW_ENTRY_CHECKS: learn_checks(facts, entry); break;
    case OW_ENTRY_POLLED: learn_poll(facts, entry); break;
    case OW_ENTRY_DEFERRED: facts->deferred_until_at = entry->until_at; break;
    case OW_ENTRY_PAUSED: facts->pause = entry->pause; break;
    case OW_ENTRY_RESUMED: learn_resumed(facts, entry); break;
    case OW_ENTRY_APPROVED:
        facts->approved_plan = entry->plan;
        facts->approved_until_at = entry->until_at;
        learn_resumed(facts, entry);
        break;
    case OW_ENTRY_RESOLVED: learn_resolved(facts, entry); break;
    case OW_ENTRY_CORRECTED: learn_corrected(facts, entry); break;
    case OW_ENTRY_RETRIED: learn_retried(facts, entry); break;
    case OW_ENTRY_RELEASED: facts->released = true; break;
    case OW_ENTRY_COMPLETED:
        facts->complete = true;
        facts->closed_at = entry->at;
        facts->watched_until_at = entry->until_at;
        break;
    case OW_ENTRY_UNWATCHED: facts->is_unwatched = true; break;
    case OW_ENTRY_ENDED: learn_ended(facts, entry); break;
    case OW_ENTRY_ACKNOWLEDGED:
        facts->acknowledged_duplicates = json_array_size(facts->duplicates);
        break;
    case OW_ENTRY_AWAITED:
        facts->hearing = OW_HEARING_AWAITED;
        facts->listener = entry->worker;
        facts->awaited_at = entry->at;
        break;
    case OW_ENTRY_UNHEARD: facts->hearing = OW_HEARING_UNHEARD; break;
    case OW_ENTRY_HEARD:
        facts->hearing = OW_HEARING_HEARD;
        facts->heard_after_ms = entry->at - facts->awaited_at;
        break;
    case OW_ENTRY_SHOWN:
        memmove(facts->shown_to + 1, facts->shown_to,
                sizeof facts->shown_to - sizeof entry->worker);
        facts->shown_to[0] = entry->worker;
        break;
    case OW_ENTRY_SET_APART: facts->is_set_apart = true; break;
    case OW_ENTRY_RESTORED: learn_restored(facts, entry); break;
    case OW_ENTRY_PRUNED: return ow_facts_recall(facts, entry);
    }
    return true;
}
