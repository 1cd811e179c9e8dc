/* The calls that a program makes itself: it asks first, and then reports. */
#include "base/json.h"
#include "base/json_write.h"
#include "base/words.h"
#include "doors/api/handlers.h"
#include "doors/problem.h"
#include "engine/transactions/input.h"
#include "report/report.h"

#define DEFAULT_TIMEOUT_MS (5 * OW_MINUTE_MS)
#define DEFAULT_REPEAT_WINDOW_MS (10 * OW_MINUTE_MS)

/* A larger result is only replayed, and not shown in the record. */
enum { RECORDED_RESULT_BYTES_MAX = 4096 };

struct asking {
    struct ow_exchange *exchange;
    char *id; /* May be NULL. */
};

static json_t *problem_of_hold(const struct ow_reply *reply)
{
    const struct ow_operation *operation = reply->operation;
    char *summary = ow_summary_of(operation, reply->intent);
    struct ow_error err;
    ow_fail(&err, OW_HELD, "held, and nothing was run. %s", summary);
    free(summary);
    json_t *problem = ow_problem_from_error(&err);
    ow_json_set_text(problem, "held_by", operation->identity.id);
    json_object_set_new(problem, "operation", ow_reply_to_json(reply));
    return problem;
}

static json_t *decision_of(const struct ow_reply *reply, const char *id)
{
    if (reply->attempt.number)
        return json_pack("{ss ss sI ss}", "decision", "go", "id", id, "attempt",
                         (json_int_t)reply->attempt.number, "deadline",
                         ow_time_format(reply->attempt.deadline_at).text);
    json_t *result = NULL;
    if (reply->answer->bytes)
        ow_json_parse(reply->answer->bytes, reply->answer->length, &result, &(struct ow_error){0});
    return json_pack("{ss ss so*}", "decision", "replay", "id", id, "result", result);
}

static void on_decision(void *context, const struct ow_reply *reply)
{
    struct asking *asking = context;
    const struct ow_operation *operation = reply->operation;
    if (reply->err->code != OW_OK) {
        ow_exchange_answer_problem(asking->exchange, ow_problem_from_reply(reply));
    } else if (operation && !reply->attempt.number && !ow_facts_all_applied(&operation->facts)) {
        ow_exchange_answer_problem(asking->exchange, problem_of_hold(reply));
    } else {
        json_t *decision = decision_of(reply, operation ? operation->identity.id : asking->id);
        ow_exchange_answer_json(asking->exchange,
                                reply->attempt.number ? OW_HTTP_CREATED : OW_HTTP_OK, decision);
        json_decref(decision);
    }
    free(asking->id);
    free(asking);
}

static enum ow_code read_duration(const json_t *body, const char *name, int64_t *out,
                                  struct ow_error *err)
{
    const char *text = ow_json_text(body, name);
    if (text && (!ow_duration_parse(text, out) || *out == 0))
        return ow_fail(err, OW_INVALID, "%s is a duration such as 30s or 5m", name);
    return OW_OK;
}

void ow_api_ask_to_call(const struct ow_api_request *request)
{
    static const struct ow_member members[] = {{"name", JSON_STRING, true},
                                               {"arguments", JSON_OBJECT, true},
                                               {"id", JSON_STRING, false},
                                               {"origin", JSON_STRING, false},
                                               {"aliases", JSON_ARRAY, false},
                                               {"distinct_from", JSON_ARRAY, false},
                                               {"timeout", JSON_STRING, false},
                                               {"repeat_window", JSON_STRING, false},
                                               {0}};
    const json_t *body = request->input.body;
    struct ow_carried_call call = {.destination = OW_FUNCTIONS,
                                   .name = ow_json_text(body, "name"),
                                   .id = ow_json_text(body, "id"),
                                   .origin = ow_json_text(body, "origin"),
                                   .aliases = ow_input_member(body, "aliases"),
                                   .arguments = json_object_get(body, "arguments"),
                                   .distinct_from = ow_input_member(body, "distinct_from"),
                                   .timeout_ms = DEFAULT_TIMEOUT_MS,
                                   .repeat_window_ms = DEFAULT_REPEAT_WINDOW_MS};
    struct ow_error err;
    if (ow_input_check(body, members, &err) != OW_OK ||
        read_duration(body, "timeout", &call.timeout_ms, &err) != OW_OK ||
        read_duration(body, "repeat_window", &call.repeat_window_ms, &err) != OW_OK) {
        ow_exchange_refuse(request->exchange, &err);
        return;
    }
    struct asking *asking = ow_alloc(1, sizeof *asking);
    *asking = (struct asking){request->exchange, ow_copy(call.id)};
    ow_engine_carry(
        request->engine, request->actor.caller, &call,
        &(struct ow_listener){.reply = on_decision, .context = asking, .trace = request->trace});
}

void ow_api_report_call(const struct ow_api_request *request)
{
    static const struct ow_member members[] = {{"attempt", JSON_INTEGER, true},
                                               {"outcome", JSON_STRING, true},
                                               {"detail", JSON_STRING, false},
                                               {"result", JSON_NULL, false},
                                               {0}};
    static const char *const outcomes[] = {"applied", "not_applied", "denied", "unknown", NULL};
    static const enum ow_verdict verdicts[] = {OW_VERDICT_APPLIED, OW_VERDICT_NOT_SENT,
                                               OW_VERDICT_DENIED, OW_VERDICT_UNKNOWN};
    const json_t *body = request->input.body;
    int outcome = ow_word_index(outcomes, ow_json_text(body, "outcome"));
    struct ow_error err = {0};
    if (ow_input_check(body, members, &err) == OW_OK && outcome < 0)
        ow_fail(&err, OW_INVALID, "the outcome is applied, not_applied, denied or unknown");
    if (err.code != OW_OK) {
        ow_exchange_refuse(request->exchange, &err);
        return;
    }
    json_t *result =
        verdicts[outcome] == OW_VERDICT_APPLIED ? json_object_get(body, "result") : NULL;
    struct ow_text answer = {0};
    if (result)
        ow_text_add_json(&answer, result);
    bool is_recorded = json_is_object(result) && answer.length <= RECORDED_RESULT_BYTES_MAX &&
                       ow_json_depth(result) <= OW_DEFAULT_LIMITS.json_depth;
    ow_engine_report_carried(
        request->engine, request->actor.caller, request->input.id,
        &(struct ow_carried_outcome){
            .attempt = (size_t)json_integer_value(json_object_get(body, "attempt")),
            .verdict = verdicts[outcome],
            .detail = ow_json_text(body, "detail"),
            .result = is_recorded ? result : NULL,
            .answer = result ? &answer : NULL},
        &(struct ow_listener){.reply = ow_api_answer, .context = request->exchange});
    ow_text_free(&answer);
}
