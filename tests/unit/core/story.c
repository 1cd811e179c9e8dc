#include "story.h"

#include <string.h>

#include "base/json.h"
#include "base/words.h"
#include "core/action.h"
#include "report/report.h"
#include "unit.h"

static void expect(const struct story *story, const char *got, const char *wanted)
{
    if (!ow_same(got, wanted))
        fail_msg("%s\nat \"%s\", after %zu entries: got \"%s\"", story->sentence, story->phrase,
                 story->operation->facts.length, got);
}

static int64_t duration(const char *text)
{
    int64_t duration_ms = 0;
    assert_true(ow_duration_parse(text, &duration_ms));
    return duration_ms;
}

static json_t *result_of(const char *id)
{
    return json_pack("{ss}", "id", id);
}

/* By way of the stored form, so that each story also shows that a restart forgets nothing. */
static void append(struct story *story, struct ow_entry entry)
{
    entry.at = story->around.now;
    json_t *stored = ow_entry_to_json(&entry, story->operation->facts.length + 1);
    assert_int_equal(ow_operation_restore(story->operation, stored, &(struct ow_error){0}), OW_OK);
    json_decref(stored);
}

/* What the rules decide. */

static char *phrase_for_record(const struct ow_entry *entry)
{
    if (entry->kind == OW_ENTRY_ENDED)
        return ow_format("ends %s", ow_state_names[entry->state]);
    if (entry->kind == OW_ENTRY_RESTORED)
        return ow_copy("presumes");
    if (entry->kind != OW_ENTRY_PAUSED)
        return ow_copy(entry->kind == OW_ENTRY_SKIPPED ? "skips" : "completes");
    return ow_format("pauses %s", ow_pause_names[entry->pause]);
}

static char *phrase_for(const struct ow_decision *decision, int64_t now)
{
    switch (decision->move) {
    case OW_MOVE_STOP: return ow_copy("stops");
    case OW_MOVE_RECORD: return phrase_for_record(&decision->entry);
    case OW_MOVE_SEND: return ow_format("sends %s", decision->route->name);
    case OW_MOVE_LOOK: return ow_copy("looks");
    case OW_MOVE_CHECK: return ow_copy("checks");
    case OW_MOVE_WAIT:
        return ow_format("waits %s", ow_duration_format(decision->until_at - now).text);
    case OW_MOVE_AWAIT_VERDICT: return ow_copy("awaits");
    }
    abort();
}

static struct ow_decision decide(const struct story *story)
{
    return ow_decide(&story->operation->facts, &story->plan.intent, &story->around);
}

static void follow(struct story *story, const struct ow_decision *decision)
{
    if (decision->move == OW_MOVE_RECORD || decision->move == OW_MOVE_SEND)
        append(story, decision->entry);
    else if (decision->move == OW_MOVE_WAIT)
        story->around.now = decision->until_at;
    else if (decision->move == OW_MOVE_LOOK)
        story->look = (struct ow_look){.step = decision->step,
                                       .began_at = story->around.now,
                                       .attempts_before = story->operation->facts.attempt_count};
}

static void decides(struct story *story)
{
    struct ow_decision decision = decide(story);
    char *phrase = phrase_for(&decision, story->around.now);
    expect(story, phrase, story->phrase);
    free(phrase);
    follow(story, &decision);
}

static void persists(struct story *story)
{
    const struct ow_entry answer = story->operation->evidence[story->operation->facts.length - 1];
    for (size_t turns = 0; turns < 100; turns++) {
        struct ow_decision decision = decide(story);
        if (decision.move == OW_MOVE_LOOK || decision.move == OW_MOVE_CHECK)
            append(story, answer);
        else if (decision.move == OW_MOVE_WAIT)
            follow(story, &decision);
        else
            return;
    }
    expect(story, "no end of it", "");
}

/* What happens. */

static void add_verdict(struct story *story, size_t number, char *words)
{
    const struct ow_facts *facts = &story->operation->facts;
    const struct ow_attempt *attempt = &facts->attempts[number - 1];
    struct ow_entry entry = {
        .kind = OW_ENTRY_VERDICT,
        .attempt = number,
        .step = facts->steps[attempt->step].name,
        .route = attempt->route,
        .verdict = (enum ow_verdict)ow_word_index(ow_verdict_names, strsep(&words, " "))};
    if (entry.verdict == OW_VERDICT_APPLIED)
        entry.result = result_of(words ? words : "1");
    else if (words)
        entry.until_at = story->around.now + duration(words);
    append(story, entry);
    json_decref(entry.result);
}

static void late(struct story *story)
{
    char *words = story->rest;
    size_t number = strtoul(strsep(&words, " "), NULL, 10);
    add_verdict(story, number, words);
}

static void loses_sender(struct story *story)
{
    struct ow_entry verdict;
    if (ow_attempt_is_lost(&story->operation->facts, &story->plan.intent,
                           ow_same(story->phrase, "stalls") ? OW_SENDER_LIVES : OW_SENDER_DIED,
                           story->around.now, (struct ow_clock){0}, &verdict))
        append(story, verdict);
}

static void add_finding(struct story *story, enum ow_finding finding, json_t *matches)
{
    story->look.finding = finding;
    append(story, (struct ow_entry){
                      .kind = OW_ENTRY_LOOKUP,
                      .attempt = ow_attempts_looked_at(&story->operation->facts, &story->look),
                      .step = story->look.step->name,
                      .finding = finding,
                      .values = matches,
                      .absent_through = ow_absent_through(&story->operation->facts,
                                                          &story->plan.intent, &story->look)});
}

static void found(struct story *story)
{
    char *ids = story->rest;
    json_t *matches = json_array();
    while (ids)
        json_array_append_new(matches, result_of(strsep(&ids, " ")));
    add_finding(story, OW_LOOKUP_FOUND, matches);
    json_decref(matches);
}

static void not_found(struct story *story)
{
    const char *word = story->phrase;
    word += ow_starts_with(word, "lookup_") ? strlen("lookup_") : 0;
    add_finding(story, (enum ow_finding)ow_word_index(ow_finding_names, word), NULL);
}

static void checked(struct story *story)
{
    json_t *checks =
        json_pack("[{sssbsbss}]", "name", "body", "ok", !ow_same(story->phrase, "fail"), "skipped",
                  ow_same(story->phrase, "pass_skipping"), "detail", "seen");
    append(story,
           (struct ow_entry){.kind = OW_ENTRY_CHECKS,
                             .values = checks,
                             .reaches = ow_checks_prove(story->plan.intent.check.kind, checks)});
    json_decref(checks);
}

static void after(struct story *story)
{
    story->around.now += duration(story->rest);
}

static void replanned(struct story *story)
{
    plan_read(&story->plan, story->rest);
}

static uint32_t route_bits(const char *names)
{
    uint32_t bits = 0;
    for (; *names; names++)
        bits |= UINT32_C(1) << (*names - 'a');
    return bits;
}

static void surrounds(struct story *story)
{
    const char *argument = story->rest;
    struct ow_surroundings *around = &story->around;
    if (ow_same(story->phrase, "clear")) {
        json_decref(around->created);
        *around = (struct ow_surroundings){.now = around->now, .worker = 1, .permitted = true};
    }
    around->permitted = around->permitted && !ow_same(story->phrase, "forbidden");
    around->overtaken = around->overtaken || ow_same(story->phrase, "overtaken");
    around->subject_busy = around->subject_busy || ow_same(story->phrase, "busy");
    if (ow_starts_with(story->phrase, "created"))
        around->created = result_of(argument);
    if (ow_starts_with(story->phrase, "subject_denied"))
        around->denials.of_subject = route_bits(argument);
    if (ow_starts_with(story->phrase, "last_denied"))
        around->denials.last_answer = route_bits(argument);
}

/* What people do. */

static enum ow_code act(struct story *story, char *words, struct ow_error *err)
{
    struct ow_action action = {
        .kind = (enum ow_action_kind)ow_word_index(ow_action_names, strsep(&words, " ")),
        .by = "editor",
        .version = story->operation->identity.version,
        .resolution = (enum ow_resolution)(words ? ow_word_index(ow_resolution_names, words) : 0),
        .attempts_seen = story->operation->facts.attempt_count,
        .result =
            result_of(words && ow_word_index(ow_resolution_names, words) < 0 ? words : "seen")};
    enum ow_code code =
        ow_act(story->operation, &story->plan.intent, &action, story->around.now, err);
    json_decref(action.result);
    return code;
}

static void cannot(struct story *story)
{
    size_t length = story->operation->facts.length;
    enum ow_code code = act(story, story->rest, &(struct ow_error){0});
    expect(story, code == OW_OK ? "leave to" : ow_code_name(code), "wrong_state");
    assert_int_equal(story->operation->facts.length, length);
}

static void release(struct story *story)
{
    append(story, (struct ow_entry){.kind = OW_ENTRY_RELEASED, .by = "editor"});
}

/* What the record shows. */

static void shows(struct story *story)
{
    const char *wanted = story->rest;
    json_t *record = ow_record_of(story->operation, &story->plan.intent, false);
    struct ow_text got = {0};
    const char *reached = ow_json_text(record, "reached");
    const json_t *duplicates = json_object_get(record, "duplicates");
    if (ow_starts_with(story->phrase, "is "))
        ow_text_add(&got, ow_json_text(record, "state"));
    else if (ow_starts_with(story->phrase, "reached"))
        ow_text_add(&got, reached ? reached : "nothing");
    else if (ow_starts_with(story->phrase, "result"))
        ow_text_add(&got, ow_json_text(json_object_get(record, "result"), "id"));
    else if (ow_starts_with(story->phrase, "needs_operator"))
        ow_text_add(&got, json_is_true(json_object_get(record, "needs_operator")) ? "yes" : "no");
    else if (ow_starts_with(story->phrase, "says"))
        ow_text_printf(&got, "%s %s", ow_json_text(record, "summary"),
                       ow_json_text(record, "next"));
    else
        for (size_t i = 0; i < json_array_size(duplicates); i++)
            ow_text_printf(&got, "%s%s", i ? " " : "",
                           ow_json_text(json_array_get(duplicates, i), "id"));
    if (!(ow_starts_with(story->phrase, "says") && strstr(ow_text_string(&got), wanted)))
        expect(story, got.length ? got.bytes : "none", wanted);
    ow_text_free(&got);
    json_decref(record);
}

static const struct {
    const char *const *verbs;
    void (*tell)(struct story *story);
} grammar[] = {
#define VERBS(...) \
    (const char *const[]) \
    { \
        __VA_ARGS__, NULL \
    }
    {VERBS("sends", "looks", "checks", "waits", "awaits", "stops", "skips", "completes", "pauses",
           "presumes", "ends"),
     decides},
    {VERBS("persists"), persists},
    {VERBS("late"), late},
    {VERBS("dies", "stalls"), loses_sender},
    {VERBS("found"), found},
    {VERBS("no_match", "lookup_failed", "lookup_denied"), not_found},
    {VERBS("pass", "pass_skipping", "fail"), checked},
    {VERBS("after"), after},
    {VERBS("replanned"), replanned},
    {VERBS("forbidden", "overtaken", "busy", "created", "subject_denied", "last_denied", "clear"),
     surrounds},
    {VERBS("cannot"), cannot},
    {VERBS("release"), release},
    {VERBS("is", "reached", "result", "duplicates", "needs_operator", "says"), shows},
};

static void tell_phrase(struct story *story)
{
    story->rest = ow_copy(story->phrase);
    char *whole = ow_copy(story->phrase);
    char *verb = strsep(&story->rest, " ");
    size_t rule = 0;
    while (rule < OW_COUNT(grammar) && ow_word_index(grammar[rule].verbs, verb) < 0)
        rule++;
    struct ow_error err = {0};
    if (rule < OW_COUNT(grammar))
        grammar[rule].tell(story);
    else if (ow_word_index(ow_verdict_names, verb) >= 0)
        add_verdict(story, story->operation->facts.attempt_count, whole);
    else if (ow_word_index(ow_action_names, verb) < 0)
        expect(story, "no such phrase", "");
    else if (act(story, whole, &err) != OW_OK)
        expect(story, err.message, "");
    free(whole);
    free(verb);
}

void story_tell(struct story *story, const char *phrases)
{
    char *copy = ow_copy(phrases);
    for (char *rest = copy; rest && *rest;) {
        story->phrase = strsep(&rest, ",");
        story->phrase += *story->phrase == ' ';
        tell_phrase(story);
        /* Whatever has happened, the record says what is known and what to do. */
        json_t *record = ow_record_of(story->operation, &story->plan.intent, false);
        assert_true(*ow_json_text(record, "summary") && *ow_json_text(record, "next"));
        json_decref(record);
    }
    free(copy);
}

struct story *story_about(const char *sentence, const char *plan, const char *subject)
{
    struct story *story = ow_alloc(1, sizeof *story);
    plan_read(&story->plan, plan);
    story->sentence = sentence;
    story->around = (struct ow_surroundings){.now = OW_DAY_MS, .worker = 1, .permitted = true};
    story->operation = ow_operation_new(
        &(struct ow_identity){"local", "first", "blog", "publish", subject, "sha256:1"});
    story->operation->serial = 1;
    append(story, (struct ow_entry){.kind = OW_ENTRY_ACCEPTED,
                                    .plan = story->plan.intent.plan.text,
                                    .steps = story->plan.intent.step_count});
    return story;
}

void story_free(struct story *story)
{
    ow_operation_free(story->operation);
    json_decref(story->around.created);
    free(story);
}

void tell_rows(const struct row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct story *story = story_about(rows[i].sentence, rows[i].plan, "timeouts");
        story_tell(story, rows[i].phrases);
        story_free(story);
    }
}
