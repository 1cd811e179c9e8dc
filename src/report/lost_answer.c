/* What follows a step's lost answer, for `doctor` and the console. */
#include "report/report.h"

/* Adds to `text` on which routes a step in doubt is sent again, and returns how many those are. */
static size_t add_resending(struct ow_text *text, const struct ow_step *step)
{
    size_t count = 0;
    for (const struct ow_route *route = step->routes; route < step->routes + step->route_count;
         route++) {
        if (route->contract.kind == OW_CONTRACT_NONE)
            continue;
        ow_text_add(text, count++ == 0 ? "resent safely" : " or");
        if (step->route_count > 1)
            ow_text_printf(text, "%s %s", count == 1 ? " if it went over" : "", route->name);
        if (route->contract.kind == OW_CONTRACT_NATURAL)
            ow_text_add(text, " (a repeat changes nothing)");
        else
            ow_text_printf(text, " (the service keeps its key for %s)",
                           ow_duration_format(route->contract.lifetime_ms).text);
    }
    return count;
}

json_t *ow_after_lost_answer(const struct ow_step *step)
{
    if (step->poll)
        return json_pack("{ss ss}", "after_lost_answer", "resent", "summary",
                         "It only reads: its job is polled until it ends.");
    struct ow_text text = {0};
    ow_text_add(&text, "After a lost answer it is ");
    if (step->lookup)
        ow_text_add(&text, "looked up; if it is not found, it is ");
    size_t safe_routes = add_resending(&text, step);
    if (safe_routes < step->route_count) {
        ow_text_add(&text, safe_routes > 0 ? ", and otherwise " : "");
        if (step->lookup && step->lookup->proves_absence)
            ow_text_printf(&text, "sent again once it has stayed absent for %s",
                           ow_duration_format(step->lookup->absence_after_ms).text);
        else
            ow_text_add(&text, step->lookup ? "left to a person" : "left to a person, as unknown");
    }
    ow_text_add(&text, ".");
    const char *outcome = safe_routes == step->route_count ? "resent"
                          : step->lookup                   ? "looked_up"
                                                           : "left_to_a_person";
    json_t *report = json_pack("{ss ss}", "after_lost_answer", outcome, "summary", text.bytes);
    ow_text_free(&text);
    return report;
}
