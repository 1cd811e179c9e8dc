#include "doors/proxy/answers.h"

#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/url.h"
#include "doors/problem.h"

static const struct ow_problem_kind not_sent = {"not_sent", 502, "The request was not sent"};
static const struct ow_problem_kind lost = {"outcome_unknown", 504, "The outcome is unknown"};
static const struct ow_problem_kind unknown = {"outcome_unknown", 409, "The outcome is unknown"};
static const struct ow_problem_kind in_flight = {"in_flight", 409, "The request is still running"};
static const struct ow_problem_kind pruned = {"answer_gone", 410, "The answer is no longer kept"};

enum { ORIGINS_MAX = 1000 };

#define ALLOW_ORIGIN "Access-Control-Allow-Origin"
#define ALLOW_CREDENTIALS "Access-Control-Allow-Credentials"

static void expose(const struct ow_visit *visit)
{
    ow_exchange_add_header(visit->exchange, "Access-Control-Expose-Headers",
                           "Idempotent-Replayed, Retry-After");
}

/* A key makes a browser ask first, so the upstream's word on an origin passes here before it. */
static void learn_origin(const struct ow_visit *visit, const struct ow_message *answer)
{
    json_t *origins = visit->proxy->origins;
    const char *allowed = visit->origin ? ow_header_find(answer->headers, ALLOW_ORIGIN) : NULL;
    const char *origin = allowed ? ow_header_value(allowed) : NULL;
    if (!origin || (!ow_same(origin, "*") && !ow_same(origin, visit->origin)))
        return;
    if (json_object_size(origins) == ORIGINS_MAX)
        json_object_clear(origins);
    json_object_set_new(
        origins, visit->origin,
        json_boolean(*origin != '*' && ow_header_find(answer->headers, ALLOW_CREDENTIALS)));
    expose(visit);
}

static void allow_origin(const struct ow_visit *visit)
{
    const json_t *known = json_object_get(visit->proxy->origins, visit->origin);
    if (!known)
        return;
    ow_exchange_add_header(visit->exchange, ALLOW_ORIGIN, visit->origin);
    if (json_is_true(known))
        ow_exchange_add_header(visit->exchange, ALLOW_CREDENTIALS, "true");
    expose(visit);
}

/* Borrowed: an address at the upstream as a path, which the client takes to be the proxy's. */
static const char *as_seen_by_client(const struct ow_upstream *upstream, const char *location)
{
    const char *place = ow_upstream_place(upstream);
    const char *prefix = ow_upstream_prefix(upstream);
    const char *host = ow_is_web_address(location) ? strstr(location, "://") + strlen("://") : NULL;
    size_t length = host ? strcspn(host, "/?#") : 0;
    bool is_upstream =
        host && strncasecmp(host, place, length) == 0 &&
        (!place[length] || ow_same(place + length, ":80") || ow_same(place + length, ":443"));
    if (!is_upstream)
        return location;
    const char *path = host + length;
    if (ow_starts_with(path, prefix) && strchr("/?#", path[strlen(prefix)]))
        path += strlen(prefix);
    while (path[0] == '/' && (path[1] == '/' || path[1] == '\\')) /* Or it would name a host. */
        path++;
    return *path == '/' || *path == '?' ? path : "/";
}

int ow_answer_add_head(const struct ow_visit *visit, const struct ow_message *answer)
{
    for (const char *header = answer->headers; *header; header = ow_header_next(header)) {
        const char *value = ow_header_value(header);
        if (strcasecmp(header, "Location") == 0)
            value = as_seen_by_client(visit->proxy->upstream, value);
        ow_exchange_add_header(visit->exchange, header, value);
    }
    learn_origin(visit, answer);
    return (int)strtol(answer->first, NULL, 10);
}

/* Takes `problem`. stripe-node takes any answer without an `error` for a success. */
static void answer_document(const struct ow_visit *visit, json_t *problem)
{
    const char *code = ow_json_text(problem, "code");
    bool may_pass = ow_same(code, not_sent.code) || ow_same(code, in_flight.code) ||
                    ow_same(code, "unavailable");
    json_object_set_new(problem, "error",
                        json_pack("{ss ss sO}", "type",
                                  ow_same(code, "id_reused") ? "idempotency_error" : "api_error",
                                  "code", code, "message", json_object_get(problem, "detail")));
    ow_exchange_add_header(visit->exchange, "Stripe-Should-Retry", may_pass ? "true" : "false");
    ow_exchange_add_header(visit->exchange, "X-Should-Retry", may_pass ? "true" : "false");
    allow_origin(visit);
    ow_exchange_answer_problem(visit->exchange, problem);
}

void ow_answer_error(const struct ow_visit *visit, const struct ow_error *err)
{
    answer_document(visit, ow_problem_from_error(err));
}

void ow_answer_with(const struct ow_visit *visit, const struct ow_text *bytes)
{
    struct ow_message answer;
    struct ow_error err;
    if (!ow_message_read(bytes, &answer)) {
        ow_fail(&err, OW_UNAVAILABLE, "the answer that the ledger keeps for this key is damaged");
        ow_answer_error(visit, &err);
        return;
    }
    int status = ow_answer_add_head(visit, &answer);
    ow_exchange_send(visit->exchange, status, answer.second, answer.body, answer.body_length);
}

static void answer_problem(const struct ow_visit *visit, const struct ow_problem_kind *kind,
                           const char *detail)
{
    answer_document(visit, ow_problem_new(kind, detail));
}

void ow_answer_still_running(const struct ow_visit *visit)
{
    ow_exchange_add_header(visit->exchange, "Retry-After", "1");
    answer_problem(visit, &in_flight,
                   "The first request with this key has no answer yet. Repeat it, unchanged, to "
                   "get that answer.");
}

void ow_answer_trouble(const struct ow_visit *visit, enum ow_ending ending, const char *trouble,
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
    answer_problem(visit, ending == OW_NO_ANSWER ? &lost : &not_sent, detail);
    free(detail);
}

/* An operator said so, or the answer was pruned. */
static void answer_applied(const struct ow_visit *visit, const struct ow_operation *operation)
{
    json_t *answer = json_pack(
        "{ssssssso}", "id", operation->identity.id, "state",
        ow_state_names[ow_facts_state(&operation->facts)], "summary",
        "This request was applied. The service's own answer is not kept; do not send it again.",
        "result", ow_facts_result(&operation->facts));
    allow_origin(visit);
    ow_exchange_answer_json(visit->exchange, HTTP_OK, answer);
    json_decref(answer);
}

void ow_answer_unsent(const struct ow_visit *visit, const struct ow_reply *reply)
{
    const struct ow_facts *facts = reply->operation ? &reply->operation->facts : NULL;
    if (reply->err->code != OW_OK) {
        answer_document(visit, ow_problem_from_reply(reply));
    } else if (!facts || reply->answer->bytes) {
        ow_exchange_add_header(visit->exchange, "Idempotent-Replayed", "true");
        ow_answer_with(visit, reply->answer);
    } else if (ow_facts_attempt_out(facts)) {
        ow_answer_still_running(visit);
    } else if (ow_facts_all_applied(facts)) {
        ow_exchange_add_header(visit->exchange, "Idempotent-Replayed", "true");
        answer_applied(visit, reply->operation);
    } else if (ow_facts_first_doubt(facts) && facts->ended) {
        answer_problem(
            visit, &unknown,
            "The first request with this key may have been applied, and an operator has given up "
            "finding out. This key will never be sent again, and a new one may make a duplicate.");
    } else if (ow_facts_first_doubt(facts)) {
        answer_problem(visit, &unknown,
                       "The first request with this key may have been applied, so this one was not "
                       "sent. Do not use a new key; an operator can settle it with `onceward "
                       "resolve`.");
    } else {
        answer_problem(visit, &pruned,
                       "The service refused the first request with this key, and nothing was "
                       "applied. Use a new key to try again.");
    }
}
