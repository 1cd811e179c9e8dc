#include "core/calls/hearing.h"

#include <string.h>

#include "base/words.h"
#include "unit.h"

enum { WINDOW_MS = 1000, SENT_AT = 5000 };

static const char *const words[] = {"sent",    "awaited",  "unheard",  "heard", "applied",
                                    "unknown", "not_sent", "complete", "ended", "set_apart",
                                    "shown",   "doubt",    NULL};
static const struct ow_entry entries[] = {
    {OW_ENTRY_ATTEMPT, .step = "call", .route = "stdio", .until_at = SENT_AT + 1},
    {OW_ENTRY_AWAITED, .worker = 1},
    {.kind = OW_ENTRY_UNHEARD},
    {.kind = OW_ENTRY_HEARD},
    {OW_ENTRY_VERDICT, .attempt = 1, .verdict = OW_VERDICT_APPLIED},
    {OW_ENTRY_VERDICT, .attempt = 1, .verdict = OW_VERDICT_UNKNOWN},
    {OW_ENTRY_VERDICT, .attempt = 1, .verdict = OW_VERDICT_NOT_SENT},
    {.kind = OW_ENTRY_COMPLETED},
    {OW_ENTRY_ENDED, .state = OW_STATE_ABANDONED},
    {.kind = OW_ENTRY_SET_APART},
    {OW_ENTRY_SHOWN, .worker = 2},
    {OW_ENTRY_VERDICT, .attempt = 1, .verdict = OW_VERDICT_UNKNOWN, .cause = OW_CAUSE_DOUBT},
};

struct row {
    const char *name;
    const char *story; /* What followed "sent awaited". */
    enum ow_ruling identical;
    enum ow_ruling other;
    int64_t age_ms;
    int64_t repeat_window_ms;
    enum ow_account_match account;
    bool tool_error, died, named, strict;
};

#define NEW OW_RULING_NEW
#define HELD OW_RULING_HELD
#define ONCE OW_RULING_HELD_ONCE
#define JOINS OW_RULING_JOINS
#define REPLAYS OW_RULING_REPLAYS
#define APART OW_RULING_SET_APART

static const struct row rows[] = {
    {"answered and heard", "applied complete heard", NEW, .other = NEW},
    {"within the repeat window", "applied complete heard", REPLAYS, NEW, 9, .repeat_window_ms = 10},
    {"past the repeat window", "applied complete heard", NEW, NEW, 10, .repeat_window_ms = 10},
    {"running, and awaited", "", JOINS, .other = NEW},
    {"running, unheard", "unheard", JOINS, .other = HELD},
    {"running, unheard, for long", "unheard", JOINS, HELD, .age_ms = 2 * WINDOW_MS},
    {"running, and awaited again", "unheard awaited", JOINS, .other = NEW},
    {"running, and its client's process died", "", JOINS, HELD, .died = true},
    {"succeeded, and being told", "applied complete", REPLAYS, .other = NEW},
    {"succeeded, and never told", "applied complete", REPLAYS, ONCE, .died = true},
    {"succeeded, unheard", "unheard applied complete", REPLAYS, .other = ONCE},
    {"told as its client gave up", "applied complete heard unheard", REPLAYS, .other = ONCE},
    {"lost", "unknown unheard", HELD, .other = HELD},
    {"lost, at the window's edge", "unknown unheard", HELD, HELD, .age_ms = WINDOW_MS - 1},
    {"lost, past the window", "unknown unheard", HELD, HELD, .age_ms = WINDOW_MS},
    {"lost, and strict", "unknown unheard", HELD, HELD, WINDOW_MS, .strict = true},
    {"a tool error", "unknown heard", HELD, NEW, .tool_error = true},
    {"a tool error that nobody got", "unheard unknown", HELD, ONCE, .tool_error = true},
    {"an error that proved a success", "unknown heard applied complete", REPLAYS, .other = ONCE},
    {"named", "unknown unheard", APART, APART, .named = true},
    {"named, but strict", "unknown unheard", HELD, HELD, .named = true, .strict = true},
    {"named by an earlier call", "unknown unheard set_apart", HELD, .other = NEW},
    {"named again", "unknown unheard set_apart", NEW, NEW, .named = true},
    {"words of doubt", "doubt unheard", HELD, HELD, WINDOW_MS, .tool_error = true},
    {"shown to this session", "unheard applied complete shown", NEW, .other = NEW},
    {"shown, and then found", "unknown shown unheard applied complete", REPLAYS, .other = ONCE},
    {"another account's, running", "unheard", HELD, HELD, .account = OW_ACCOUNT_OTHER},
    {"another account's, unheard", "unheard applied complete", ONCE, ONCE,
     .account = OW_ACCOUNT_OTHER},
    {"another account's, heard", "applied complete heard", NEW, NEW, 0, 10,
     .account = OW_ACCOUNT_OTHER},
    {"another token's, heard", "applied complete heard", HELD, NEW, 0, 10,
     .account = OW_ACCOUNT_SAME_PLACE},
    {"not applied", "not_sent ended", NEW, .other = NEW},
    {"abandoned by an operator", "unknown unheard ended", HELD, HELD, .age_ms = WINDOW_MS},
};

static struct ow_facts facts_of(const char *story)
{
    struct ow_facts facts = {0};
    char *text = ow_format("sent awaited %s", story);
    for (char *word = strtok(text, " "); word; word = strtok(NULL, " ")) {
        struct ow_entry entry = entries[ow_word_index(words, word)];
        entry.at = SENT_AT;
        assert_true(ow_facts_learn(&facts, &entry));
    }
    free(text);
    return facts;
}

static void each_earlier_call_has_its_meaning(void **unused)
{
    (void)unused;
    for (const struct row *row = rows; row < rows + OW_COUNT(rows); row++) {
        struct ow_facts facts = facts_of(row->story);
        const struct ow_hearing_rules rules = {WINDOW_MS, row->repeat_window_ms, row->strict, 0};
        struct ow_earlier_call earlier = {.facts = &facts,
                                          .is_identical = true,
                                          .is_named = row->named,
                                          .listener_lives = !row->died,
                                          .has_tool_error = row->tool_error,
                                          .account = row->account,
                                          .asker = 2};
        enum ow_ruling identical = ow_hearing_ruling(&earlier, &rules, SENT_AT + row->age_ms);
        earlier.is_identical = false;
        enum ow_ruling other = ow_hearing_ruling(&earlier, &rules, SENT_AT + row->age_ms);
        ow_facts_free(&facts);
        if (identical != row->identical || other != row->other)
            fail_msg("%s: got %d and %d", row->name, (int)identical, (int)other);
    }
}

static void only_a_true_outcome_is_heard(void **unused)
{
    static const struct {
        const char *name;
        const char *story;
        struct ow_told told;
        bool tool_error, heard;
    } tellings[] = {
        {"a result", "applied complete", {OW_STATE_SAVED, true}, false, true},
        {"still running", "", {OW_STATE_IN_FLIGHT, false}, false, false},
        {"saved, with checks to come", "applied", {OW_STATE_SAVED, false}, false, false},
        {"completed since", "applied complete", {OW_STATE_SAVED, false}, false, false},
        {"a lost answer", "unknown", {OW_STATE_UNKNOWN, false}, false, false},
        {"a tool error", "unknown", {OW_STATE_UNKNOWN, false}, true, true},
        {"an error, since found",
         "unknown applied complete",
         {OW_STATE_UNKNOWN, false},
         true,
         false},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(tellings); i++) {
        struct ow_facts facts = facts_of(tellings[i].story);
        enum ow_hearing got = ow_hearing_after(&facts, tellings[i].told, tellings[i].tool_error);
        ow_facts_free(&facts);
        if ((got == OW_HEARING_HEARD) != tellings[i].heard)
            fail_msg("%s: got %d", tellings[i].name, (int)got);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_earlier_call_has_its_meaning),
                                       cmocka_unit_test(only_a_true_outcome_is_heard)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
