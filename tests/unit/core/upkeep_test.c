/* What a restore and a pruning do to an operation. */
#include "core/pruning.h"
#include "core/restoring.h"
#include "report/report.h"
#include "story.h"
#include "unit.h"

static void nothing_is_sent_after_a_restore_until_it_is_settled(void **unused)
{
    (void)unused;
    static const struct {
        const char *sentence;
        const char *plan;
        const char *before;
        const char *after;
    } rows[] = {
        {"a key does not cover it", "key", "", "is unknown, pauses doubt, cannot cancel"},
        {"nor does a natural contract", "natural", "sends a", "is unknown, pauses doubt"},
        {"an approval does not lift it", "none approval", "pauses approval",
         "approve, pauses doubt"},
        {"no match proves nothing", "key lookup", "", "looks, no_match, persists, pauses doubt"},
        {"proved absence lets it go on, through all its steps", "none lookup proof then none", "",
         "after 11m, looks, no_match, sends a, applied 7, sends a"},
        {"a step that is found puts the next in doubt", "none lookup then natural", "",
         "looks, found 7, presumes, is unknown, pauses doubt"},
        {"before any search for duplicates", "none always then none then none",
         "sends a, applied 7", "resolve applied, presumes, is unknown"},
        {"so does a step that is skipped", "none creates then natural", "created 7",
         "pauses doubt, resolve not_applied, skips, presumes, pauses doubt"},
        {"even while it lacks its approval", "none creates then natural approval", "created 7",
         "pauses doubt, resolve not_applied, skips, presumes, is unknown"},
        {"with no step left, the checks go on", "none readback", "sends a, applied 7",
         "is saved, checks"},
    };
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct story *story = story_about(rows[i].sentence, rows[i].plan, "subject");
        story_tell(story, rows[i].before);
        ow_distrust(story->operation, &story->plan.intent, story->around.now);
        story_tell(story, rows[i].after);
        story_free(story);
    }
}

static json_t *lasting_record(const struct ow_operation *operation)
{
    static const char *const dropped[] = {"summary", "next", "checks", "updated_at", "checked_at"};
    json_t *record = ow_record_of(operation, NULL, false);
    json_t *attempts = json_object_get(record, "attempts");
    for (size_t i = 0; i < OW_COUNT(dropped); i++)
        json_object_del(record, dropped[i]);
    for (size_t i = 0; i < json_array_size(attempts); i++)
        json_object_del(json_array_get(attempts, i), "detail");
    return record;
}

static void assert_survives_pruning(struct story *story)
{
    struct ow_operation *pruned = ow_pruned(story->operation, story->around.now + 1);
    struct ow_standing before = ow_operation_standing(story->operation);
    struct ow_standing after = ow_operation_standing(pruned);
    json_t *old_record = lasting_record(story->operation);
    json_t *new_record = lasting_record(pruned);
    if (before.marks != after.marks || before.closed_at != after.closed_at ||
        !json_equal(old_record, new_record))
        fail_msg("%s: pruning changed it", story->sentence);
    json_decref(old_record);
    json_decref(new_record);
    ow_operation_free(story->operation);
    story->operation = pruned;
}

static void pruning_changes_nothing_that_a_rule_reads(void **unused)
{
    (void)unused;
    static const struct row rows[] = {
        {"verified", "none article", "sends a, applied 7, checks, pass, completes"},
        {"skipped", "none creates", "created 7, skips, completes"},
        {"duplicates", "none lookup", "sends a, unknown, looks, found 7 8, completes"},
        {"failed", "none", "sends a, rejected, ends failed"},
        {"denied half way", "none then none", "sends a, applied 7, sends a, denied, ends denied"},
        {"abandoned", "none creates", "sends a, unknown, pauses doubt, resolve abandon"},
        {"released", "none once", "sends a, applied 7, completes, release"},
        {"cancelled", "none", "cancel"},
    };
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct story *story = story_about(rows[i].sentence, rows[i].plan, "subject");
        assert_false(ow_may_prune(story->operation));
        story_tell(story, rows[i].phrases);
        assert_true(ow_may_prune(story->operation));
        assert_survives_pruning(story);
        story_tell(story, "stops, cannot retry, cannot recheck");
        ow_operation_append(story->operation, &(struct ow_entry){.kind = OW_ENTRY_ACKNOWLEDGED});
        assert_survives_pruning(story);
        story_free(story);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_sent_after_a_restore_until_it_is_settled),
        cmocka_unit_test(pruning_changes_nothing_that_a_rule_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
