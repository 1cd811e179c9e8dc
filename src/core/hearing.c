#include "core/hearing.h"

#include "base/clock.h"
#include "base/json.h"
#include "core/hold.h"
#include "core/relay.h"
#include "core/subject.h"

enum row {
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

static enum row row_of(const struct ow_earlier_call *earlier)
{
    const struct ow_facts *facts = earlier->facts;
    bool is_awaited = facts->hearing == OW_HEARING_AWAITED && earlier->listener_lives;
    bool is_heard = facts->hearing == OW_HEARING_HEARD || facts->hearing == OW_HEARING_NO_CALL;
    if (facts->ended && !ow_facts_abandoned(facts))
        return OVER;
    if (facts->complete)
        return is_heard ? SUCCEEDED_HEARD : is_awaited ? SUCCEEDED_AWAITED : SUCCEEDED_UNHEARD;
    if ((facts->ended || ow_facts_first_doubt(facts)) && !earlier->has_tool_error)
        return LOST;
    if (earlier->has_tool_error)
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

enum ow_ruling ow_hearing_ruling(const struct ow_earlier_call *earlier,
                                 const struct ow_hearing_rules *rules, int64_t now)
{
    enum row row = row_of(earlier);
    enum ow_ruling ruling = earlier->is_identical ? table[row].identical : table[row].other;
    int64_t age_ms = ow_later(now - last_news_at(earlier->facts, now), 0);
    bool may_run_out = row != LOST && ruling != OW_RULING_JOINS && !rules->is_strict;
    bool has_run_out = row == SUCCEEDED_HEARD ? age_ms >= rules->repeat_window_ms
                                              : age_ms >= rules->hold_window_ms && may_run_out;
    if (ruling == OW_RULING_NEW || has_run_out)
        return OW_RULING_NEW;
    if (rules->is_strict)
        return ruling;
    if (earlier->is_named)
        return earlier->facts->is_set_apart ? OW_RULING_NEW : OW_RULING_SET_APART;
    return earlier->facts->is_set_apart && !earlier->is_identical ? OW_RULING_NEW : ruling;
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
    out[0] = own_calls(identity, NULL, rules->is_strict ? now : rules->hold_window_ms, now);
    out[0].marks = OW_MARK_UNHEARD;
    out[0].unless_awaited_in = worker;
    out[1] = own_calls(identity, identity->version, rules->repeat_window_ms, now);
    out[2] = own_calls(identity, identity->version, now, now);
    out[2].marks = OW_MARK_AWAITED;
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
    bool is_current = told.state == ow_facts_state(facts) && told.complete == facts->complete;
    bool is_outcome =
        !ow_facts_open(facts) ||
        (ow_facts_first_doubt(facts) ? has_tool_error : facts->pause != OW_PAUSE_NONE);
    return is_current && is_outcome ? OW_HEARING_HEARD : OW_HEARING_UNHEARD;
}

bool ow_tool_call_is_heard_by_record(const struct ow_operation *operation, const char *caller)
{
    return ow_same(caller, operation->identity.caller) && !ow_is_relayed(&operation->facts);
}
