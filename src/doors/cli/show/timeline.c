#include "doors/cli/show/timeline.h"

#include <string.h>

#include "base/clock.h"
#include "base/json_write.h"
#include "doors/cli/show/record.h"

enum { DATE_LENGTH = sizeof "2026-12-25" - 1, CLOCK_LENGTH = sizeof "10:00:00.000" - 1 };

struct news {
    const char *words;
    enum ow_style style;
};

static const struct news verdicts[] = {
    [OW_VERDICT_UNKNOWN] = {"may or may not be applied", OW_WARNING},
    [OW_VERDICT_APPLIED] = {"applied", OW_GOOD},
    [OW_VERDICT_NOT_SENT] = {"not sent", OW_BAD},
    [OW_VERDICT_THROTTLED] = {"throttled", OW_BAD},
    [OW_VERDICT_REJECTED] = {"rejected", OW_BAD},
    [OW_VERDICT_DENIED] = {"denied", OW_BAD},
};

static const struct news findings[] = {
    [OW_LOOKUP_FAILED] = {"the lookup failed", OW_WARNING},
    [OW_LOOKUP_DENIED] = {"the lookup was denied", OW_BAD},
    [OW_LOOKUP_NO_MATCH] = {"the lookup found nothing", OW_WARNING},
    [OW_LOOKUP_FOUND] = {"the lookup found it", OW_GOOD},
};

static const char *const pauses[] = {
    [OW_PAUSE_NONE] = "no reason is given",
    [OW_PAUSE_APPROVAL] = "it awaits approval",
    [OW_PAUSE_DOUBT] = "only a person can settle the doubt",
    [OW_PAUSE_LOOKUP_DENIED] = "the lookup was denied",
    [OW_PAUSE_REJECTION_UNCHECKED] = "no lookup could check the rejection",
    [OW_PAUSE_STEP_REJECTED] = "a later step was refused",
    [OW_PAUSE_ATTEMPTS_USED] = "the attempts are used up",
    [OW_PAUSE_SUBJECT_BUSY] = "another operation has the subject",
    [OW_PAUSE_PLAN_CHANGED] = "the configured plan has changed",
    [OW_PAUSE_CHECKS_FAIL] = "the checks still fail",
    [OW_PAUSE_FIRST_LOOKUP_FAILED] = "the destination could not be asked first",
    [OW_PAUSE_JOB_FAILED] = "its job has failed",
    [OW_PAUSE_JOB_UNFINISHED] = "its job has not finished in time",
    [OW_PAUSE_CLIENT] = "it is sent when its client calls again",
};

static enum ow_style add_lookup(struct ow_text *text, const struct ow_entry *entry)
{
    size_t matches = json_array_size(entry->values);
    if (entry->is_first && entry->finding == OW_LOOKUP_NO_MATCH) {
        ow_text_add(text, "the destination does not have it yet");
        return OW_FAINT;
    }
    ow_text_add(text, findings[entry->finding].words);
    if (matches > 1)
        ow_text_printf(text, " %zu times", matches);
    if (entry->absent_through > 0)
        ow_text_add(text, ", which proves that it was not applied");
    return matches > 1 ? OW_WARNING : findings[entry->finding].style;
}

static enum ow_style add_checks(struct ow_text *text, const json_t *checks)
{
    bool pass = ow_checks_pass(checks);
    const char *separator = pass ? "checks pass: " : "checks fail: ";
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        if (!pass && json_is_true(json_object_get(check, "ok")))
            continue;
        ow_text_printf(text, "%s%s", separator, ow_shown(check, "name"));
        if (!pass)
            ow_text_printf(text, " (%s)", ow_shown(check, "detail"));
        else if (json_is_true(json_object_get(check, "skipped")))
            ow_text_add(text, " (skipped)");
        separator = ", ";
    }
    return pass ? OW_GOOD : OW_BAD;
}

static enum ow_style add_event(struct ow_text *text, const struct ow_entry *entry)
{
    const char *route = entry->route ? entry->route : "a route";
    switch (entry->kind) {
    case OW_ENTRY_ACCEPTED:
        ow_text_printf(text, "accepted, with %zu step%s", entry->steps,
                       entry->steps == 1 ? "" : "s");
        for (size_t i = 0; i < json_array_size(entry->values); i++) {
            ow_text_add(text, i == 0 ? ", as distinct from " : " and ");
            ow_text_add_spelled(text, json_array_get(entry->values, i));
        }
        break;
    case OW_ENTRY_ATTEMPT:
        ow_text_printf(text, "sending over %s, attempt %zu", route, entry->attempt);
        break;
    case OW_ENTRY_VERDICT:
        ow_text_printf(text, "%s over %s", verdicts[entry->verdict].words, route);
        return verdicts[entry->verdict].style;
    case OW_ENTRY_LOOKUP: return add_lookup(text, entry);
    case OW_ENTRY_CHECKS: return add_checks(text, entry->values);
    case OW_ENTRY_POLLED:
        ow_text_printf(text, "the job %s %s", entry->job == OW_JOB_FAILED ? "has" : "is",
                       ow_job_state_names[entry->job]);
        return entry->job == OW_JOB_DONE     ? OW_GOOD
               : entry->job == OW_JOB_FAILED ? OW_BAD
                                             : OW_FAINT;
    case OW_ENTRY_DEFERRED:
        ow_text_printf(text, "waits until %s", ow_time_format(entry->until_at).text);
        break;
    case OW_ENTRY_PAUSED:
        ow_text_printf(text, "paused, because %s", pauses[entry->pause]);
        return OW_WARNING;
    case OW_ENTRY_RESOLVED:
        ow_text_printf(text, "resolved as %sapplied",
                       entry->verdict == OW_VERDICT_APPLIED ? "" : "not ");
        break;
    case OW_ENTRY_CORRECTED: ow_text_add(text, "its result was corrected"); break;
    case OW_ENTRY_SKIPPED: ow_text_add(text, "skipped"); break;
    case OW_ENTRY_RESUMED: ow_text_add(text, "resumed"); break;
    case OW_ENTRY_APPROVED: ow_text_add(text, "approved"); break;
    case OW_ENTRY_RETRIED: ow_text_add(text, "retried"); break;
    case OW_ENTRY_RELEASED: ow_text_add(text, "released"); break;
    case OW_ENTRY_AWAITED: ow_text_add(text, "its client waits for the outcome"); break;
    case OW_ENTRY_UNHEARD: ow_text_add(text, "its client has not had the outcome"); break;
    case OW_ENTRY_HEARD: ow_text_add(text, "its client has had the outcome"); break;
    case OW_ENTRY_SHOWN: ow_text_add(text, "another session was shown its outcome"); break;
    case OW_ENTRY_SET_APART: ow_text_add(text, "declared distinct from a later call"); break;
    case OW_ENTRY_RESTORED:
        ow_text_add(text, entry->step ? "put in doubt" : "what followed a backup is not known");
        return OW_WARNING;
    case OW_ENTRY_PRUNED: ow_text_add(text, "pruned, after it was closed"); break;
    case OW_ENTRY_ACKNOWLEDGED: ow_text_add(text, "duplicates acknowledged"); break;
    case OW_ENTRY_UNWATCHED: ow_text_add(text, "no longer checked again"); break;
    case OW_ENTRY_COMPLETED: ow_text_add(text, "complete"); return OW_GOOD;
    case OW_ENTRY_ENDED:
        ow_text_printf(text, "ended as %s", ow_state_names[entry->state]);
        return OW_BAD;
    }
    return OW_FAINT;
}

enum ow_style ow_text_add_entry(struct ow_text *text, const struct ow_entry *entry)
{
    if (entry->step)
        ow_text_printf(text, "%s: ", entry->step);
    enum ow_style style = add_event(text, entry);
    if (entry->by)
        ow_text_printf(text, " by %s", entry->by);
    if (entry->detail && *entry->detail)
        ow_text_printf(text, " (%s)", entry->detail);
    return style;
}

static void show_entry(const struct ow_terminal *terminal, const json_t *stored)
{
    struct ow_entry entry = {0};
    struct ow_text text = {0};
    enum ow_style style = OW_FAINT;
    if (ow_entry_from_json(stored, &entry)) {
        style = ow_text_add_entry(&text, &entry);
        json_t *result =
            entry.kind == OW_ENTRY_LOOKUP ? json_array_get(entry.values, 0) : entry.result;
        ow_text_add(&text, json_object_size(result) > 0 ? ": " : "");
        ow_text_add_result(&text, result);
    } else { /* A newer server's kind of entry. */
        ow_text_add_spelled(&text, stored);
    }
    ow_print_mark(terminal, style);
    ow_print_wrapped(terminal, OW_PLAIN, 2 + CLOCK_LENGTH + 4, text.bytes);
    ow_text_free(&text);
}

void ow_show_timeline(const struct ow_terminal *terminal, const json_t *evidence)
{
    const char *day = "";
    ow_print_break(terminal);
    for (size_t i = 0; i < json_array_size(evidence); i++) {
        const char *at = ow_shown(json_array_get(evidence, i), "at");
        if (strncmp(at, day, DATE_LENGTH) != 0)
            ow_print_line(terminal, OW_STRONG, "  %.*s, UTC", DATE_LENGTH, at);
        day = at;
        ow_print(terminal, OW_FAINT, "  %.*s  ", CLOCK_LENGTH, at + strnlen(at, DATE_LENGTH + 1));
        show_entry(terminal, json_array_get(evidence, i));
    }
}
