#include "routes/judge.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "routes/conditions.h"
#include "routes/headers.h"
#include "routes/transport.h"

static bool head_fits(const struct ow_verdict_rule *rule, const struct ow_answer *answer)
{
    if (answer->status < rule->lowest || answer->status > rule->highest)
        return false;
    const char *name = NULL;
    const json_t *condition = NULL;
    json_object_foreach ((json_t *)rule->headers, name, condition) {
        json_t *value = ow_headers_get(&answer->headers, name);
        bool is_met = ow_condition_is_met(condition, value);
        json_decref(value);
        if (!is_met)
            return false;
    }
    return true;
}

/* `*json` is the parsed body, once a rule has needed it. */
static bool body_fits(const struct ow_verdict_rule *rule, const struct ow_answer *answer,
                      json_t **json)
{
    if (rule->text &&
        !memmem(ow_text_string(&answer->body), answer->body.length, rule->text, strlen(rule->text)))
        return false;
    struct ow_error unreadable;
    if (rule->body && !*json)
        *json = ow_answer_json(answer, &unreadable);
    return !rule->body || (*json && !ow_conditions_unmet(rule->body, *json));
}

static enum ow_verdict apply_rules(struct ow_answer *answer, json_t **json)
{
    for (size_t i = 0; i < answer->reading.rule_count; i++) {
        const struct ow_verdict_rule *rule = &answer->reading.rules[i];
        if (!head_fits(rule, answer))
            continue;
        if ((rule->body || rule->text) && answer->ending != OW_WHOLE)
            return OW_VERDICT_UNKNOWN; /* The part that was lost would have decided. */
        if (body_fits(rule, answer, json)) {
            answer->rule = rule;
            return rule->verdict;
        }
    }
    return answer->transport->verdict(answer->status);
}

bool ow_has_graphql_errors(const char *bytes, size_t length, bool *has_data)
{
    json_t *json = memmem(bytes, length, "\"errors\"", strlen("\"errors\""))
                       ? json_loadb(bytes, length, 0, NULL)
                       : NULL;
    *has_data = json_object_get(json, "data") != NULL;
    bool is_error =
        ow_json_text(json_array_get(json_object_get(json, "errors"), 0), "message") &&
        json_object_size(json) == 1U + *has_data + (json_object_get(json, "extensions") != NULL);
    json_decref(json);
    return is_error;
}

void ow_answer_judge(struct ow_answer *answer)
{
    if (answer->ending < OW_CUT_SHORT) {
        enum ow_verdict unsent = answer->is_denied ? OW_VERDICT_DENIED : OW_VERDICT_NOT_SENT;
        answer->verdict = answer->ending == OW_NOTHING_LEFT ? unsent : OW_VERDICT_UNKNOWN;
        return;
    }
    json_t *json = NULL;
    answer->verdict = apply_rules(answer, &json);
    json_decref(json);
    /* A refusal stands without its body, but a success is believed only when it is whole. */
    if (answer->verdict == OW_VERDICT_APPLIED &&
        (answer->ending != OW_WHOLE ||
         (!answer->rule && answer->transport == &ow_http_transport &&
          ow_has_graphql_errors(ow_text_string(&answer->body), answer->body.length,
                                &(bool){false}))))
        answer->verdict = OW_VERDICT_UNKNOWN;
}

int64_t ow_answer_wait_ms(const struct ow_answer *answer)
{
    int64_t now = ow_now();
    const struct ow_verdict_rule *rule = answer->rule;
    int64_t wait_ms = ow_headers_retry_after_ms(&answer->headers, now);
    if (wait_ms > 0 || !rule)
        return wait_ms;
    return rule->wait_header ? ow_headers_time_left_ms(&answer->headers, rule->wait_header, now)
                             : rule->wait_ms;
}
