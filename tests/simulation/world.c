#include "world.h"

#include <stdio.h>

#include "../unit/base/random.h"

const char *const step_names[] = {"send", "update", "deliver", NULL};
const char *const route_names[] = {"api", "hook", "relay", NULL};
const char *const new_route_names[] = {"rest", "workflow", "queue", NULL};
const char *const caller_names[] = {"assistant", "script", NULL};
const char *const subject_names[] = {"", "timeouts", "retries", NULL};
const char *version_names[VERSIONS + 1];
json_t *contents[VERSIONS];
const char *const deed_names[] = {"A", "B", "C", "D", "E", "F", NULL};

const char *const fault_names[] = {
    [FAULT_ROUTE_DOWN] = "a route is down",
    [FAULT_REQUEST_LOST] = "a request is lost",
    [FAULT_ANSWER_LOST] = "an answer is lost",
    [FAULT_LATE_COMMIT] = "a commit is late",
    [FAULT_THROTTLED] = "a request is throttled",
    [FAULT_REJECTED] = "a request is rejected",
    [FAULT_REJECTED_BUT_APPLIED] = "a rejected request is applied",
    [FAULT_DENIED] = "a request is denied",
    [FAULT_LOOKUP_LAGS] = "the index lags",
    [FAULT_LOOKUP_FAILS] = "a lookup fails",
    [FAULT_LOOKUP_DENIED] = "a lookup is denied",
    [FAULT_CHECK_FAILS] = "a check fails",
    [FAULT_CHECK_SKIPPED] = "a check is skipped",
    [FAULT_CRASH] = "a worker crashes",
    [FAULT_PAUSE] = "a worker is paused",
    [FAULT_CUT_OFF] = "a worker loses the ledger for a moment",
    [FAULT_NEW_PLAN] = "the plan changes",
    [FAULT_PERMISSION] = "a permission changes",
    [FAULT_OPERATOR_ERRS] = "an operator errs",
    [FAULT_CLOCK_JUMPS] = "the clock is set",
};

void contents_make(void)
{
    static struct ow_version versions[VERSIONS];
    for (size_t i = 0; i < VERSIONS; i++) {
        contents[i] = json_pack("{si}", "version", (int)i + 1);
        versions[i] = ow_version_of(contents[i]);
        version_names[i] = versions[i].text;
    }
}

size_t pick(struct world *world, size_t bound)
{
    return random_below(&world->random, bound);
}

bool chance(struct world *world, unsigned percent)
{
    return pick(world, 100) < percent;
}

int64_t pick_ms(struct world *world, int64_t most_ms)
{
    switch (pick(world, 4)) {
    case 0: return 0;
    case 1: return most_ms;
    default: return (int64_t)pick(world, (size_t)most_ms + 1);
    }
}

bool strikes(struct world *world, enum fault fault)
{
    if (world->is_calm || !chance(world, world->fault_percent[fault]))
        return false;
    world->tally->faults[fault]++;
    note(world, "fault: %s", fault_names[fault]);
    return true;
}

void note(const struct world *world, const char *format, ...)
{
    if (!world->is_traced)
        return;
    printf("%9.3f  ", (double)(world->now - OW_DAY_MS) / OW_SECOND_MS);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void require(struct world *world, bool holds, const struct deed *deed, const char *promise)
{
    if (holds || world->broken)
        return;
    world->broken = promise;
    note(world, "BROKEN%s%s: %s", deed ? " by " : "", deed ? name_of(deed) : "", promise);
}
