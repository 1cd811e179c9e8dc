#include "core/doubt.h"

#include "base/clock.h"
#include "base/text.h"

/* It has been set back, and by how much is not known. */
static bool is_before_evidence(const struct ow_facts *facts, int64_t now)
{
    return now + OW_SECOND_MS < facts->updated_at;
}

/* Within one plan, a shared `scope` says that two routes send one key to one service. Another plan
 * may spell the key otherwise, or send it elsewhere. */
static bool is_same_key(const struct ow_facts *facts, const struct ow_attempt *doubt,
                        const struct ow_contract *again)
{
    const struct ow_contract *before = &doubt->contract;
    return ow_same(before->scope, again->scope) &&
           (ow_same(doubt->plan, facts->plan) ||
            (before->fingerprint && ow_same(before->fingerprint, again->fingerprint)));
}

static bool covers(const struct ow_facts *facts, const struct ow_attempt *doubt,
                   const struct ow_route *route, int64_t now, struct ow_clock clock)
{
    const struct ow_contract *before = &doubt->contract;
    const struct ow_contract *again = &route->contract;
    int64_t began_at =
        ow_earlier(doubt->began_at, ow_clock_translate(doubt->began_at, doubt->began_clock, clock));
    if (before->kind != again->kind)
        return false;
    switch (again->kind) {
    case OW_CONTRACT_NONE: return false;
    case OW_CONTRACT_NATURAL: return true;
    case OW_CONTRACT_KEY:
        return is_same_key(facts, doubt, again) && !is_before_evidence(facts, now) &&
               now + route->call.timeout_ms <
                   began_at + ow_earlier(before->lifetime_ms, again->lifetime_ms);
    }
    abort();
}

bool ow_resend_is_safe(const struct ow_facts *facts, const struct ow_route *route, int64_t now,
                       struct ow_clock clock)
{
    for (size_t i = 0; i < facts->attempt_count; i++)
        if (facts->attempts[i].in_doubt && !covers(facts, &facts->attempts[i], route, now, clock))
            return false;
    return true;
}

/* A rejection that came while the next attempt was out is still to be checked if that is denied. */
static bool was_rejected(const struct ow_facts *facts, const struct ow_attempt *refused)
{
    for (const struct ow_attempt *earlier = facts->attempts; earlier < refused; earlier++)
        if (earlier->step == refused->step && earlier->is_late &&
            earlier->verdict == OW_VERDICT_REJECTED)
            return true;
    return refused->verdict == OW_VERDICT_REJECTED;
}

bool ow_rejection_is_unchecked(const struct ow_facts *facts, const struct ow_step_facts *known,
                               const struct ow_intent *intent)
{
    if (!known->refusal || !was_rejected(facts, &facts->attempts[known->refusal - 1]))
        return false;
    const struct ow_step *step = ow_intent_step(intent, known->name);
    /* A withheld write was not applied: its one look is for an effect from another ledger. */
    bool is_checked =
        facts->attempts[known->refusal - 1].withheld ? known->looked : known->looked_whole;
    return step && step->lookup && !is_checked;
}

size_t ow_attempts_looked_at(const struct ow_facts *facts, const struct ow_look *look)
{
    const struct ow_step_facts *known = ow_facts_step(facts, look->step->name);
    size_t refusal = known ? known->refusal : 0;
    if (refusal == 0 || refusal > look->attempts_before)
        return look->attempts_before;
    /* No lookup begins while an attempt is out, so only a late verdict can overtake one. */
    const struct ow_attempt *refused = &facts->attempts[refusal - 1];
    int64_t came_at =
        ow_later(refused->ended_at,
                 ow_clock_translate(refused->ended_at, refused->ended_clock, look->clock));
    bool came_since = refused->is_late && came_at >= look->began_at;
    return came_since ? refusal - 1 : look->attempts_before;
}

/* The latest that the request can have ended, by `clock`. After a restart, the wall clock may show
 * anything, and only the time since the restart is known to have passed. */
static int64_t ended_by(const struct ow_attempt *attempt, struct ow_clock clock)
{
    int64_t ended_at = ow_clock_translate(attempt->ended_at, attempt->ended_clock, clock);
    if (attempt->ended_clock.boot != 0 && attempt->ended_clock.boot != clock.boot)
        ended_at = ow_later(ended_at, clock.booted_at);
    int64_t quiet_until_at =
        ow_later(ow_clock_translate(attempt->quiet_until_at, attempt->began_clock, clock),
                 ow_clock_translate(attempt->quiet_until_at, attempt->ended_clock, clock));
    return ow_later(ended_at, quiet_until_at);
}

size_t ow_absent_through(const struct ow_facts *facts, const struct ow_intent *intent,
                         const struct ow_look *look)
{
    const struct ow_lookup *lookup = look->step->lookup;
    if (look->finding != OW_LOOKUP_NO_MATCH || !lookup->proves_absence)
        return 0;

    size_t through = 0;
    for (size_t i = 0; i < look->attempts_before; i++) {
        const struct ow_attempt *attempt = &facts->attempts[i];
        if (!attempt->in_doubt)
            continue;
        int64_t ended_at = ended_by(attempt, look->clock);
        /* The lookup of another plan may be asking in another place, or for another mark. */
        if (!ow_same(facts->steps[attempt->step].name, look->step->name) ||
            !ow_same(attempt->plan, intent->plan.text) ||
            look->began_at < ended_at + lookup->absence_after_ms)
            break;
        through = i + 1;
    }
    return through;
}
