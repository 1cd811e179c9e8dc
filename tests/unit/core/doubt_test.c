/* No second effect on a guess: verdicts, contracts and lookups. */
#include "story.h"
#include "unit.h"

static void each_verdict_has_its_consequence(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"applied completes", "none",
         "is queued, sends a, is in_flight, awaits, applied 7, completes, is saved, result 7, "
         "stops"},
        {"not_sent is sent again, after a delay that doubles", "none",
         "sends a, not_sent, is queued, waits 1s, sends a, not_sent, waits 2s, sends a"},
        {"a round has so many sends, and a resume gives another", "none",
         "sends a, not_sent, after 1m, sends a, not_sent, after 1m, sends a, not_sent, "
         "pauses attempts_used, needs_operator yes, stops, resume, sends a"},
        {"Retry-After is obeyed", "none", "sends a, throttled 90s, waits 90s, sends a"},
        {"a resume does not cut Retry-After short", "none",
         "sends a, throttled 90s, resume, waits 90s"},
        {"rejected fails", "none",
         "sends a, rejected, ends failed, reached nothing, says Nothing was applied, stops"},
        {"denied ends", "none", "sends a, denied, ends denied, is denied, stops"},
        {"unknown waits for a person", "none",
         "sends a, unknown, is unknown, pauses doubt, needs_operator yes, "
         "says Do not send it again, resume, pauses doubt"},
    };
    TELL(rows);
}

static void a_lost_sender_leaves_doubt(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"a dead sender's attempt is unknown at once", "none",
         "sends a, dies, is unknown, pauses doubt"},
        {"a live one has until its deadline, and a grace", "none",
         "sends a, after 34999ms, stalls, is in_flight, after 1ms, stalls, is unknown, "
         "pauses doubt"},
        {"its answer is recorded however late", "none",
         "sends a, after 1h, stalls, pauses doubt, late 1 applied 7, completes, result 7, "
         "duplicates none"},
        {"a late not_sent ends the doubt", "none",
         "sends a, after 1h, stalls, pauses doubt, late 1 not_sent, is queued, waits 1s, "
         "sends a"},
        {"a late second applied is a duplicate", "none",
         "sends a, dies, resolve not_applied, sends a, applied 8, late 1 applied 7, result 8, "
         "duplicates 7"},
        {"the same effect under one key is none", "key",
         "sends a, dies, waits 1s, sends a, applied 7, late 1 applied 7, duplicates none"},
        {"late news takes back failed", "none",
         "sends a, dies, resolve not_applied, sends a, rejected, ends failed, late 1 applied, "
         "completes, is saved"},
    };
    TELL(rows);
}

static void a_contract_allows_another_send(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"natural may be repeated at any age", "natural",
         "sends a, unknown, after 400d, sends a, is unknown, applied, completes, is saved"},
        {"a key, while it has the time-out to spare", "key",
         "sends a, unknown, after 3569999ms, sends a"},
        {"and no later", "key", "sends a, unknown, after 3570s, pauses doubt"},
        {"its life counts from the first doubtful attempt", "key",
         "sends a, unknown, after 40m, sends a, unknown, after 40m, pauses doubt"},
        {"and not from one that was not sent", "key",
         "sends a, not_sent, after 2h, sends a, unknown, waits 2s, sends a"},
        {"the shorter life counts, if it is the earlier route's", "short_key key",
         "sends a, unknown, after 1m, pauses doubt"},
        {"or the later one's", "key short_key", "sends a, unknown, after 1m, sends a"},
        {"doubt with no sends left waits for a person", "natural",
         "sends a, unknown, waits 1s, sends a, unknown, waits 2s, sends a, unknown, "
         "pauses doubt, resume, sends a"},
    };
    TELL(rows);
}

static void a_later_verdict_never_erases_doubt(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"not_sent", "key", "sends a, unknown, waits 1s, sends a, not_sent, is unknown"},
        {"throttled", "key", "sends a, unknown, waits 1s, sends a, throttled, is unknown"},
        {"rejected, after which nothing is sent", "key",
         "sends a, unknown, waits 1s, sends a, rejected, is unknown, pauses doubt, resume, "
         "pauses doubt, cannot retry"},
        {"denied, after which only looking goes on", "key key lookup",
         "sends a, unknown, looks, no_match, sends b, denied, is unknown, looks, no_match, "
         "persists, pauses doubt, resume, looks, found 7, completes"},
    };
    TELL(rows);
}

static void a_lookup_settles_what_it_finds(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"one match gives the result", "none lookup",
         "sends a, unknown, looks, found 7, completes, result 7, needs_operator no"},
        {"several are duplicates", "none lookup",
         "sends a, unknown, looks, found 7 8 9, completes, result 7, duplicates 8 9, "
         "needs_operator yes"},
        {"it runs before a send that is safe", "key lookup",
         "sends a, unknown, looks, no_match, waits 1s, sends a, unknown, looks"},
        {"which need not wait for it to work", "key lookup",
         "sends a, unknown, looks, lookup_failed, waits 1s, sends a"},
        {"no match proves nothing", "none lookup",
         "sends a, unknown, looks, no_match, waits 1s, looks, no_match, waits 2s, looks, "
         "no_match, waits 4s, looks, no_match, waits 3s, looks, no_match, pauses doubt, "
         "after 400d, resume, looks, no_match, is unknown"},
        {"a denied one stops all sending", "key lookup",
         "sends a, unknown, looks, lookup_denied, pauses lookup_denied, resume, looks, "
         "lookup_failed, pauses lookup_denied, resume, looks, no_match, sends a"},
        {"none runs without a reason", "none lookup", "sends a, applied, completes"},
        {"`always` finds what the service doubled", "none always",
         "sends a, applied 8, looks, found 7 8, completes, result 8, duplicates 7"},
        {"and its failure takes nothing back", "none always",
         "sends a, applied, looks, lookup_failed, completes"},
    };
    TELL(rows);
}

static void absence_is_proof_only_where_declared(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"a lookup begun late enough proves it", "none proof",
         "sends a, after 30s, unknown, after 10m, looks, no_match, is queued, sends a"},
        {"the time counts from the attempt's end", "none proof",
         "sends a, after 30s, unknown, after 599999ms, looks, no_match, is unknown"},
        {"to the lookup's beginning", "none proof",
         "sends a, unknown, looks, after 1h, no_match, is unknown"},
        {"a failed lookup proves nothing", "none proof",
         "sends a, unknown, after 1h, looks, lookup_failed, is unknown"},
        {"nor a denied one", "none proof",
         "sends a, unknown, after 1h, looks, lookup_denied, is unknown"},
        {"nor that of another plan", "none proof",
         "sends a, unknown, replanned none none proof, after 1h, looks, no_match, is unknown"},
        {"even once an operator has accepted that plan", "none proof",
         "sends a, unknown, replanned none none proof, retry, after 1h, looks, no_match, "
         "is unknown"},
        {"a younger attempt stays in doubt", "key proof",
         "sends a, unknown, looks, no_match, after 9m, sends a, unknown, after 2m, looks, "
         "no_match, is unknown"},
        {"a sender under another plan may have had a child", "exec proof",
         "sends a, replanned none proof, dies, replanned exec proof, after 10m, looks, no_match, "
         "is unknown"},
        {"a child with a contract may outlive its parent too", "natural_exec proof",
         "sends a, dies, after 10m, looks, no_match, is unknown"},
        {"which does not delay its safe repeat", "natural_exec",
         "sends a, dies, waits 1s, sends a"},
        {"a child may outlive its parent until its deadline", "exec proof",
         "sends a, dies, after 10m, looks, no_match, is unknown, after 30s, resume, looks, "
         "no_match, sends a"},
    };
    TELL(rows);
}

static void a_rejection_is_checked_before_it_is_believed(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"no match confirms it", "none lookup", "sends a, rejected, looks, no_match, ends failed"},
        {"a match overrules it", "none lookup",
         "sends a, rejected, looks, found 7, completes, is saved"},
        {"a lookup that began before it came is no check", "none lookup",
         "sends a, after 1m, stalls, looks, after 1s, late 1 rejected, no_match, looks, found 7"},
        {"nor is one that began in the same millisecond", "none lookup",
         "sends a, after 1m, stalls, looks, late 1 rejected, no_match, looks, found 7"},
        {"the next attempt's denial does not skip the check", "natural lookup",
         "sends a, after 1m, stalls, looks, no_match, after 1m, sends a, late 1 rejected, denied, "
         "looks, found 7"},
        {"an approver's no, and a retry, do not skip the check", "none lookup approval",
         "approve, sends a, rejected, reject, retry, looks, found 7, completes"},
        {"a failed lookup does not confirm it", "none lookup",
         "sends a, rejected, looks, lookup_failed, persists, pauses rejection_unchecked, "
         "resolve not_applied, ends failed"},
    };
    TELL(rows);
}

static void a_client_that_comes_again_carries_no_second_send(void **unused)
{
    (void)unused;
    struct story *story = story_about("a relayed request in doubt is not repeated", "none", "");
    story->plan.intent.is_relayed = true;
    story->around.client_route = &story->plan.intent.steps[0].routes[0];
    story_tell(story, "sends a, unknown, pauses doubt");
    story_free(story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_verdict_has_its_consequence),
        cmocka_unit_test(a_lost_sender_leaves_doubt),
        cmocka_unit_test(a_contract_allows_another_send),
        cmocka_unit_test(a_client_that_comes_again_carries_no_second_send),
        cmocka_unit_test(a_later_verdict_never_erases_doubt),
        cmocka_unit_test(a_lookup_settles_what_it_finds),
        cmocka_unit_test(absence_is_proof_only_where_declared),
        cmocka_unit_test(a_rejection_is_checked_before_it_is_believed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
