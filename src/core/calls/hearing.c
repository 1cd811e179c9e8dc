#include "core/calls/hearing.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "core/hold.h"
#include "core/relay.h"
#include "core/subject.h"

/* Of each kind, only the newest are weighed. Lost tool calls are all weighed, as unheard ones. */
enum { CONTESTED_MAX = 500, UNEXPLAINED_MAX = 20, IDENTICAL_MAX = 4 };

enum row {
    UNSENT,
    RUNNING_AWAITED,
    RUNNING_UNHEARD,
    SUCCEEDED_HEARD,
    SUCCEEDED_AWAITED, /* The answer is on its way to a client that waits. */
    SUCCEEDED_UNHEARD,
    ERROR_HEARD,
    ERROR_UNHEARD,
    LOST,
    OVER,
};

static const struct {
    enum ow_ruling identical;
    enum ow_ruling other;
} table[] = {
    [UNSENT] = {OW_RULING_GOES_ON, OW_RULING_NEW},
    [RUNNING_AWAITED] = {OW_RULING_JOINS, OW_RULING_NEW},
    [RUNNING_UNHEARD] = {OW_RULING_JOINS, OW_RULING_HELD},
    [SUCCEEDED_HEARD] = {OW_RULING_REPLAYS, OW_RULING_NEW},
    [SUCCEEDED_AWAITED] = {OW_RULING_REPLAYS, OW_RULING_NEW},
    [SUCCEEDED_UNHEARD] = {OW_RULING_REPLAYS, OW_RULING_HELD_ONCE},
    [ERROR_HEARD] = {OW_RULING_HELD, OW_RULING_NEW},
    [ERROR_UNHEARD] = {OW_RULING_HELD, OW_RULING_HELD_ONCE},
    [LOST] = {OW_RULING_HELD, OW_RULING_HELD},
    [OVER] = {OW_RULING_NEW, OW_RULING_NEW},
};

enum ow_account_match ow_accounts_match(const char *left, const char *right)
{
    if (!left || !right || ow_same(left, right))
        return OW_ACCOUNT_SAME;
    return strncmp(left, right, strcspn(left, "-")) == 0 ? OW_ACCOUNT_SAME_PLACE : OW_ACCOUNT_OTHER;
}

bool ow_call_was_shown(const struct ow_facts *facts, int64_t worker)
{
    for (size_t i = 0; worker != 0 && i < OW_SHOWN_MAX; i++)
        if (facts->shown_to[i] == worker)
            return true;
    return false;
}

bool ow_call_was_slow(const struct ow_facts *facts, const struct ow_hearing_rules *rules)
{
    const struct ow_attempt *last =
        facts->attempt_count > 0 ? &facts->attempts[facts->attempt_count - 1] : NULL;
    return rules->slow_ms > 0 && last && last->ended_at - last->began_at >= rules->slow_ms;
}

static bool has_succeeded(const struct ow_facts *facts)
{
    return facts->complete || (ow_is_relayed(facts) && ow_facts_all_applied(facts));
}

bool ow_call_hands_on_keys(const struct ow_facts *facts)
{
    /* A service may keep its refusal under the key, and give it again after the cause is mended. */
    return !has_succeeded(facts) && (facts->attempt_count == 0 || !facts->steps[0].refusal);
}

static enum row row_of(const struct ow_earlier_call *earlier, const struct ow_hearing_rules *rules,
                       int64_t now)
{
    const struct ow_facts *facts = earlier->facts;
    const struct ow_attempt *out = ow_facts_attempt_out(facts);
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    bool may_have_left =
        earlier->is_carried && out && rules->slow_ms > 0 && now - out->began_at >= rules->slow_ms;
    bool is_awaited =
        facts->hearing == OW_HEARING_AWAITED && earlier->listener_lives && !may_have_left;
    bool is_heard = facts->hearing == OW_HEARING_HEARD || facts->hearing == OW_HEARING_NO_CALL ||
                    ow_call_was_shown(facts, earlier->asker);
    bool has_error = earlier->has_tool_error && !(doubt && doubt->cause == OW_CAUSE_DOUBT);
    if (facts->ended && !ow_facts_abandoned(facts))
        return OVER;
    if (ow_is_relayed(facts) && facts->attempt_count == 0)
        return UNSENT;
    if (has_succeeded(facts))
        return is_heard ? SUCCEEDED_HEARD : is_awaited ? SUCCEEDED_AWAITED : SUCCEEDED_UNHEARD;
    if ((facts->ended || doubt) && !has_error)
        return LOST;
    if (has_error)
        return is_heard || is_awaited ? ERROR_HEARD : ERROR_UNHEARD;
    return is_heard || is_awaited ? RUNNING_AWAITED : RUNNING_UNHEARD;
}

/* Hearing and naming a call do not keep its holds alive. */
static int64_t last_news_at(const struct ow_facts *facts, int64_t now)
{
    if (ow_facts_attempt_out(facts))
        return now;
    int64_t at = ow_later(facts->created_at, facts->closed_at);
    for (size_t i = 0; i < facts->attempt_count; i++) {
        const struct ow_attempt *attempt = &facts->attempts[i];
        /* A dead sender's attempt is given its verdict whenever somebody comes across it. */
        at = ow_later(at, ow_earlier(attempt->ended_at, attempt->deadline_at));
    }
    return at;
}

/* For how long a success that was heard still answers an identical call. */
static int64_t replay_window_ms(const struct ow_earlier_call *earlier,
                                const struct ow_hearing_rules *rules)
{
    const struct ow_facts *facts = earlier->facts;
    bool may_be_dropped = rules->slow_ms > 0 && facts->heard_after_ms >= rules->slow_ms &&
                          !facts->is_rerun && !ow_call_was_shown(facts, earlier->asker);
    /* The call that was set apart from it answers now. */
    if (facts->is_set_apart || earlier->account == OW_ACCOUNT_OTHER)
        return 0;
    return ow_later(rules->repeat_window_ms, may_be_dropped ? OW_RERUN_WINDOW_MS : 0);
}

static enum ow_ruling by_table(const struct ow_earlier_call *earlier, enum row row)
{
    if (earlier->is_carried && (row == ERROR_HEARD || row == ERROR_UNHEARD))
        return OW_RULING_HELD;
    /* One account's result is never told to another. */
    if (earlier->is_identical && earlier->account != OW_ACCOUNT_SAME)
        return row == SUCCEEDED_HEARD || row == ERROR_HEARD || row == ERROR_UNHEARD
                   ? OW_RULING_HELD
                   : table[row].other;
    /* A client that has not lost the outcome may well mean another thing, so it is asked. */
    if (earlier->differs_in_doubt &&
        (row == RUNNING_AWAITED || row == SUCCEEDED_AWAITED || row == SUCCEEDED_HEARD))
        return OW_RULING_HELD;
    return earlier->is_identical ? table[row].identical : table[row].other;
}

enum ow_ruling ow_hearing_ruling(const struct ow_earlier_call *earlier,
                                 const struct ow_hearing_rules *rules, int64_t now)
{
    enum row row = row_of(earlier, rules, now);
    enum ow_ruling ruling = by_table(earlier, row);
    if (row == UNSENT)
        return ruling;
    int64_t age_ms = ow_later(now - last_news_at(earlier->facts, now), 0);
    bool may_run_out = row != LOST && ruling != OW_RULING_JOINS && !rules->is_strict;
    bool has_run_out = row == SUCCEEDED_HEARD ? age_ms >= replay_window_ms(earlier, rules)
                                              : age_ms >= rules->hold_window_ms && may_run_out;
    if (ruling == OW_RULING_NEW || has_run_out)
        return OW_RULING_NEW;
    if (rules->is_strict)
        return ruling;
    if (earlier->is_named)
        return earlier->facts->is_set_apart ? OW_RULING_NEW : OW_RULING_SET_APART;
    return earlier->facts->is_set_apart && !earlier->is_identical && !earlier->is_carried
               ? OW_RULING_NEW
               : ruling;
}

static struct ow_selection own_calls(const struct ow_identity *identity, const char *version,
                                     int64_t window_ms, int64_t now)
{
    struct ow_selection calls = ow_on_subject(identity, 0);
    calls.caller = identity->caller;
    calls.version = version;
    calls.open_since_at = ow_later(now - window_ms + 1, 1);
    return calls;
}

void ow_earlier_calls(const struct ow_identity *identity, const struct ow_hearing_rules *rules,
                      int64_t worker, int64_t now, struct ow_selection out[OW_EARLIER_SELECTIONS])
{
    int64_t window_ms = rules->is_strict ? now : rules->hold_window_ms;
    out[0] = (struct ow_selection){.marks = OW_MARK_UNHEARD,
                                   .open_since_at = ow_later(now - window_ms + 1, 1),
                                   .unless_awaited_in = worker};
    out[1] = (struct ow_selection){.states = 1U << OW_STATE_UNKNOWN | 1U << OW_STATE_DENIED |
                                             1U << OW_STATE_ABANDONED,
                                   .is_contested = true,
                                   .limit = CONTESTED_MAX};
    out[2] = out[1];
    out[2].marks = OW_MARK_UNEXPLAINED;
    out[2].limit = UNEXPLAINED_MAX;

    window_ms =
        ow_later(ow_later(rules->hold_window_ms, rules->repeat_window_ms), OW_RERUN_WINDOW_MS);
    out[3] = own_calls(identity, identity->version, window_ms, now);
    out[3].limit = IDENTICAL_MAX;
    out[4] = own_calls(identity, identity->version, 0, now);
    out[5] = own_calls(identity, identity->version, now, now);
    out[5].marks = OW_MARK_AWAITED;
}

struct ow_selection ow_repeatable_calls(const struct ow_identity *identity,
                                        const struct ow_intent *intent, int64_t now)
{
    struct ow_selection newest = ow_on_subject(identity, 0);
    newest.limit = 1;
    return intent->per_subject == OW_PER_SUBJECT_LATEST && *identity->subject
               ? newest
               : own_calls(identity, identity->version, intent->hold_window_ms, now);
}

bool ow_tool_call_repeats(const struct ow_operation *other, const struct ow_identity *identity,
                          const json_t *distinct_from, const struct ow_intent *intent, int64_t now)
{
    return ow_same(other->identity.caller, identity->caller) &&
           ow_same(other->identity.version, identity->version) &&
           !ow_json_lists(distinct_from, other->identity.id) &&
           (intent->holds_repeats ? ow_is_recent(&other->facts, intent, now)
                                  : ow_facts_open(&other->facts));
}

bool ow_tool_call_awaits_input(const struct ow_facts *facts)
{
    return facts->ended && facts->attempt_count > 0 &&
           facts->attempts[facts->attempt_count - 1].verdict == OW_VERDICT_THROTTLED;
}

struct ow_told ow_told_of(const struct ow_facts *facts)
{
    return (struct ow_told){ow_facts_state(facts), facts->complete && !facts->has_lapsed};
}

enum ow_hearing ow_hearing_after(const struct ow_facts *facts, struct ow_told told,
                                 bool has_tool_error)
{
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    /* Its answer is the outcome, whatever a later check finds. */
    if (ow_is_relayed(facts) && has_succeeded(facts))
        return told.complete ? OW_HEARING_HEARD : OW_HEARING_UNHEARD;
    bool is_current = told.state == ow_facts_state(facts) && told.complete == facts->complete;
    bool is_outcome =
        !ow_facts_open(facts) ||
        (doubt ? has_tool_error && doubt->cause != OW_CAUSE_DOUBT : facts->pause != OW_PAUSE_NONE);
    return is_current && is_outcome ? OW_HEARING_HEARD : OW_HEARING_UNHEARD;
}

bool ow_tool_call_is_heard_by_record(const struct ow_operation *operation, const char *caller)
{
    return ow_same(caller, operation->identity.caller) && !ow_is_relayed(&operation->facts);
}
