/* Another route is the same operation, and a denial is an answer. */
#include "story.h"
#include "unit.h"

static void routes_are_tried_in_their_order(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"the next is taken at once after not_sent", "none none none",
         "sends a, not_sent, sends b, not_sent, sends c, applied, completes"},
        {"they wrap around, after a delay", "none none",
         "sends a, not_sent, sends b, not_sent, waits 2s, sends a"},
        {"throttled stays on its route", "none none",
         "sends a, not_sent, sends b, throttled, waits 2s, sends b"},
        {"rejected tries no other", "none none", "sends a, rejected, ends failed"},
        {"nor does denied", "none none", "sends a, denied, ends denied"},
        {"a refusal outlasts a skip and a release", "none none creates then none latest",
         "sends a, not_sent, sends b, rejected, ends failed, created 7, retry, skips, sends a, "
         "rejected, ends failed, release, clear, retry, sends b"},
        {"each step begins with its first", "none none then none none",
         "sends a, not_sent, sends b, applied, sends a"},
    };
    TELL(rows);
}

static void doubt_falls_back_only_under_one_contract(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"none to none", "none none", "sends a, unknown, pauses doubt"},
        {"none to a key", "none key", "sends a, unknown, pauses doubt"},
        {"none to natural", "none natural", "sends a, unknown, pauses doubt"},
        {"a key to the same scope", "key key", "sends a, unknown, sends b"},
        {"a key not to another scope", "key other_key", "sends a, unknown, waits 1s, sends a"},
        {"a key not to natural", "key natural", "sends a, unknown, waits 1s, sends a"},
        {"natural to natural", "natural natural", "sends a, unknown, sends b"},
        {"a route that is not safe is passed over", "natural none natural",
         "sends a, unknown, sends c"},
        {"not_sent lifts no earlier doubt", "key key none",
         "sends a, unknown, sends b, not_sent, waits 2s, sends a"},
    };
    TELL(rows);
}

static void denials_outlive_their_operation(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"the route that denied the subject may be asked again", "none none",
         "subject_denied a, sends a, applied, completes"},
        {"its outage opens no other", "none none",
         "subject_denied a, sends a, not_sent, waits 1s, sends a"},
        {"a later route's denial bars the earlier too", "none none", "subject_denied b, sends b"},
        {"a last answer of no bars the routes after it", "none none none",
         "last_denied b, sends a, not_sent, sends b, not_sent, waits 2s, sends a"},
        {"under doubt as well", "key key", "sends a, unknown, last_denied a, waits 1s, sends a"},
        {"with every route barred it is denied", "none none",
         "subject_denied b, last_denied a, ends denied, says a denial stands"},
        {"unless it is in doubt", "key key",
         "sends a, unknown, subject_denied b, last_denied a, pauses doubt, is unknown"},
        {"a bar that is lifted is forgotten", "none none",
         "last_denied a, sends a, not_sent, clear, sends b"},
    };
    TELL(rows);
}

static void a_retry_stays_on_the_route_that_refused(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"after a denial", "none none",
         "sends a, not_sent, sends b, denied, ends denied, retry, is queued, sends b, not_sent, "
         "waits 1s, sends b"},
        {"after a rejection", "none none",
         "sends a, rejected, ends failed, retry, sends a, not_sent, waits 1s, sends a"},
        {"a denial after doubt is acted on once that is settled", "key key",
         "sends a, unknown, sends b, denied, resolve not_applied, ends denied"},
    };
    TELL(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_are_tried_in_their_order),
        cmocka_unit_test(doubt_falls_back_only_under_one_contract),
        cmocka_unit_test(denials_outlive_their_operation),
        cmocka_unit_test(a_retry_stays_on_the_route_that_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
