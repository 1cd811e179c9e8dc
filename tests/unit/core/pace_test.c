#include "core/pace.h"

#include "unit.h"

enum { START_AT = 1000000000, WRITES = 40 };

static const struct ow_rate rate = {.limits = {{3, OW_SECOND_MS}, {10, OW_MINUTE_MS}},
                                    .limit_count = 2};

static void no_period_holds_more_than_its_writes(void **unused)
{
    (void)unused;
    json_t *memory = json_object();
    int64_t times[WRITES];
    for (size_t i = 0; i < WRITES; i++) {
        int64_t now = i == 0 ? START_AT : times[i - 1] + (int64_t)(i % 7);
        times[i] = ow_later(now, ow_pace_next_write_at(memory, &rate, now));
        ow_pace_note_write(memory, &rate, "a", 1, times[i], times[i]);
        assert_true(i < 3 || times[i] - times[i - 3] > OW_SECOND_MS);
        assert_true(i < 10 || times[i] - times[i - 10] > OW_MINUTE_MS);
    }
    assert_true(times[2] < START_AT + 10 && times[WRITES - 1] < START_AT + 4 * OW_MINUTE_MS);
    assert_true(json_array_size(json_object_get(memory, "sent")) <= 10);
    json_decref(memory);
}

static void no_header_and_no_clock_holds_it_for_long(void **unused)
{
    (void)unused;
    json_t *memory = json_object();
    ow_pace_note_wait(memory, START_AT + OW_DAY_MS, START_AT);
    ow_pace_note_wait(memory, START_AT + 1, START_AT);
    assert_int_equal(ow_pace_quiet_until(memory, START_AT), START_AT + OW_HOUR_MS);
    for (size_t i = 0; i < 10; i++)
        ow_pace_note_write(memory, &rate, "a", 1, START_AT, START_AT);
    assert_int_equal(ow_pace_quiet_until(memory, START_AT - OW_DAY_MS), 0);
    assert_int_equal(ow_pace_next_write_at(memory, &rate, START_AT - OW_DAY_MS), 0);
    json_decref(memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_period_holds_more_than_its_writes),
                                       cmocka_unit_test(no_header_and_no_clock_holds_it_for_long)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
