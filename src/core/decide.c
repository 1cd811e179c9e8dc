#include "core/decide.h"

#include "base/text.h"
#include "core/doubt.h"
#include "core/restoring.h"
#include "core/watch.h"

/* Everything that one decision about one step reads. */
struct situation {
    const struct ow_facts *facts;
    const struct ow_intent *intent;
    const struct ow_surroundings *around;
    const struct ow_step *step;
    const struct ow_step_facts *known;
};

static struct ow_decision record(const struct situation *it, struct ow_entry entry)
{
    entry.at = it->around->now;
    return (struct ow_decision){.move = OW_MOVE_RECORD, .entry = entry};
}

static struct ow_decision pause_for(const struct situation *it, enum ow_pause reason)
{
    return record(it, (struct ow_entry){.kind = OW_ENTRY_PAUSED,
                                        .pause = reason,
                                        .step = it->step ? it->step->name : NULL});
}

static struct ow_decision end_as(const struct situation *it, enum ow_state state,
                                 const char *detail)
{
    return record(it, (struct ow_entry){.kind = OW_ENTRY_ENDED, .state = state, .detail = detail});
}

static struct ow_decision not_before(const struct situation *it, int64_t at,
                                     struct ow_decision decision)
{
    return it->around->now < at ? (struct ow_decision){.move = OW_MOVE_WAIT, .until_at = at}
                                : decision;
}

static int64_t delay_after(const struct ow_retry *retry, size_t tries)
{
    int64_t delay_ms = retry->first_delay_ms;
    for (; tries > 1 && delay_ms > 0 && delay_ms < retry->max_delay_ms; tries--)
        delay_ms *= 2;
    return ow_earlier(delay_ms, retry->max_delay_ms);
}

/* Asks at once, then after doubling delays, and one last time when patience ends. */
static struct ow_decision keep_asking(const struct situation *it, enum ow_move move, size_t tries,
                                      int64_t last_at, enum ow_pause otherwise)
{
    struct ow_decision ask = {.move = move, .step = it->step};
    const struct ow_poll *poll = it->step ? it->step->poll : NULL;
    int64_t patient_until_at =
        it->facts->patient_from_at + (poll ? poll->patience_ms : it->intent->retry.patience_ms);
    if (tries == 0)
        return ask;
    if (last_at >= patient_until_at)
        return pause_for(it, otherwise);
    int64_t next_at = last_at + delay_after(&it->intent->retry, tries);
    return not_before(it, ow_earlier(next_at, patient_until_at), ask);
}

static struct ow_decision keep_looking(const struct situation *it, enum ow_pause otherwise)
{
    const struct ow_step_facts *known = it->known;
    if (!it->step->lookup)
        return pause_for(it, otherwise);
    if (known->lookup_denied && known->round.looks > 0)
        return pause_for(it, OW_PAUSE_LOOKUP_DENIED);
    return keep_asking(it, OW_MOVE_LOOK, known->round.looks, known->looked_at, otherwise);
}

/* The round's sends are the latest attempts. */
static bool had_its_turn(const struct situation *it, const struct ow_route *route)
{
    for (size_t i = 1; i <= it->known->round.sends; i++)
        if (ow_same(it->facts->attempts[it->known->last_attempt - i].route, route->name))
            return true;
    return false;
}

/* A route that has not yet had its turn in this round is tried at once. */
static int64_t earliest_send_at(const struct situation *it, const struct ow_route *route)
{
    const struct ow_step_facts *known = it->known;
    if (known->last_attempt == 0)
        return 0;
    const struct ow_attempt *last = &it->facts->attempts[known->last_attempt - 1];
    /* A repeat that a contract covers need not wait for a request that may still be running. */
    bool is_covered = last->in_doubt && last->quiet_until_at == last->deadline_at;
    int64_t quiet_until_at = is_covered ? 0 : last->quiet_until_at;
    if (!had_its_turn(it, route))
        return quiet_until_at;
    return ow_later(quiet_until_at,
                    last->ended_at + delay_after(&it->intent->retry, known->round.sends));
}

static struct ow_decision send_over(const struct situation *it, const struct ow_route *route)
{
    struct ow_decision send = {
        .move = OW_MOVE_SEND,
        .step = it->step,
        .route = route,
        .entry = {.kind = OW_ENTRY_ATTEMPT,
                  .at = it->around->now,
                  .until_at = it->around->now + route->call.timeout_ms,
                  .attempt = it->facts->attempt_count + 1,
                  .worker = it->around->worker,
                  .step = it->step->name,
                  .item = it->step->item,
                  .route = route->name,
                  .contract = route->contract,
                  .reaches = it->step->reaches,
                  .creates = it->step->creates},
    };
    if (route->contract.kind == OW_CONTRACT_KEY || it->step->lookup)
        send.entry.clock = it->around->clock;
    /* A client cannot be put off, and does its own waiting. */
    return it->intent->is_relayed ? send : not_before(it, earliest_send_at(it, route), send);
}

/* NULL if none may be used now. */
static const struct ow_route *choose_route(const struct situation *it)
{
    const struct ow_surroundings *around = it->around;
    if (!it->intent->is_relayed)
        return ow_route_choose(it->facts, it->step, around->denials, around->now, around->clock);
    return ow_facts_first_doubt(it->facts) ? NULL : around->client_route;
}

/* What a person must give before anything more is sent. */
static enum ow_pause missing_consent(const struct situation *it)
{
    if (!ow_same(it->facts->plan, it->intent->plan.text))
        return OW_PAUSE_PLAN_CHANGED;
    if (ow_approval_is_missing(it->facts, it->intent, it->around->now))
        return OW_PAUSE_APPROVAL;
    return OW_PAUSE_NONE;
}

static bool has_sends_left(const struct situation *it)
{
    return it->known->round.sends < it->intent->retry.attempts;
}

static struct ow_decision in_doubt(const struct situation *it)
{
    const struct ow_surroundings *around = it->around;
    const struct ow_step_facts *known = it->known;
    if (it->step->lookup && (known->round.looks == 0 || known->lookup_denied))
        return keep_looking(it, OW_PAUSE_DOUBT);

    const struct ow_route *route = choose_route(it);
    if (!route || known->refusal || !around->permitted || around->overtaken || !has_sends_left(it))
        return keep_looking(it, OW_PAUSE_DOUBT);
    enum ow_pause consent = missing_consent(it);
    return consent == OW_PAUSE_NONE ? send_over(it, route) : keep_looking(it, consent);
}

static struct ow_decision after_refusal(const struct situation *it)
{
    const struct ow_attempt *refused = &it->facts->attempts[it->known->refusal - 1];
    if (ow_rejection_is_unchecked(it->facts, it->known, it->intent))
        return keep_looking(it, OW_PAUSE_REJECTION_UNCHECKED);
    if (refused->verdict == OW_VERDICT_DENIED)
        return end_as(it, OW_STATE_DENIED, NULL);
    if (ow_facts_reached(it->facts) == OW_REACHED_NOTHING)
        return end_as(it, OW_STATE_FAILED, NULL);
    return pause_for(it, OW_PAUSE_STEP_REJECTED);
}

static struct ow_decision skip(const struct situation *it)
{
    return record(it, (struct ow_entry){.kind = OW_ENTRY_SKIPPED,
                                        .step = it->step->name,
                                        .item = it->step->item,
                                        .result = it->around->created,
                                        .detail = it->step->item ? "the destination has it already"
                                                                 : "the subject exists already"});
}

static bool must_ask_first(const struct situation *it)
{
    const struct ow_lookup *lookup = it->step->first_lookup;
    return lookup && it->around->is_ledger_new && !it->known->was_asked_first &&
           !(lookup->is_optional && it->known->round.first_looks > 0);
}

static struct ow_decision ask_first(const struct situation *it)
{
    const struct ow_decision ask = {.move = OW_MOVE_LOOK, .step = it->step, .entry.is_first = true};
    size_t tries = it->known->round.first_looks;
    if (tries >= it->intent->retry.attempts)
        return pause_for(it, OW_PAUSE_FIRST_LOOKUP_FAILED);
    return not_before(
        it, it->known->looked_at + (tries ? delay_after(&it->intent->retry, tries) : 0), ask);
}

static struct ow_decision without_doubt(const struct situation *it)
{
    const struct ow_surroundings *around = it->around;
    bool exists = (it->step->creates || it->step->item) && around->created;
    /* Whatever stops it now, it may have gone past this step since the backup. */
    if (exists && it->facts->may_be_behind)
        return skip(it);
    if (!around->permitted)
        return end_as(it, OW_STATE_DENIED, "its caller no longer has the permission");
    if (around->overtaken)
        return end_as(it, OW_STATE_SUPERSEDED, "a newer operation on its subject has been sent");
    enum ow_pause consent = missing_consent(it);
    if (consent != OW_PAUSE_NONE)
        return pause_for(it, consent);

    if (exists)
        return skip(it);
    if (it->step->creates && around->subject_busy)
        return pause_for(it, OW_PAUSE_SUBJECT_BUSY);
    if (it->step->lookup && it->known->lookup_denied)
        return keep_looking(it, OW_PAUSE_LOOKUP_DENIED);
    if (must_ask_first(it))
        return ask_first(it);
    const struct ow_route *route = choose_route(it);
    if (it->intent->is_relayed && !route && it->facts->attempt_count == 0)
        return pause_for(it, OW_PAUSE_CLIENT);
    if (it->intent->is_relayed)
        return route ? send_over(it, route) : end_as(it, OW_STATE_FAILED, NULL);
    if (!has_sends_left(it))
        return pause_for(it, OW_PAUSE_ATTEMPTS_USED);
    if (!route)
        return end_as(it, OW_STATE_DENIED, "a denial stands against the route that it would use");
    return send_over(it, route);
}

/* Nothing is sent, so it needs no consent. */
static struct ow_decision await_job(const struct situation *it)
{
    const struct ow_step_facts *known = it->known;
    if (!ow_same(it->facts->plan, it->intent->plan.text))
        return pause_for(it, OW_PAUSE_PLAN_CHANGED);
    if (it->step->creates && it->around->created)
        return skip(it);
    if (known->job == OW_JOB_FAILED && known->round.looks > 0)
        return pause_for(it, OW_PAUSE_JOB_FAILED);
    return keep_asking(it, OW_MOVE_LOOK, known->round.looks, known->looked_at,
                       OW_PAUSE_JOB_UNFINISHED);
}

static struct ow_decision after_the_steps(const struct situation *it)
{
    const struct ow_facts *facts = it->facts;
    if (it->intent->check.kind == OW_CHECK_NONE || facts->checked_level != OW_REACHED_NOTHING)
        return record(it, (struct ow_entry){.kind = OW_ENTRY_COMPLETED,
                                            .until_at = it->around->watch_until_at});
    return keep_asking(it, OW_MOVE_CHECK, facts->round_checks, facts->checked_at,
                       OW_PAUSE_CHECKS_FAIL);
}

static struct ow_decision watch(const struct situation *it)
{
    if (it->around->overtaken || it->intent->check.kind == OW_CHECK_NONE)
        return record(it, (struct ow_entry){.kind = OW_ENTRY_UNWATCHED});
    return not_before(it, ow_watch_due_at(it->facts),
                      (struct ow_decision){.move = OW_MOVE_CHECK, .entry.is_recheck = true});
}

const struct ow_step *ow_next_step(const struct ow_facts *facts, const struct ow_intent *intent)
{
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    if (doubt)
        return ow_intent_step(intent, facts->steps[doubt->step].name);
    if (!ow_same(facts->plan, intent->plan.text) && ow_facts_all_applied(facts))
        return NULL;
    for (size_t i = 0; i < intent->step_count; i++) {
        const struct ow_step *copies = intent->steps[i].copies;
        const struct ow_step *first = copies ? copies : &intent->steps[i];
        const struct ow_step *end = first + (copies ? facts->item_count : 1);
        for (const struct ow_step *step = first; step < end; step++) {
            const struct ow_step_facts *known = ow_facts_step(facts, step->name);
            if (!known || !known->applied)
                return step;
        }
    }
    return NULL;
}

/* A step whose lookup runs even after an applied answer, and has not yet, or was denied. */
static const struct ow_step *step_to_count(const struct ow_facts *facts,
                                           const struct ow_intent *intent)
{
    for (size_t i = 0; i < intent->step_count; i++) {
        const struct ow_step *step = &intent->steps[i];
        const struct ow_step_facts *known = ow_facts_step(facts, step->name);
        if (!step->lookup || !step->lookup->always || !known || !known->applied_count)
            continue;
        if (!known->looked || (known->lookup_denied && known->last_attempt == facts->attempt_count))
            return step;
    }
    return NULL;
}

static struct ow_decision count_effects(struct situation it, const struct ow_step *step)
{
    const struct ow_step_facts *known = ow_facts_step(it.facts, step->name);
    it.step = step;
    if (known->looked && known->round.looks > 0)
        return pause_for(&it, OW_PAUSE_LOOKUP_DENIED);
    return (struct ow_decision){.move = OW_MOVE_LOOK, .step = step};
}

struct ow_decision ow_decide(const struct ow_facts *facts, const struct ow_intent *intent,
                             const struct ow_surroundings *around)
{
    static const struct ow_step_facts untouched = {0};
    if (ow_is_watched(facts))
        return watch(&(struct situation){facts, intent, around, NULL, &untouched});
    if (!ow_facts_open(facts) || facts->pause != OW_PAUSE_NONE)
        return (struct ow_decision){.move = OW_MOVE_STOP};
    if (ow_facts_attempt_out(facts))
        return (struct ow_decision){.move = OW_MOVE_AWAIT_VERDICT};

    bool has_doubt = ow_facts_first_doubt(facts) != NULL;
    struct situation it = {facts, intent, around, ow_next_step(facts, intent), &untouched};
    struct ow_entry presumed;
    if (it.step && ow_may_have_been_sent(facts, it.step, around->now, &presumed))
        return record(&it, presumed);
    const struct ow_step *to_count = step_to_count(facts, intent);
    if (to_count)
        return count_effects(it, to_count);

    if (!it.step && has_doubt)
        return pause_for(&it, OW_PAUSE_DOUBT);
    if (!it.step && !ow_same(facts->plan, intent->plan.text) && !ow_facts_all_applied(facts))
        return pause_for(&it, OW_PAUSE_PLAN_CHANGED);
    if (!it.step)
        return after_the_steps(&it);

    const struct ow_step_facts *known = ow_facts_step(facts, it.step->name);
    it.known = known ? known : &untouched;
    if (has_doubt)
        return in_doubt(&it);
    if (it.step->poll)
        return await_job(&it);
    return it.known->refusal ? after_refusal(&it) : without_doubt(&it);
}

/* Whether the request may go on until its deadline. A child does not die with onceward, and a
 * sender that vanished may not have died at all. */
static bool may_go_on(const struct ow_facts *facts, const struct ow_intent *intent,
                      enum ow_sender sender)
{
    if (sender == OW_SENDER_VANISHED)
        return true;
    if (!intent || !ow_same(facts->plan, intent->plan.text)) /* Its transport is not known. */
        return true;
    const struct ow_attempt *out = ow_facts_attempt_out(facts);
    const struct ow_step *step = ow_intent_step(intent, facts->steps[out->step].name);
    for (size_t i = 0; step && i < step->route_count; i++)
        if (ow_same(step->routes[i].name, out->route))
            return step->routes[i].call.transport == OW_TRANSPORT_EXEC ||
                   step->routes[i].call.transport == OW_TRANSPORT_MCP;
    return true;
}

bool ow_attempt_is_lost(const struct ow_facts *facts, const struct ow_intent *intent,
                        enum ow_sender sender, int64_t now, struct ow_clock clock,
                        struct ow_entry *verdict)
{
    static const char *const details[] = {
        [OW_SENDER_DIED] = "the process that sent it died before recording an answer",
        [OW_SENDER_LIVES] = "the process that sent it recorded no answer in time",
        [OW_SENDER_VANISHED] =
            "the process that sent it died, or lost the ledger, before recording an answer",
    };
    const struct ow_attempt *out = ow_facts_attempt_out(facts);
    if (!out ||
        (sender == OW_SENDER_LIVES &&
         now < ow_clock_translate(out->deadline_at, out->began_clock, clock) + OW_VERDICT_GRACE_MS))
        return false;
    const char *step = facts->steps[out->step].name;
    *verdict = (struct ow_entry){
        .kind = OW_ENTRY_VERDICT,
        .at = now,
        .until_at = may_go_on(facts, intent, sender) ? out->deadline_at : 0,
        .attempt = facts->attempt_count,
        .step = step,
        .route = out->route,
        .verdict = OW_VERDICT_UNKNOWN,
        .detail = details[sender],
        .clock = clock,
    };
    return true;
}

bool ow_needs_approval(const struct ow_facts *facts, const struct ow_intent *intent)
{
    return intent->needs_approval || facts->barred_by;
}

bool ow_approval_is_missing(const struct ow_facts *facts, const struct ow_intent *intent,
                            int64_t now)
{
    return ow_needs_approval(facts, intent) &&
           !(ow_same(facts->approved_plan, intent->plan.text) && now < facts->approved_until_at);
}

enum ow_level ow_checks_prove(enum ow_check_kind kind, const json_t *checks)
{
    enum ow_level level =
        kind == OW_CHECK_ARTICLE ? OW_REACHED_PUBLICLY_VERIFIED : OW_REACHED_CONFIRMED;
    size_t index = 0;
    const json_t *check = NULL;
    json_array_foreach (checks, index, check) {
        if (!json_is_true(json_object_get(check, "ok")))
            return OW_REACHED_NOTHING;
        if (json_is_true(json_object_get(check, "skipped")))
            level = OW_REACHED_CONFIRMED;
    }
    return json_array_size(checks) > 0 ? level : OW_REACHED_NOTHING;
}
