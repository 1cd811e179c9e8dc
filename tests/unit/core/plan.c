#include "plan.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "unit.h"

static const struct {
    const char *word;
    struct ow_contract contract;
    enum ow_transport transport;
} route_kinds[] = {
    {"none", {OW_CONTRACT_NONE, NULL, 0, NULL}, OW_TRANSPORT_HTTP},
    {"exec", {OW_CONTRACT_NONE, NULL, 0, NULL}, OW_TRANSPORT_EXEC},
    {"natural", {OW_CONTRACT_NATURAL, NULL, 0, NULL}, OW_TRANSPORT_HTTP},
    {"natural_exec", {OW_CONTRACT_NATURAL, NULL, 0, NULL}, OW_TRANSPORT_EXEC},
    {"key", {OW_CONTRACT_KEY, "tracker", OW_HOUR_MS, NULL}, OW_TRANSPORT_HTTP},
    {"short_key", {OW_CONTRACT_KEY, "tracker", OW_MINUTE_MS, NULL}, OW_TRANSPORT_HTTP},
    {"other_key", {OW_CONTRACT_KEY, "workflow", OW_HOUR_MS, NULL}, OW_TRANSPORT_HTTP},
};

static bool read_route(struct plan *plan, size_t at, const char *word)
{
    static const char *const names[PLAN_ROUTES_MAX] = {"a", "b", "c"};
    for (size_t i = 0; i < OW_COUNT(route_kinds); i++) {
        if (!ow_same(word, route_kinds[i].word))
            continue;
        size_t index = plan->steps[at].route_count++;
        plan->routes[at][index] = (struct ow_route){
            .name = names[index],
            .call = {.transport = route_kinds[i].transport, .timeout_ms = 30 * OW_SECOND_MS},
            .contract = route_kinds[i].contract};
        return true;
    }
    return false;
}

static bool read_lookup(struct plan *plan, size_t at, const char *word)
{
    struct ow_lookup *lookup = &plan->lookups[at];
    if (ow_same(word, "proof"))
        *lookup = (struct ow_lookup){.proves_absence = true, .absence_after_ms = 10 * OW_MINUTE_MS};
    else if (ow_same(word, "always"))
        lookup->always = true;
    else if (!ow_same(word, "lookup"))
        return false;
    plan->steps[at].lookup = lookup;
    return true;
}

static void read_word(struct plan *plan, const char *word)
{
    struct ow_intent *intent = &plan->intent;
    size_t at = intent->step_count - 1;
    assert_true(at < PLAN_STEPS_MAX);
    if (read_route(plan, at, word) || read_lookup(plan, at, word))
        return;
    if (ow_same(word, "then"))
        intent->step_count++;
    else if (ow_same(word, "creates"))
        plan->steps[at].creates = true;
    else if (ow_same(word, "readback"))
        intent->check.kind = OW_CHECK_READBACK;
    else if (ow_same(word, "article"))
        intent->check.kind = OW_CHECK_ARTICLE;
    else if (ow_same(word, "approval"))
        intent->needs_approval = true;
    else if (ow_same(word, "once"))
        intent->per_subject = OW_PER_SUBJECT_ONCE;
    else if (ow_same(word, "latest"))
        intent->per_subject = OW_PER_SUBJECT_LATEST;
    else if (ow_same(word, "no_window"))
        intent->holds_repeats = false;
    else
        fail_msg("a plan has no word \"%s\"", word);
}

void plan_read(struct plan *plan, const char *words)
{
    *plan = (struct plan){
        .intent = {.destination = "blog",
                   .name = "publish",
                   .holds_repeats = true,
                   .hold_window_ms = 10 * OW_MINUTE_MS,
                   .approval_ms = OW_HOUR_MS,
                   .retry = {3, OW_SECOND_MS, 4 * OW_SECOND_MS, 10 * OW_SECOND_MS},
                   .steps = plan->steps,
                   .step_count = 1,
                   .plan = ow_sha256(words, strlen(words))},
        .steps = {{.name = "save", .reaches = OW_REACHED_SAVED, .routes = plan->routes[0]},
                  {.name = "deliver",
                   .reaches = OW_REACHED_DELIVERY_STARTED,
                   .routes = plan->routes[1]},
                  {.name = "announce",
                   .reaches = OW_REACHED_DELIVERY_STARTED,
                   .routes = plan->routes[2]}},
    };
    char *copy = ow_copy(words);
    for (char *rest = copy; rest;)
        read_word(plan, strsep(&rest, " "));
    free(copy);
}
