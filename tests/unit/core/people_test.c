/* What approvers, operators and callers may do, and when. */
#include "story.h"
#include "unit.h"

static void an_approval_allows_one_plan_for_a_time(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"nothing is sent without it", "none approval",
         "pauses approval, is awaiting_approval, resume, pauses approval, approve, sends a"},
        {"it covers the other routes", "none none approval", "approve, sends a, not_sent, sends b"},
        {"it lasts until it expires", "none then none approval",
         "approve, after 3599999ms, sends a, applied, after 1ms, pauses approval, "
         "is awaiting_approval, reached saved, approve, sends a"},
        {"a second one does not prolong it", "none approval",
         "approve, after 59m, approve, after 1m, pauses approval"},
        {"doubt outranks its expiry", "natural approval",
         "approve, sends a, unknown, after 1h, pauses approval, is unknown"},
        {"looking needs none", "none lookup approval",
         "approve, sends a, unknown, after 1h, looks, found 7, completes"},
        {"a new plan needs a new one", "none approval",
         "approve, replanned natural approval, pauses plan_changed, cannot approve, retry, "
         "pauses approval, approve, sends a"},
        {"a rejection denies", "none approval",
         "pauses approval, reject, is denied, says Rejected by editor, cannot approve, reject"},
        {"and takes the approval back", "none approval", "approve, reject, retry, pauses approval"},
        {"but cannot deny what may have happened", "none approval",
         "approve, sends a, cannot reject, unknown, cannot reject"},
        {"where none is needed, none is given", "none", "cannot approve, cannot reject"},
    };
    TELL(rows);
}

static void cancelling_undoes_nothing(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"a queued operation ends", "none",
         "cancel, is cancelled, stops, cancel, resume, stops, cannot retry"},
        {"what was saved stays", "none then none",
         "sends a, applied, cancel, is cancelled, reached saved, says what was saved stays"},
        {"a rejection that is not checked is not believed", "none lookup",
         "sends a, rejected, cancel, says may have been applied all the same"},
        {"one that is checked is", "none lookup",
         "sends a, rejected, looks, no_match, cancel, says Nothing was applied"},
        {"not while its outcome is open", "none", "sends a, cannot cancel, unknown, cannot cancel"},
        {"nor once it is complete", "none", "sends a, applied, completes, cannot cancel"},
    };
    TELL(rows);
}

static void an_operator_settles_doubt(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"as applied, with the result", "none then none",
         "sends a, unknown, pauses doubt, resolve applied, is saved, result seen, sends a"},
        {"a mistyped result is corrected, and its step is not sent again", "none",
         "sends a, unknown, resolve applied, completes, correct 7, result 7, is saved, stops"},
        {"a step that the mistake stopped goes on", "none then none",
         "sends a, unknown, resolve applied, sends a, rejected, pauses step_rejected, correct 7, "
         "result 7, sends a, applied, completes"},
        {"but not while a later step may be applied", "none then key",
         "sends a, unknown, resolve applied, sends a, cannot correct 7, unknown, cannot correct 7"},
        {"and what a service answered is not corrected", "none",
         "sends a, unknown, cannot correct 7, resolve not_applied, cannot correct 7, sends a, "
         "applied, cannot correct 7"},
        {"as not applied", "none",
         "sends a, unknown, pauses doubt, resolve not_applied, is queued, sends a"},
        {"or gives up", "none",
         "sends a, unknown, resolve abandon, is abandoned, stops, cannot retry, "
         "cannot resolve applied"},
        {"not while an attempt is out", "key",
         "sends a, unknown, waits 1s, sends a, cannot resolve not_applied"},
        {"nor where there is no doubt", "none",
         "cannot resolve applied, sends a, not_sent, cannot resolve applied"},
    };
    TELL(rows);
}

static void a_retry_only_reopens(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"a failed operation", "none",
         "sends a, rejected, ends failed, retry, sends a, applied, completes, cannot retry"},
        {"a denied one, from the step that was denied", "none then none",
         "sends a, applied, sends a, denied, ends denied, retry, is saved, sends a, applied, "
         "is delivery_started"},
        {"never one in doubt", "none", "sends a, unknown, cannot retry"},
        {"nor one that is open", "none", "cannot retry"},
    };
    TELL(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_approval_allows_one_plan_for_a_time),
        cmocka_unit_test(cancelling_undoes_nothing),
        cmocka_unit_test(an_operator_settles_doubt),
        cmocka_unit_test(a_retry_only_reopens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
