#include "drill/trial/cases.h"

#include "base/text.h"

static const struct ow_case no_fault = {.name = "no_fault", .title = "nothing goes wrong"};

static const struct ow_case of_a_step[] = {
    {"failed_delivery", "delivery fails, then recovers", .fault = OW_FAULT_OUTAGE},
    {"changed_version", "a changed version has the same id", .fault = OW_FAULT_KILL,
     .changes_version = true},
};

static const struct ow_case of_a_route[] = {
    {"never_arrives", "the request never arrives", .fault = OW_FAULT_DROP},
    {"answer_cut", "it commits, and the answer is cut", .fault = OW_FAULT_CUT},
    {"answer_500", "it commits, and answers 500", .fault = OW_FAULT_STATUS, .status = 500},
    {"answer_504", "it commits, and answers 504", .fault = OW_FAULT_STATUS, .status = 504},
    {"late_commit", "it commits after the time-out", .fault = OW_FAULT_LATE},
    {"killed", "onceward is killed in mid-send", .fault = OW_FAULT_KILL},
};

static const struct ow_case of_a_contract[] = {
    [OW_CONTRACT_NATURAL] = {"natural_contract", "one request is sent twice",
                             .fault = OW_FAULT_DOUBLE},
    [OW_CONTRACT_KEY] = {"key_contract", "one key is sent twice", .fault = OW_FAULT_DOUBLE},
};

static const struct ow_case of_two_routes = {"shared_key", "one key is sent over two routes",
                                             .fault = OW_FAULT_CUT};

static void add(struct ow_aims *aims, struct ow_aim aim, const struct ow_case *what)
{
    aim.what = what;
    aims->items = ow_grow(aims->items, aims->count, sizeof *aims->items);
    aims->items[aims->count++] = aim;
}

static bool share_a_key(const struct ow_contract *left, const struct ow_contract *right)
{
    return left->kind == OW_CONTRACT_KEY && right->kind == OW_CONTRACT_KEY &&
           ow_same(left->scope, right->scope);
}

static void add_route(struct ow_aims *aims, struct ow_aim aim)
{
    const struct ow_route *route = aim.route;
    for (size_t i = 0; i < OW_COUNT(of_a_route); i++)
        add(aims, aim, &of_a_route[i]);
    if (route->contract.kind != OW_CONTRACT_NONE)
        add(aims, aim, &of_a_contract[route->contract.kind]);

    /* If each route shares its keys with the first of its scope, all of them share theirs. */
    aim.repeat_route = route;
    for (aim.route = aim.step->routes; aim.route < route; aim.route++) {
        if (share_a_key(&aim.route->contract, &route->contract)) {
            add(aims, aim, &of_two_routes);
            return;
        }
    }
}

struct ow_aims ow_aims_of(const struct ow_intent *intent)
{
    struct ow_aims aims = {0};
    add(&aims, (struct ow_aim){.intent = intent}, &no_fault);
    for (const struct ow_step *step = intent->steps; step < intent->steps + intent->step_count;
         step++) {
        for (size_t i = 0; !step->poll && i < OW_COUNT(of_a_step); i++)
            add(&aims, (struct ow_aim){.intent = intent, .step = step}, &of_a_step[i]);
        for (size_t i = 0; i < step->route_count; i++)
            add_route(&aims,
                      (struct ow_aim){.intent = intent, .step = step, .route = &step->routes[i]});
    }
    return aims;
}

const char *ow_aim_obstacle(const struct ow_aim *aim)
{
    if (aim->what->fault == OW_FAULT_STATUS && aim->route->call.transport != OW_TRANSPORT_HTTP)
        return "Only an http route can be given this answer.";
    return NULL;
}
