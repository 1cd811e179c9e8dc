#include "base/clock.h"
#include "base/json.h"
#include "report/report.h"

static json_t *attempts_of(const struct ow_facts *facts)
{
    json_t *attempts = json_array();
    for (size_t i = 0; i < facts->attempt_count; i++) {
        const struct ow_attempt *attempt = &facts->attempts[i];
        json_array_append_new(
            attempts, json_pack("{ss ss ss? ss ss}", "step", facts->steps[attempt->step].name,
                                "route", attempt->route, "verdict",
                                attempt->is_out ? NULL : ow_verdict_names[attempt->verdict],
                                "detail", attempt->detail ? attempt->detail : "", "at",
                                ow_time_format(attempt->began_at).text));
    }
    return attempts;
}

static json_t *list_or_empty(json_t *list)
{
    return list ? json_copy(list) : json_array();
}

json_t *ow_record_of(const struct ow_operation *operation, const struct ow_intent *intent,
                     bool replayed)
{
    const struct ow_identity *identity = &operation->identity;
    const struct ow_facts *facts = &operation->facts;
    struct ow_standing standing = ow_operation_standing(operation);
    enum ow_level reached = ow_facts_reached(facts);
    char *summary = ow_summary_of(operation, intent);
    char *next = ow_advice_words(operation, intent, "");
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        {"id", json_string(identity->id)},
        {"caller", json_string(identity->caller)},
        {"destination", json_string(identity->destination)},
        {"intent", json_string(ow_facts_action(facts) ? ow_facts_action(facts) : identity->intent)},
        {"subject", json_string(identity->subject)},
        {"version", json_string(identity->version)},
        {"state", json_string(ow_state_names[standing.state])},
        {"reached", reached ? json_string(ow_level_names[reached]) : json_null()},
        {"complete", json_boolean(facts->complete && !facts->has_lapsed)},
        {"replayed", json_boolean(replayed)},
        {"needs_operator", json_boolean(standing.marks & OW_MARK_NEEDS_OPERATOR)},
        {"summary", json_string(summary)},
        {"next", json_string(next)},
        {"result", ow_facts_result(facts)},
        {"duplicates", list_or_empty(facts->duplicates)},
        {"attempts", attempts_of(facts)},
        {"checks", list_or_empty(facts->checks)},
        {"created_at", json_string(ow_time_format(facts->created_at).text)},
        {"updated_at", json_string(ow_time_format(facts->updated_at).text)},
    };
    json_t *record = json_object();
    for (size_t i = 0; i < OW_COUNT(members); i++)
        json_object_set_new(record, members[i].name, members[i].value);
    json_object_set(record, "title", json_object_get(facts->about, "title"));
    json_object_set(record, "title", json_object_get(facts->about, "request"));
    json_object_set(record, "server", json_object_get(facts->about, "server"));
    json_object_set(record, "traceparent", json_object_get(facts->about, "traceparent"));
    if (facts->passed_at)
        ow_json_set_text(record, "checked_at", ow_time_format(facts->passed_at).text);
    free(summary);
    free(next);
    return record;
}
