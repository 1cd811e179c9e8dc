#include <assert.h>

#include "base/clock.h"
#include "base/json.h"
#include "core/action.h"
#include "core/advice.h"
#include "core/doubt.h"
#include "core/relay.h"
#include "core/watch.h"
#include "report/report.h"

struct telling {
    const struct ow_facts *facts;
    const struct ow_intent *intent;
    const struct ow_attempt *last; /* May be NULL. */
    struct ow_text *summary;
};

static void say(const struct telling *it, const char *format, ...) OW_PRINTF(2, 3);

/* Adds one sentence to the summary. */
static void say(const struct telling *it, const char *format, ...)
{
    if (it->summary->length > 0)
        ow_text_add(it->summary, " ");
    va_list arguments;
    va_start(arguments, format);
    ow_text_vprintf(it->summary, format, arguments);
    va_end(arguments);
    if (!ow_ends_with(it->summary->bytes, "."))
        ow_text_add(it->summary, ".");
}

static const char *detail_of(const struct ow_attempt *attempt)
{
    return attempt && attempt->detail ? attempt->detail : "no reason was given";
}

static const char *step_of(const struct telling *it, const struct ow_attempt *attempt)
{
    assert(attempt);
    return it->facts->steps[attempt->step].name;
}

static void say_confirmed(const struct telling *it)
{
    const json_t *skipped = ow_first_check(it->facts, "skipped", true);
    const char *reason = ow_json_text(skipped, "detail");
    if (!skipped)
        say(it, "Saved, and confirmed by reading it back");
    else
        say(it, "Confirmed, but not publicly verified: %s",
            reason && !ow_same(reason, "skipped") ? reason : "a reader's check was skipped");
}

static void say_withdrawn(const struct telling *it)
{
    enum ow_level reached = ow_facts_reached(it->facts);
    if (reached >= OW_REACHED_CONFIRMED && !ow_first_check(it->facts, "skipped", true))
        say(it, "Unpublished: an anonymous reader no longer gets it, or finds it listed");
    else if (reached >= OW_REACHED_CONFIRMED)
        say(it, "Unpublished, but a reader's check was skipped");
    else if (reached != OW_REACHED_NOTHING)
        say(it, "The destination was told to take it down");
}

static void say_reached(const struct telling *it)
{
    if (ow_facts_open_job(it->facts)) {
        say(it, "The service accepted it as a job");
        return;
    }
    if (ow_facts_withdraw(it->facts)) {
        say_withdrawn(it);
        return;
    }
    switch (ow_facts_reached(it->facts)) {
    case OW_REACHED_NOTHING: break;
    case OW_REACHED_SAVED: say(it, "Saved"); break;
    case OW_REACHED_DELIVERY_STARTED: say(it, "Saved and sent for delivery"); break;
    case OW_REACHED_CONFIRMED: say_confirmed(it); break;
    case OW_REACHED_PUBLICLY_VERIFIED:
        say(it, "Published: an anonymous reader got all of it");
        break;
    }
    const char *change = ow_json_text(it->facts->about, "change");
    if (change && ow_facts_all_applied(it->facts))
        say(it, "%s", change);
}

/* The step whose rejection no lookup has confirmed, or NULL. A person may end it all the same. */
static const char *step_left_unchecked(const struct telling *it)
{
    const struct ow_step_facts *step = it->last ? &it->facts->steps[it->last->step] : NULL;
    bool is_unchecked = step && it->intent && !it->last->withheld &&
                        ow_rejection_is_unchecked(it->facts, step, it->intent);
    return is_unchecked ? step->name : NULL;
}

static void say_what_stays(const struct telling *it)
{
    enum ow_level reached = ow_facts_reached(it->facts);
    const char *unchecked = step_left_unchecked(it);
    if (unchecked)
        say(it,
            "The step %s was rejected, but no lookup has confirmed that, so it may have been "
            "applied all the same",
            unchecked);
    if (reached == OW_REACHED_NOTHING && !unchecked)
        say(it, "Nothing was applied");
    else if (ow_facts_open_job(it->facts))
        say(it, "Nothing was undone: the service had accepted it as a job");
    else if (reached != OW_REACHED_NOTHING)
        say(it, "Nothing was undone: what was %s stays",
            reached == OW_REACHED_SAVED ? "saved" : "saved and sent for delivery");
}

static bool say_failed_check(const struct telling *it, const char *when)
{
    const json_t *failed = ow_first_check(it->facts, "ok", false);
    const char *warning = ow_json_text(it->facts->about, "warning");
    if (failed && warning && !it->facts->complete)
        say(it, "The destination took it, but reported this error: %s", warning);
    if (failed)
        say(it, "The %s check %s: %s", ow_json_text(failed, "name"), when,
            ow_json_text(failed, "detail"));
    return failed != NULL;
}

static void tell_complete(const struct telling *it)
{
    say_reached(it);
    if (it->summary->length == 0)
        say(it, "Nothing was sent: the subject exists already");
    say_failed_check(it, "passed before, but fails now");
    if (it->facts->passed_at && !ow_facts_withdraw(it->facts) &&
        (it->facts->has_lapsed || it->facts->checked_level == OW_REACHED_PUBLICLY_VERIFIED))
        say(it, "It was last seen whole at %s", ow_time_format(it->facts->passed_at).text);
    if (ow_is_watched(it->facts))
        say(it,
            "A lost request of an earlier version could still overwrite it, so `serve` or a repeat "
            "checks it again until %s",
            ow_time_format(it->facts->watched_until_at).text);
}

static void tell_denied(const struct telling *it)
{
    const struct ow_facts *facts = it->facts;
    if (facts->end_by)
        say(it, "Rejected by %s%s%s", facts->end_by, facts->end_detail ? ": " : "",
            facts->end_detail ? facts->end_detail : "");
    else if (facts->end_detail || !it->last)
        say(it, "Denied: %s", facts->end_detail ? facts->end_detail : "no reason was given");
    else
        say(it, "The step %s was denied (%s). No other route is tried", step_of(it, it->last),
            detail_of(it->last));
    say_what_stays(it);
}

static void tell_ended(const struct telling *it, enum ow_state state)
{
    const struct ow_facts *facts = it->facts;
    if (state == OW_STATE_ABANDONED) {
        say_reached(it);
        say(it, "Abandoned by %s. Whether the step %s was applied is not known", facts->end_by,
            step_of(it, it->last));
    } else if (state == OW_STATE_FAILED && it->last && it->last->verdict == OW_VERDICT_UNKNOWN) {
        say(it, "Its outcome was unknown, and it has since been settled as not applied");
    } else if (ow_is_relayed(facts) && it->last) {
        say(it, "Not applied (%s)", detail_of(it->last));
    } else if (state == OW_STATE_DENIED) {
        tell_denied(it);
    } else if (state == OW_STATE_FAILED) {
        say(it, "Rejected (%s). Nothing was applied", detail_of(it->last));
    } else {
        if (state == OW_STATE_CANCELLED)
            say(it, "Cancelled by %s", facts->end_by);
        else
            say(it, "Superseded: %s", facts->end_detail);
        say_what_stays(it);
    }
}

static void say_doubt(const struct telling *it, const struct ow_attempt *doubt)
{
    const struct ow_step_facts *step = &it->facts->steps[doubt->step];
    say(it, "The step %s may or may not have been applied: %s", step->name, detail_of(doubt));
    if (step->refusal) {
        const struct ow_attempt *refused = &it->facts->attempts[step->refusal - 1];
        say(it, "A later attempt was %s (%s), which says nothing of that one",
            ow_verdict_names[refused->verdict], detail_of(refused));
    }
    if (step->looked_whole)
        say(it, "Looking has not found it, which proves nothing yet");
    else if (step->looked && !step->lookup_denied)
        say(it, "The lookup failed (%s)", step->lookup_detail);
}

static const struct ow_step_facts *step_asked_first(const struct ow_facts *facts)
{
    const struct ow_step_facts *step = &facts->steps[facts->step_count - 1];
    while (step->round.first_looks == 0)
        step--;
    return step;
}

static void say_job(const struct telling *it)
{
    const struct ow_step_facts *step = ow_facts_open_job(it->facts);
    say(it, "The job %s %s (%s)", step->name,
        step->job == OW_JOB_FAILED    ? "has failed"
        : step->job == OW_JOB_RUNNING ? "has not finished"
                                      : "could not be asked about",
        step->lookup_detail);
}

static void tell_paused(const struct telling *it)
{
    const struct ow_step_facts *to_resolve = ow_step_to_resolve(it->facts);
    switch (it->facts->pause) {
    case OW_PAUSE_NONE:
    case OW_PAUSE_DOUBT: break;
    case OW_PAUSE_CLIENT: say(it, "Approved. It is sent when its client calls again"); break;
    case OW_PAUSE_APPROVAL:
        if (it->facts->barred_by)
            say(it, "Refused: it carries the text of %s, which was denied", it->facts->barred_by);
        say(it, it->facts->approved_plan ? "Its approval has expired, and nothing more is sent"
                                         : "Nothing is sent until it is approved");
        break;
    case OW_PAUSE_PLAN_CHANGED:
        say(it, "Its steps, routes or templates have changed in the configuration, so nothing "
                "more is sent");
        break;
    case OW_PAUSE_LOOKUP_DENIED:
        say(it, "The lookup was denied (%s), so nothing more is sent", to_resolve->lookup_detail);
        break;
    case OW_PAUSE_REJECTION_UNCHECKED:
        say(it, "The step %s was rejected (%s), but the lookup that would confirm it failed (%s)",
            to_resolve->name, detail_of(it->last), to_resolve->lookup_detail);
        break;
    case OW_PAUSE_STEP_REJECTED:
    case OW_PAUSE_ATTEMPTS_USED:
        say(it, "The step %s was not applied (%s)", step_of(it, it->last), detail_of(it->last));
        break;
    case OW_PAUSE_SUBJECT_BUSY:
        say(it, "Another operation may be creating the same subject, so this one waits");
        break;
    case OW_PAUSE_FIRST_LOOKUP_FAILED:
        say(it,
            "The step %s was not sent: this ledger is new, and asking whether the destination has "
            "it already failed (%s)",
            step_asked_first(it->facts)->name, step_asked_first(it->facts)->lookup_detail);
        break;
    case OW_PAUSE_JOB_FAILED:
    case OW_PAUSE_JOB_UNFINISHED: say_job(it); break;
    case OW_PAUSE_CHECKS_FAIL: say_failed_check(it, "still fails"); break;
    }
}

static void tell_running(const struct telling *it)
{
    const struct ow_attempt *last = it->last;
    const struct ow_step_facts *step = last ? &it->facts->steps[last->step] : NULL;
    if (it->facts->deferral)
        say(it, "It waits until %s, since %s", ow_time_format(it->facts->deferred_until_at).text,
            it->facts->deferral);
    else if (ow_facts_open_job(it->facts))
        say_job(it);
    else if (ow_facts_scheduled(it->facts))
        say(it, "Its date is in the future, so it is scheduled: readers do not get it before %s",
            ow_time_format(it->facts->checked_at).text);
    else if (last && last->is_out)
        say(it, "The step %s has been sent, and its answer is awaited", step->name);
    else if (last && !step->applied && !ow_facts_first_doubt(it->facts))
        say(it, "The step %s has not been applied yet (%s)", step->name, detail_of(last));
    else if (!say_failed_check(it, "does not pass yet") && it->summary->length == 0)
        say(it, "Recorded. Nothing has been sent yet");
}

static void say_notes(const struct telling *it)
{
    static const char *const lists[] = {"notes", "remarks"};
    for (size_t i = 0; i < it->facts->step_count; i++)
        if (it->facts->steps[i].was_there && !it->facts->steps[i].item)
            say(it, "The step %s was not sent: the destination had it from before this ledger",
                it->facts->steps[i].name);
    for (size_t list = 0; list < OW_COUNT(lists); list++) {
        const json_t *notes = json_object_get(it->facts->about, lists[list]);
        for (size_t i = 0; i < json_array_size(notes); i++)
            if (json_is_string(json_array_get(notes, i)))
                say(it, "%s", json_string_value(json_array_get(notes, i)));
    }
    for (size_t i = 0; i < json_array_size(it->facts->checks); i++) {
        const char *note = ow_json_text(json_array_get(it->facts->checks, i), "note");
        if (note)
            say(it, "%s", note);
    }
    if (it->facts->unused_fields)
        say(it, "No step sends this part of the content: %s", it->facts->unused_fields);
}

char *ow_summary_of(const struct ow_operation *operation, const struct ow_intent *intent)
{
    const struct ow_facts *facts = &operation->facts;
    struct ow_text summary = {0};
    const struct telling it = {
        .facts = facts,
        .intent = intent,
        .last = facts->attempt_count > 0 ? &facts->attempts[facts->attempt_count - 1] : NULL,
        .summary = &summary,
    };
    if (facts->complete) {
        tell_complete(&it);
    } else if (facts->ended) {
        tell_ended(&it, facts->end_state);
    } else {
        bool is_unbegun = ow_facts_reached(facts) == OW_REACHED_NOTHING;
        if (is_unbegun && ow_facts_formerly(facts))
            say(&it, "It is to move the article from %s to %s", ow_facts_formerly(facts),
                operation->identity.subject);
        else if (is_unbegun && ow_facts_withdraw(facts))
            say(&it, "It is to take the article down");
        say_reached(&it);
        if (ow_facts_first_doubt(facts))
            say_doubt(&it, ow_facts_first_doubt(facts));
        if (facts->pause == OW_PAUSE_NONE)
            tell_running(&it);
        else
            tell_paused(&it);
    }
    size_t duplicates = json_array_size(facts->duplicates);
    const char *noun = duplicates == 1 ? "duplicate" : "duplicates";
    if (ow_facts_has_new_duplicates(facts))
        say(&it, "The destination holds %zu %s of it", duplicates, noun);
    else if (duplicates > 0)
        say(&it, "An operator has dealt with its %zu %s", duplicates, noun);
    say_notes(&it);
    return ow_text_take(&summary);
}
