#include "doors/proxy/answers.h"

#include "doors/problem.h"

static const struct ow_problem_kind not_sent = {"not_sent", 502, "The request was not sent"};
static const struct ow_problem_kind lost = {"outcome_unknown", 504, "The outcome is unknown"};
static const struct ow_problem_kind unknown = {"outcome_unknown", 409, "The outcome is unknown"};
static const struct ow_problem_kind in_flight = {"in_flight", 409, "The request is still running"};
static const struct ow_problem_kind pruned = {"answer_gone", 410, "The answer is no longer kept"};

int ow_answer_add_head(struct ow_exchange *exchange, const struct ow_message *answer)
{
    for (const char *header = answer->headers; *header; header = ow_header_next(header))
        ow_exchange_add_header(exchange, header, ow_header_value(header));
    return (int)strtol(answer->first, NULL, 10);
}

void ow_answer_with(struct ow_exchange *exchange, const struct ow_text *bytes)
{
    struct ow_message answer;
    struct ow_error err;
    if (!ow_message_read(bytes, &answer)) {
        ow_fail(&err, OW_UNAVAILABLE, "the answer that the ledger keeps for this key is damaged");
        ow_exchange_refuse(exchange, &err);
        return;
    }
    int status = ow_answer_add_head(exchange, &answer);
    ow_exchange_send(exchange, status, answer.second, answer.body, answer.body_length);
}

static void answer_problem(struct ow_exchange *exchange, const struct ow_problem_kind *kind,
                           const char *detail)
{
    ow_exchange_answer_problem(exchange, ow_problem_new(kind, detail));
}

void ow_answer_trouble(struct ow_exchange *exchange, enum ow_ending ending, const char *trouble,
                       bool has_key)
{
    const char *advice = "Nothing was applied, so it is safe to repeat the request.";
    if (ending == OW_NO_ANSWER)
        advice = has_key ? "It may have been applied. Do not send it under a new key: a repeat "
                           "with this one gets the outcome once an operator has resolved it."
                         : "It may have been applied. It had no Idempotency-Key, or is a read, so "
                           "a repeat is sent again.";
    char *detail =
        ow_format("The service behind the proxy gave no answer: %s. %s", trouble, advice);
    answer_problem(exchange, ending == OW_NO_ANSWER ? &lost : &not_sent, detail);
    free(detail);
}

/* An operator said so, or the answer was pruned. */
static void answer_applied(struct ow_exchange *exchange, const struct ow_operation *operation)
{
    json_t *answer = json_pack(
        "{ssssssso}", "id", operation->identity.id, "state",
        ow_state_names[ow_facts_state(&operation->facts)], "summary",
        "This request was applied. The service's own answer is not kept; do not send it again.",
        "result", ow_facts_result(&operation->facts));
    ow_exchange_answer_json(exchange, HTTP_OK, answer);
    json_decref(answer);
}

void ow_answer_unsent(struct ow_exchange *exchange, const struct ow_reply *reply)
{
    const struct ow_facts *facts = reply->operation ? &reply->operation->facts : NULL;
    if (reply->err->code != OW_OK) {
        ow_exchange_answer_problem(exchange, ow_problem_from_reply(reply));
    } else if (!facts || reply->answer->bytes) {
        ow_exchange_add_header(exchange, "Idempotent-Replayed", "true");
        ow_answer_with(exchange, reply->answer);
    } else if (ow_facts_attempt_out(facts)) {
        ow_exchange_add_header(exchange, "Retry-After", "1");
        answer_problem(exchange, &in_flight,
                       "The first request with this key has no answer yet. Repeat it, unchanged, "
                       "to get that answer.");
    } else if (ow_facts_all_applied(facts)) {
        ow_exchange_add_header(exchange, "Idempotent-Replayed", "true");
        answer_applied(exchange, reply->operation);
    } else if (ow_facts_first_doubt(facts) && facts->ended) {
        answer_problem(
            exchange, &unknown,
            "The first request with this key may have been applied, and an operator has given up "
            "finding out. This key will never be sent again, and a new one may make a duplicate.");
    } else if (ow_facts_first_doubt(facts)) {
        answer_problem(exchange, &unknown,
                       "The first request with this key may have been applied, so this one was not "
                       "sent. Do not use a new key; an operator can settle it with `onceward "
                       "resolve`.");
    } else {
        answer_problem(exchange, &pruned,
                       "The service refused the first request with this key, and nothing was "
                       "applied. Use a new key to try again.");
    }
}
