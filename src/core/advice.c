#include "core/advice.h"

#include <assert.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "core/action.h"
#include "core/doubt.h"
#include "core/relay.h"

struct telling {
    const struct ow_identity *identity;
    const struct ow_facts *facts;
    const struct ow_intent *intent;
    const struct ow_attempt *last; /* May be NULL. */
    struct ow_text *summary;
    struct ow_text *next;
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

/* Adds a line of advice that ends in a command, to which options may then be added. `choice` is an
 * operand to follow the id, or NULL. */
static void suggest_choice(const struct telling *it, const char *advice, const char *command,
                           const char *choice)
{
    ow_text_printf(it->next, "%s%s: onceward %s %s", it->next->length > 0 ? "\n" : "", advice,
                   command, it->identity->id);
    if (choice)
        ow_text_printf(it->next, " %s", choice);
    if (!ow_same(it->identity->caller, OW_LOCAL_CALLER)) {
        ow_text_add(it->next, " --caller ");
        ow_text_add_shell_word(it->next, it->identity->caller);
    }
}

static void suggest(const struct telling *it, const char *advice, const char *command)
{
    suggest_choice(it, advice, command, NULL);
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

static const json_t *first_check(const json_t *checks, const char *key, bool value)
{
    size_t index = 0;
    const json_t *check = NULL;
    json_array_foreach (checks, index, check) {
        if (json_is_true(json_object_get(check, key)) == value)
            return check;
    }
    return NULL;
}

static void say_confirmed(const struct telling *it)
{
    const json_t *skipped = first_check(it->facts->checks, "skipped", true);
    const char *reason = ow_json_text(skipped, "detail");
    if (!skipped)
        say(it, "Saved, and confirmed by reading it back");
    else
        say(it, "Confirmed, but not publicly verified: %s",
            reason && !ow_same(reason, "skipped") ? reason : "a reader's check was skipped");
}

static void say_reached(const struct telling *it)
{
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
    else if (reached != OW_REACHED_NOTHING)
        say(it, "Nothing was undone: what was %s stays",
            reached == OW_REACHED_SAVED ? "saved" : "saved and sent for delivery");
}

static bool say_failed_check(const struct telling *it, const char *when)
{
    const json_t *failed = first_check(it->facts->checks, "ok", false);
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
    if (say_failed_check(it, "passed before, but fails now"))
        suggest(it, "Mend that at the destination, then", "recheck");
    else if (!ow_facts_has_new_duplicates(it->facts))
        ow_text_add(it->next, "Nothing is left to do.");
    if (it->facts->passed_at &&
        (it->facts->has_lapsed || it->facts->checked_level == OW_REACHED_PUBLICLY_VERIFIED))
        say(it, "It was last seen whole at %s", ow_time_format(it->facts->passed_at).text);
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
    if (facts->is_pruned)
        ow_text_add(it->next, "Do not try another way. Once it is allowed, use a new id.");
    else
        suggest(it, "Do not try another way. Once it is allowed, an operator can reopen it",
                "retry");
}

static void tell_not_relayed(const struct telling *it)
{
    if (it->last->verdict == OW_VERDICT_UNKNOWN)
        say(it, "Its outcome was unknown, and it has since been settled as not applied");
    else
        say(it, "Not applied (%s)", detail_of(it->last));
    ow_text_add(it->next, it->last->verdict == OW_VERDICT_REJECTED
                              ? "Its caller can send a corrected request as a new operation."
                              : "Its caller can safely send it again.");
}

static void tell_ended(const struct telling *it, enum ow_state state)
{
    const struct ow_facts *facts = it->facts;
    if (ow_is_relayed(facts) && it->last && state != OW_STATE_ABANDONED) {
        tell_not_relayed(it);
    } else if (state == OW_STATE_DENIED) {
        tell_denied(it);
    } else if (state == OW_STATE_FAILED) {
        say(it, "Rejected (%s). Nothing was applied", detail_of(it->last));
        if (facts->is_pruned)
            ow_text_add(it->next, "Send corrected content under a new id.");
        else
            suggest(it, "Send corrected content under a new id, or mend the cause and reopen it",
                    "retry");
    } else if (state == OW_STATE_ABANDONED) {
        say_reached(it);
        say(it, "Abandoned by %s. Whether the step %s was applied is not known", facts->end_by,
            step_of(it, it->last));
        ow_text_add(it->next, "Look at the destination before doing this again.");
    } else {
        if (state == OW_STATE_CANCELLED)
            say(it, "Cancelled by %s", facts->end_by);
        else
            say(it, "Superseded: %s", facts->end_detail);
        say_what_stays(it);
        ow_text_add(it->next, "Nothing more will be sent for it.");
    }
}

static void add_result_to_fill_in(const struct telling *it, const char *step_name)
{
    const struct ow_step *step = it->intent ? ow_intent_step(it->intent, step_name) : NULL;
    json_t *fields = step ? ow_step_result_fields(step) : NULL;
    json_t *blanks = json_object();
    for (size_t i = 0; i < json_array_size(fields); i++)
        ow_json_set_text(blanks, json_string_value(json_array_get(fields, i)), OW_BLANK);
    if (json_object_size(blanks) > 0) {
        char *example = ow_json_write(blanks);
        ow_text_add(it->next, " --result ");
        ow_text_add_shell_word(it->next, example);
        free(example);
    }
    json_decref(blanks);
    json_decref(fields);
}

static void suggest_resolving(const struct telling *it, const struct ow_step_facts *step)
{
    size_t attempts = it->facts->attempt_count;
    ow_text_add(it->next, "Do not send it again. An operator should look at the destination.");
    suggest_choice(it, "If it is there", "resolve", "applied");
    ow_text_printf(it->next, " --attempt %zu --note 'seen there'", attempts);
    add_result_to_fill_in(it, step->name);
    suggest_choice(it, "If it is certainly not", "resolve", "not_applied");
    ow_text_printf(it->next, " --attempt %zu --note 'not there'", attempts);
    if (step->lookup_detail && !ow_is_relayed(it->facts))
        suggest(it, "To have onceward look again", "resume");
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

static void tell_paused(const struct telling *it)
{
    const struct ow_step_facts *to_resolve = ow_step_to_resolve(it->facts);
    switch (it->facts->pause) {
    case OW_PAUSE_NONE: abort();
    case OW_PAUSE_APPROVAL:
        say(it, it->facts->approved_plan ? "Its approval has expired, and nothing more is sent"
                                         : "Nothing is sent until it is approved");
        suggest(it, "To see what would be sent", "review");
        suggest(it, "After reviewing it, an approver can allow it", "approve");
        ow_text_printf(it->next, " --version %s", it->identity->version);
        return;
    case OW_PAUSE_PLAN_CHANGED:
        say(it, "Its steps, routes or templates have changed in the configuration, so nothing "
                "more is sent");
        suggest(it, "An operator can accept the new plan", "retry");
        return;
    case OW_PAUSE_DOUBT: break;
    case OW_PAUSE_LOOKUP_DENIED:
        say(it, "The lookup was denied (%s), so nothing more is sent", to_resolve->lookup_detail);
        if (!to_resolve->applied)
            break;
        suggest(it, "Do not send it again. Once the lookup is allowed", "resume");
        return;
    case OW_PAUSE_REJECTION_UNCHECKED:
        say(it, "The step %s was rejected (%s), but the lookup that would confirm it failed (%s)",
            to_resolve->name, detail_of(it->last), to_resolve->lookup_detail);
        break;
    case OW_PAUSE_STEP_REJECTED:
    case OW_PAUSE_ATTEMPTS_USED:
        say(it, "The step %s was not applied (%s)", step_of(it, it->last), detail_of(it->last));
        suggest(it, "Mend the cause, then", "resume");
        return;
    case OW_PAUSE_SUBJECT_BUSY:
        say(it, "Another operation may be creating the same subject, so this one waits");
        suggest(it, "Once that is settled", "resume");
        return;
    case OW_PAUSE_CHECKS_FAIL:
        say_failed_check(it, "still fails");
        suggest(it, "Do not send it again. Mend the cause, then", "resume");
        return;
    }
    suggest_resolving(it, to_resolve);
}

static void tell_running(const struct telling *it)
{
    const struct ow_attempt *last = it->last;
    const struct ow_step_facts *step = last ? &it->facts->steps[last->step] : NULL;
    if (ow_facts_scheduled(it->facts))
        say(it, "Its date is in the future, so it is scheduled: readers do not get it before %s",
            ow_time_format(it->facts->checked_at).text);
    else if (last && last->is_out)
        say(it, "The step %s has been sent, and its answer is awaited", step->name);
    else if (last && !step->applied && !ow_facts_first_doubt(it->facts))
        say(it, "The step %s has not been applied yet (%s)", step->name, detail_of(last));
    else if (!say_failed_check(it, "does not pass yet") && it->summary->length == 0)
        say(it, "Recorded. Nothing has been sent yet");
    if (ow_is_relayed(it->facts))
        suggest(it, "Do not start it again. Ask for its outcome with", "status");
    else if (ow_json_text(it->facts->about, "warning") && !ow_facts_scheduled(it->facts))
        suggest(it, "Mend that error and send a corrected version; or once it is mended there",
                "resume");
    else
        suggest(it, "Do not start it again. It goes on while onceward serves, or with", "resume");
}

static void say_notes(const struct telling *it)
{
    static const char *const lists[] = {"notes", "remarks"};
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

struct ow_advice ow_advise(const struct ow_operation *operation, const struct ow_intent *intent)
{
    const struct ow_facts *facts = &operation->facts;
    struct ow_advice advice = {0};
    const struct telling it = {
        .identity = &operation->identity,
        .facts = facts,
        .intent = intent,
        .last = facts->attempt_count > 0 ? &facts->attempts[facts->attempt_count - 1] : NULL,
        .summary = &advice.summary,
        .next = &advice.next,
    };
    if (facts->complete) {
        tell_complete(&it);
    } else if (facts->ended) {
        tell_ended(&it, facts->end_state);
    } else {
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
    if (ow_facts_has_new_duplicates(facts)) {
        say(&it, "The destination holds %zu %s of it", duplicates, noun);
        suggest(&it, "Remove what `duplicates` lists at the destination, then", "acknowledge");
    } else if (duplicates > 0) {
        say(&it, "An operator has dealt with its %zu %s", duplicates, noun);
    }
    say_notes(&it);
    return advice;
}

void ow_advice_free(struct ow_advice *advice)
{
    ow_text_free(&advice->summary);
    ow_text_free(&advice->next);
}
