/* When a new id is held as the possible repeat of an earlier operation. */
#include <string.h>

#include "report/report.h"
#include "story.h"
#include "unit.h"

/* How the new operation differs from the earlier one. */
enum difference {
    IDENTICAL = 0,
    OTHER_WORDS = 1 << 0,
    OTHER_SUBJECT = 1 << 1,
    NO_SUBJECTS = 1 << 2,
    OTHER_CALLER = 1 << 3,
    DISTINCT = 1 << 4, /* It names the earlier one in `distinct_from`. */
};

struct hold_row {
    const char *sentence;
    const char *plan;
    const char *earlier; /* Its story. */
    unsigned differences;
    enum ow_hold hold;
};

#define DONE "sends a, applied, completes"

static struct ow_operation *newcomer(const struct story *story, unsigned differences)
{
    struct ow_identity identity = story->operation->identity;
    identity.id = "second";
    identity.version = differences & OTHER_WORDS ? "sha256:2" : identity.version;
    identity.subject = differences & OTHER_SUBJECT ? "retries" : identity.subject;
    identity.caller = differences & OTHER_CALLER ? "assistant" : identity.caller;
    struct ow_operation *operation = ow_operation_new(&identity);
    char *name = ow_name_for(identity.caller, story->operation);
    json_t *names = json_pack("[s]", differences & DISTINCT ? name : "some-other-id");
    ow_operation_append(
        operation,
        &(struct ow_entry){.kind = OW_ENTRY_ACCEPTED, .at = story->around.now, .values = names});
    json_decref(names);
    free(name);
    return operation;
}

static void check_rows(const struct hold_row *rows, size_t count)
{
    for (const struct hold_row *row = rows; row < rows + count; row++) {
        struct story *story =
            story_about(row->sentence, row->plan, row->differences & NO_SUBJECTS ? "" : "timeouts");
        story_tell(story, row->earlier);
        struct ow_operation *operation = newcomer(story, row->differences);
        enum ow_hold hold =
            ow_hold_by(operation, story->operation, &story->plan.intent, story->around.now);
        if (hold != row->hold)
            fail_msg("%s: got %d, want %d", row->sentence, (int)hold, (int)row->hold);
        ow_operation_free(operation);
        story_free(story);
    }
}

static void a_subject_in_doubt_holds_everything(void **unused)
{
    (void)unused;
    enum { ALL = OTHER_WORDS | OTHER_CALLER | DISTINCT };
    static const struct hold_row rows[] = {
        {"in flight", "none latest", "sends a", ALL, OW_HOLD_SUBJECT_IN_DOUBT},
        {"unknown, for ever", "none no_window", "sends a, unknown, after 400d", ALL,
         OW_HOLD_SUBJECT_IN_DOUBT},
        {"but not another subject", "none", "sends a, unknown", OTHER_SUBJECT, OW_HOLD_NONE},
        {"and no subject is none", "none", "sends a, unknown", NO_SUBJECTS | OTHER_WORDS,
         OW_HOLD_NONE},
        {"abandoned as it created", "none creates latest", "sends a, unknown, resolve abandon", ALL,
         OW_HOLD_SUBJECT_IN_DOUBT},
        {"whatever a late answer says", "none creates latest",
         "sends a, unknown, resolve abandon, late 1 rejected", ALL, OW_HOLD_SUBJECT_IN_DOUBT},
        {"until it is released", "none creates latest",
         "sends a, unknown, resolve abandon, release", IDENTICAL, OW_HOLD_NONE},
        {"abandoned at another step, only the same content", "none latest",
         "sends a, unknown, resolve abandon", IDENTICAL, OW_HOLD_SAME_CONTENT},
        {"a creation's rejection that is still to be checked", "none lookup creates latest",
         "sends a, rejected", ALL, OW_HOLD_SUBJECT_IN_DOUBT},
        {"not once it has been", "none lookup creates latest",
         "sends a, rejected, looks, no_match, ends failed", IDENTICAL, OW_HOLD_NONE},
    };
    check_rows(rows, OW_COUNT(rows));
}

static void per_subject_says_what_else_does(void **unused)
{
    (void)unused;
    enum { ALL = OTHER_WORDS | DISTINCT };
    static const struct hold_row rows[] = {
        {"once: open", "none once", "", ALL, OW_HOLD_SUBJECT_TAKEN},
        {"once: complete, for ever", "none once", DONE ", after 400d", ALL, OW_HOLD_SUBJECT_TAKEN},
        {"once: abandoned", "none once", "sends a, unknown, resolve abandon", ALL,
         OW_HOLD_SUBJECT_TAKEN},
        {"once: ended halfway", "none then none once", "sends a, applied, cancel", ALL,
         OW_HOLD_SUBJECT_TAKEN},
        {"once: not failed", "none once", "sends a, rejected, ends failed", IDENTICAL,
         OW_HOLD_NONE},
        {"once: not released", "none once", DONE ", release", IDENTICAL, OW_HOLD_NONE},
        {"once: released and reopened", "none then none once",
         "sends a, applied, sends a, denied, ends denied, release, retry, cancel", ALL,
         OW_HOLD_SUBJECT_TAKEN},
        {"many: open", "none no_window", "", OTHER_WORDS, OW_HOLD_SUBJECT_OPEN},
        {"many: unless it is distinct", "none", "", ALL, OW_HOLD_NONE},
        {"many: not complete", "none", DONE, OTHER_WORDS, OW_HOLD_NONE},
        {"latest: a new version is not held", "none latest", "", OTHER_WORDS, OW_HOLD_NONE},
    };
    check_rows(rows, OW_COUNT(rows));
}

static void the_same_content_is_held_for_a_window(void **unused)
{
    (void)unused;
    static const struct hold_row rows[] = {
        {"while it is open", "none", "after 400d", NO_SUBJECTS, OW_HOLD_SAME_CONTENT},
        {"from its completion", "none", "after 1d, " DONE ", after 599999ms", IDENTICAL,
         OW_HOLD_SAME_CONTENT},
        {"and no longer", "none", DONE ", after 10m", IDENTICAL, OW_HOLD_NONE},
        {"whoever asks", "none latest", DONE, OTHER_CALLER, OW_HOLD_SAME_CONTENT},
        {"unless it is distinct", "none", DONE, DISTINCT, OW_HOLD_NONE},
        {"which a handle can say", "none", DONE, OTHER_CALLER | DISTINCT, OW_HOLD_NONE},
        {"even of doubt with no subject", "none", "sends a, unknown", NO_SUBJECTS | DISTINCT,
         OW_HOLD_NONE},
        {"not with the window off", "none no_window", "sends a, unknown", NO_SUBJECTS,
         OW_HOLD_NONE},
        {"nor after it was cancelled", "none", "cancel", IDENTICAL, OW_HOLD_NONE},
    };
    check_rows(rows, OW_COUNT(rows));
}

static void a_hold_does_not_name_another_callers_id(void **unused)
{
    (void)unused;
    struct story *story = story_about("", "none", "");
    struct ow_error err;
    assert_int_equal(ow_fail_held(&err, OW_HOLD_SAME_CONTENT, "local", story->operation), OW_HELD);
    assert_non_null(strstr(err.message, "--distinct-from first"));
    ow_fail_held(&err, OW_HOLD_SAME_CONTENT, "assistant", story->operation);
    assert_null(strstr(err.message, "first"));
    assert_non_null(strstr(err.message, "--distinct-from other-"));
    story_free(story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_subject_in_doubt_holds_everything),
        cmocka_unit_test(per_subject_says_what_else_does),
        cmocka_unit_test(the_same_content_is_held_for_a_window),
        cmocka_unit_test(a_hold_does_not_name_another_callers_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
