#include "config/intent/job.h"

#include "config/intent/call.h"
#include "config/intent/conditions.h"
#include "config/intent/result.h"
#include "config/setting/read.h"

static void accept_202(struct ow_loader *loader, struct ow_step *starter)
{
    struct ow_route *routes = ow_keep_new(loader->memory, starter->route_count, sizeof *routes);
    for (size_t i = 0; i < starter->route_count; i++) {
        routes[i] = starter->routes[i];
        struct ow_reading *reading = &routes[i].call.reading;
        if (routes[i].call.transport != OW_TRANSPORT_HTTP)
            continue;
        struct ow_verdict_rule *rules =
            ow_keep_new(loader->memory, reading->rule_count + 1, sizeof *rules);
        for (size_t at = 0; at < reading->rule_count; at++)
            rules[at] = reading->rules[at];
        rules[reading->rule_count++] =
            (struct ow_verdict_rule){.lowest = 202, .highest = 202, .verdict = OW_VERDICT_APPLIED};
        reading->rules = rules;
    }
    starter->routes = routes;
}

/* With no condition, any answer would meet them all. */
static const struct ow_template *read_ending(struct ow_scope *scope,
                                             const struct ow_setting *setting)
{
    if (setting && setting->kind == OW_NODE_MAP && setting->count == 0)
        ow_refuse(scope->loader, setting->origin, "this needs a condition, such as {/state: done}");
    return setting ? ow_read_conditions(scope, setting) : NULL;
}

void ow_read_job(struct ow_scope *scope, const struct ow_setting *setting, struct ow_step *starter,
                 struct ow_step *step)
{
    struct ow_loader *loader = scope->loader;
    if (!starter || starter->poll || starter->copies) {
        ow_refuse(loader, setting->origin,
                  "a job follows the step that starts it, which has `routes` and no `each`");
        return;
    }
    struct ow_poll *poll = ow_keep_new(loader->memory, 1, sizeof *poll);
    poll->call =
        ow_read_call(scope, setting,
                     OW_WORDS("done", "failed", "result", "patience", "timeout", "verdicts", "xml"),
                     OW_CALL_ASKS);
    poll->starter = starter->name;
    poll->done = read_ending(scope, ow_require(loader, setting, "done"));
    poll->failed = read_ending(scope, ow_setting_get(setting, "failed"));
    poll->result = ow_read_result(loader, ow_setting_get(setting, "result"));
    poll->patience_ms = ow_read_duration(loader, ow_setting_get(setting, "patience"), OW_HOUR_MS);
    step->poll = poll;
    step->creates = starter->creates;
    accept_202(loader, starter);
}
