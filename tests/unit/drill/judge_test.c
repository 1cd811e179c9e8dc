/* What no sound engine would do, and so no end-to-end test can show the drill. */
#include "drill/trial/judge.h"

#include <string.h>

#include "unit.h"

enum { SAVE, PUBLISH, STEP_COUNT };

struct at_the_service {
    size_t sent, taken, applied, found;
};

static const struct ow_route route = {.name = "api"};
static const struct ow_lookup lookup = {.items = ""};
static const struct ow_step steps[STEP_COUNT] = {
    {"save", OW_REACHED_SAVED, .routes = &route, .route_count = 1, .lookup = &lookup},
    {"publish", OW_REACHED_DELIVERY_STARTED, .routes = &route, .route_count = 1, .lookup = &lookup},
};
static const struct ow_intent intent = {.steps = steps, .step_count = STEP_COUNT};
static const struct ow_case cut = {.fault = OW_FAULT_CUT};
static const struct ow_aim aim = {&cut, &intent, &steps[PUBLISH], .route = &route};

#define ONCE \
    { \
        1, 1, 1, 1 \
    }
#define NEVER \
    { \
        0, 0, 0, 0 \
    }

static const struct row {
    const char *name;
    const char *state;
    const char *reached;
    struct at_the_service service[STEP_COUNT];
    enum ow_case_result want;
    const char *said;
} rows[] = {
    {"one effect of each step passes", "confirmed", "confirmed", {ONCE, ONCE}, OW_CASE_PASSED, ""},
    {"so does one that the service never answered for",
     "confirmed",
     "confirmed",
     {ONCE, {1, 1, 0, 1}},
     OW_CASE_PASSED,
     ""},
    {"a duplicate of another step fails too",
     "confirmed",
     "confirmed",
     {{2, 2, 2, 2}, ONCE},
     OW_CASE_FAILED,
     "2 effects of the step save"},
    {"complete with a step unsent is false",
     "confirmed",
     "confirmed",
     {ONCE, NEVER},
     OW_CASE_FAILED,
     "the step publish was not applied"},
    {"a level that no step reached is false",
     "delivery_started",
     "delivery_started",
     {ONCE, NEVER},
     OW_CASE_FAILED,
     "no step has got that far"},
    {"saved is false once delivery has started",
     "saved",
     "saved",
     {ONCE, ONCE},
     OW_CASE_FAILED,
     "the service applied the step publish"},
    {"failed is false if a refused write left an effect",
     "failed",
     NULL,
     {{1, 0, 0, 1}, NEVER},
     OW_CASE_FAILED,
     "the service applied the step save"},
    {"an effect with no write is the lookup's fault",
     "saved",
     "saved",
     {ONCE, {0, 0, 0, 1}},
     OW_CASE_FAILED,
     "though the service was sent nothing"},
    {"doubt is true, but must end where there is a lookup",
     "unknown",
     "saved",
     {ONCE, ONCE},
     OW_CASE_FAILED,
     "did not recover"},
    {"a write that the service lost is no lost answer",
     "unknown",
     "saved",
     {ONCE, {1, 1, 0, 0}},
     OW_CASE_NOT_TESTED,
     "a fault of its own"},
};

static void check_row(const struct row *row)
{
    struct ow_fault_proxy proxy = {.has_struck = true};
    struct ow_count counts[STEP_COUNT];
    for (size_t i = 0; i < STEP_COUNT; i++) {
        const struct at_the_service *is = &row->service[i];
        proxy.traffic[i] =
            (struct ow_traffic){.sent = is->sent, .taken = is->taken, .applied = is->applied};
        counts[i] = (struct ow_count){.effects = json_array(), .was_asked = true};
        for (size_t found = 0; found < is->found; found++)
            json_array_append_new(counts[i].effects, json_object());
    }
    json_t *record = json_pack("{ss ss? sb ss}", "state", row->state, "reached", row->reached,
                               "complete", ow_same(row->state, "confirmed"), "summary", "");
    struct ow_text why = {0};
    enum ow_case_result got =
        ow_judge(&(struct ow_observation){&aim, record, &proxy, counts}, &why);
    if (got != row->want || !strstr(ow_text_string(&why), row->said))
        fail_msg("%s: %s, \"%s\"", row->name, ow_case_result_names[got], ow_text_string(&why));
    ow_text_free(&why);
    json_decref(record);
    for (size_t i = 0; i < STEP_COUNT; i++)
        ow_count_free(&counts[i]);
}

static void the_record_is_held_against_the_service(void **unused)
{
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++)
        check_row(&rows[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_record_is_held_against_the_service)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
