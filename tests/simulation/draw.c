#include "draw.h"

#include "core/relay.h"

#define BIT(index) (1U << (index))

/* Some corners take five coincidences to reach. A theme makes those of one corner likely. */
struct theme {
    unsigned faults; /* Bits of enum fault; with none, any. */
    unsigned events;
    /* In percent. */
    unsigned children;
    unsigned keys;
    unsigned lookups;
    unsigned proofs;
    unsigned approvals;
    unsigned latest;
};

static const struct theme any = {0, 0, 25, 0, 65, 50, 25, 0};
static const struct theme themes[] = {
    /* Requests that outlive their senders. */
    {BIT(FAULT_CRASH) | BIT(FAULT_REJECTED), BIT(EVENT_UPSET) | BIT(EVENT_REPEAT), 90, 0, 100, 100,
     0, 0},
    /* Keys that run out. */
    {BIT(FAULT_ANSWER_LOST) | BIT(FAULT_LATE_COMMIT),
     BIT(EVENT_REPEAT) | BIT(EVENT_SIGHT) | BIT(EVENT_RESOLVE), 0, 100, 30, 100, 0, 0},
    /* Answers that come after an operator has spoken. */
    {BIT(FAULT_PAUSE) | BIT(FAULT_OPERATOR_ERRS) | BIT(FAULT_REJECTED),
     BIT(EVENT_UPSET) | BIT(EVENT_RESOLVE) | BIT(EVENT_NEW_ID), 0, 0, 0, 0, 0, 50},
    /* Rejections that are not true. */
    {BIT(FAULT_REJECTED_BUT_APPLIED) | BIT(FAULT_CUT_OFF), BIT(EVENT_UPSET) | BIT(EVENT_NEW_ID), 0,
     0, 100, 0, 0, 0},
    /* And cannot be checked. */
    {BIT(FAULT_REJECTED_BUT_APPLIED) | BIT(FAULT_LOOKUP_DENIED),
     BIT(EVENT_END) | BIT(EVENT_RETRY) | BIT(EVENT_APPROVE), 0, 0, 100, 0, 100, 0},
    /* Ledgers that forget. */
    {BIT(FAULT_ANSWER_LOST) | BIT(FAULT_THROTTLED), BIT(EVENT_BACKUP), 25, 0, 65, 50, 0, 0},
    /* Clocks that are set. */
    {BIT(FAULT_CLOCK_JUMPS) | BIT(FAULT_ANSWER_LOST) | BIT(FAULT_LATE_COMMIT),
     BIT(EVENT_UPSET) | BIT(EVENT_REPEAT) | BIT(EVENT_TAKE_OVER), 0, 60, 50, 100, 0, 0},
    /* Plans that change under a doubt or a denial. */
    {BIT(FAULT_NEW_PLAN) | BIT(FAULT_ANSWER_LOST) | BIT(FAULT_DENIED) | BIT(FAULT_ROUTE_DOWN),
     BIT(EVENT_UPSET) | BIT(EVENT_RETRY) | BIT(EVENT_NEW_ID), 0, 60, 0, 0, 0, 0},
    /* Versions that are approved in turn. */
    {BIT(FAULT_LATE_COMMIT), BIT(EVENT_NEW_ID) | BIT(EVENT_APPROVE) | BIT(EVENT_READ), 0, 0, 0, 0,
     60, 100},
    /* Versions that are reopened and race. */
    {BIT(FAULT_ROUTE_DOWN) | BIT(FAULT_PERMISSION),
     BIT(EVENT_UPSET) | BIT(EVENT_NEW_ID) | BIT(EVENT_RETRY) | BIT(EVENT_REPEAT), 0, 0, 30, 50, 0,
     100},
};

static struct ow_contract draw_contract(struct world *world, const struct theme *theme)
{
    enum ow_contract_kind kind =
        chance(world, theme->keys) ? OW_CONTRACT_KEY : (enum ow_contract_kind)pick(world, 3);
    if (kind != OW_CONTRACT_KEY)
        return (struct ow_contract){.kind = kind};
    return (struct ow_contract){.kind = kind,
                                .scope = chance(world, 80) ? "tracker" : "workflow",
                                .lifetime_ms = (chance(world, 50) ? 12 : 40) * OW_SECOND_MS};
}

static void draw_step(struct world *world, const struct theme *theme, struct plan *plan,
                      size_t index)
{
    struct ow_step *step = &plan->steps[index];
    struct ow_contract usual = draw_contract(world, theme);
    *step = (struct ow_step){.name = step_names[index],
                             .reaches = index == STEPS - 1 ? OW_REACHED_DELIVERY_STARTED
                                                           : OW_REACHED_SAVED,
                             .routes = plan->routes[index],
                             .route_count = 1 + pick(world, ROUTES)};
    for (size_t i = 0; i < step->route_count; i++) {
        struct ow_route *route = &plan->routes[index][i];
        route->name = plan->route_names[i];
        route->call.transport =
            chance(world, theme->children) ? OW_TRANSPORT_EXEC : OW_TRANSPORT_HTTP;
        route->call.timeout_ms = (chance(world, 50) ? 2 : 10) * OW_SECOND_MS;
        route->contract = chance(world, 50) ? usual : draw_contract(world, theme);
        if (route->contract.kind == OW_CONTRACT_KEY)
            route->contract.fingerprint = plan->key_spelling;
    }
    if (!chance(world, theme->lookups))
        return;
    struct ow_lookup *lookup = &plan->lookups[index];
    lookup->always = chance(world, 20);
    lookup->proves_absence = chance(world, theme->proofs);
    lookup->absence_after_ms = lookup->proves_absence ? 2 * world->slack_ms : 0;
    step->lookup = lookup;
}

static struct ow_intent draw_intent(struct world *world, const struct theme *theme)
{
    struct ow_intent intent = {.destination = "blog", .name = "publish"};
    intent.per_subject =
        chance(world, theme->latest) ? OW_PER_SUBJECT_LATEST : (enum ow_per_subject)pick(world, 3);
    intent.holds_repeats = chance(world, 75);
    intent.hold_window_ms = 10 * OW_SECOND_MS + pick_ms(world, OW_MINUTE_MS);
    intent.needs_approval = chance(world, theme->approvals);
    intent.approval_ms = 15 * OW_SECOND_MS + pick_ms(world, OW_MINUTE_MS);
    intent.retry.attempts = 1 + pick(world, 4);
    intent.retry.first_delay_ms = OW_SECOND_MS + pick_ms(world, 4 * OW_SECOND_MS);
    intent.retry.max_delay_ms = 10 * OW_SECOND_MS;
    intent.retry.patience_ms = pick_ms(world, 15 * OW_SECOND_MS);
    intent.check.kind = (enum ow_check_kind)pick(world, 3);
    return intent;
}

static void draw_plans(struct world *world, const struct theme *theme)
{
    struct ow_intent intent = draw_intent(world, theme);
    size_t step_count = chance(world, 50) ? 1 : 2 + pick(world, STEPS - 1);
    bool creates = chance(world, 40);
    bool asks_first = chance(world, 20);
    for (size_t i = 0; i < PLANS; i++) {
        struct plan *plan = &world->plans[i];
        plan->intent = intent;
        plan->intent.steps = plan->steps;
        plan->intent.step_count = i > 0 && chance(world, 30) ? 1 + pick(world, STEPS) : step_count;
        plan->intent.plan.text[0] = (char)('1' + i);
        plan->place = i > 0 && chance(world, 30);
        plan->route_names = i > 0 && chance(world, 50) ? new_route_names : route_names;
        plan->key_spelling = i > 0 && chance(world, 50) ? "prefixed" : "plain";
        for (size_t step = 0; step < plan->intent.step_count; step++)
            draw_step(world, theme, plan, step);
        plan->steps[0].creates = creates;
        plan->steps[0].first_lookup = asks_first ? plan->steps[0].lookup : NULL;
        plan->destination = (struct ow_destination){
            .name = intent.destination, .intents = &plan->intent, .intent_count = 1};
        plan->config = (struct ow_config){.limits = OW_DEFAULT_LIMITS,
                                          .destinations = &plan->destination,
                                          .destination_count = 1,
                                          .callers = world->callers,
                                          .caller_count = CALLERS};
    }
    world->rules.hold_window_ms = intent.hold_window_ms;
}

/* One send, with nothing to make a repeat safe. A wrapped server is a child, and may have a lookup.
 */
static void draw_relay(struct world *world)
{
    struct plan *plan = &world->plans[0];
    plan->route_names = route_names;
    plan->routes[0][0] =
        (struct ow_route){.name = route_names[0],
                          .call = {world->calls ? OW_TRANSPORT_MCP : OW_TRANSPORT_HTTP,
                                   .timeout_ms = 10 * OW_SECOND_MS}};
    plan->lookups[0] = (struct ow_lookup){.proves_absence = chance(world, 70),
                                          .absence_after_ms = 2 * world->slack_ms};
    plan->tool_step = ow_relayed_intent.steps[0];
    plan->tool_step.lookup = world->calls && chance(world, 50) ? plan->lookups : NULL;
    plan->tool.intent = ow_relayed_intent;
    plan->tool.intent.destination = "upstream";
    plan->tool.intent.name = "relay";
    plan->tool.intent.steps = &plan->tool_step;
    plan->tool.intent.retry =
        (struct ow_retry){0, OW_SECOND_MS, 4 * OW_SECOND_MS, 10 * OW_SECOND_MS};
    plan->config.wrapped_tools = &plan->tool;
    plan->config.limits.calls = 1;

    plan->steps[0] = plan->tool_step;
    plan->steps[0].routes = plan->routes[0];
    plan->steps[0].route_count = 1;
    plan->intent = plan->tool.intent;
    plan->intent.steps = plan->steps;
    world->fault_percent[FAULT_NEW_PLAN] = world->fault_percent[FAULT_PERMISSION] = 0;
    world->rules = (struct ow_hearing_rules){
        .hold_window_ms = 10 * OW_SECOND_MS + pick_ms(world, OW_MINUTE_MS),
        .repeat_window_ms = chance(world, 20) ? 5 * OW_SECOND_MS : 0,
        .is_strict = chance(world, 20)};
}

static void describe_step(const struct world *world, const struct ow_step *step)
{
    struct ow_text text = {0};
    for (size_t i = 0; i < step->route_count; i++) {
        const struct ow_route *route = &step->routes[i];
        ow_text_printf(&text, " %s (%s, %s, %s", route->name,
                       ow_transport_names[route->call.transport],
                       ow_duration_format(route->call.timeout_ms).text,
                       ow_contract_names[route->contract.kind]);
        if (route->contract.scope)
            ow_text_printf(&text, " of %s for %s", route->contract.scope,
                           ow_duration_format(route->contract.lifetime_ms).text);
        ow_text_add(&text, ")");
    }
    if (step->lookup)
        ow_text_printf(&text, "; a lookup%s", step->lookup->always ? ", always" : "");
    if (step->lookup && step->lookup->proves_absence)
        ow_text_printf(&text, ", proof after %s",
                       ow_duration_format(step->lookup->absence_after_ms).text);
    note(world, "  %s%s:%s", step->name, step->creates ? " (creates)" : "", text.bytes);
    ow_text_free(&text);
}

static void describe(const struct world *world)
{
    static const char *const checks[] = {"no check", "a read-back", "a reader's checks"};
    const struct ow_intent *intent = &world->plans[0].intent;
    if (world->calls)
        note(world, "operations are tool calls, held for %s%s",
             ow_duration_format(world->rules.hold_window_ms).text,
             world->rules.is_strict ? ", strictly" : "");
    if (world->relays) {
        note(world, "operations are relayed");
        describe_step(world, world->plans[0].steps);
        return;
    }
    note(world, "per_subject %s, hold window %s, approval %s, %zu sends a round, %s",
         ow_per_subject_names[intent->per_subject],
         intent->holds_repeats ? ow_duration_format(intent->hold_window_ms).text : "off",
         intent->needs_approval ? ow_duration_format(intent->approval_ms).text : "off",
         intent->retry.attempts, checks[intent->check.kind]);
    for (size_t i = 0; i < PLANS; i++) {
        const struct plan *plan = &world->plans[i];
        note(world, "plan %s%s", plan->intent.plan.text, plan->place ? ", in another place" : "");
        for (size_t step = 0; step < plan->intent.step_count; step++)
            describe_step(world, &plan->steps[step]);
    }
}

/* Each history has only some of the faults and events, so that common ones hide no others. */
static void draw_weather(struct world *world, const struct theme *theme)
{
    static const unsigned percents[] = {0, 0, 0, 0, 10, 30, 50, 75};
    static const size_t weights[] = {0, 1, 1, 4, 10};
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        if (theme->faults & BIT(i))
            world->fault_percent[i] = 30 + (unsigned)pick(world, 50);
        else if (theme == &any || chance(world, 15))
            world->fault_percent[i] = percents[pick(world, OW_COUNT(percents))];
    }
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        if (theme->events & BIT(i))
            world->event_weights[i] = 4 + pick(world, 10);
        else if (theme == &any || chance(world, 15))
            world->event_weights[i] = weights[pick(world, OW_COUNT(weights))];
    }
    world->event_weights[EVENT_UPSET] *= 2;
}

void draw_configuration(struct world *world)
{
    const struct theme *theme = chance(world, 40) ? &any : &themes[pick(world, OW_COUNT(themes))];
    draw_weather(world, theme);
    world->slack_ms = 500 + pick_ms(world, 4 * OW_SECOND_MS);
    world->sees_deaths = chance(world, 60);
    world->relays = chance(world, 15);
    world->calls = chance(world, world->relays ? 70 : 15);
    world->current_plan = &world->plans[0];
    if (world->relays)
        draw_relay(world);
    else
        draw_plans(world, theme);
    if (world->is_traced)
        describe(world);
}
