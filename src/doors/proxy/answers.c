#include "doors/proxy/answers.h"

#include <string.h>
#include <strings.h>
#include <zlib.h>

#include "base/json.h"
#include "base/url.h"
#include "doors/problem.h"

static const struct ow_problem_kind not_sent = {"not_sent", 502, "The request was not sent"};
static const struct ow_problem_kind lost = {"outcome_unknown", 504, "The outcome is unknown"};
static const struct ow_problem_kind unknown = {"outcome_unknown", 409, "The outcome is unknown"};
static const struct ow_problem_kind in_flight = {"in_flight", 409, "The request is still running"};
static const struct ow_problem_kind pruned = {"answer_gone", 410, "The answer is no longer kept"};
static const struct ow_problem_kind encoded = {"answer_encoded", 406, "The answer is compressed"};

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

/* An address at the upstream as a path, which the client takes to be the proxy's. The caller frees
 * it. */
static char *as_seen_by_client(const struct ow_upstream *upstream, const char *location)
{
    const char *place = ow_upstream_place(upstream);
    const char *prefix = ow_upstream_prefix(upstream);
    const char *host = ow_is_web_address(location) ? strstr(location, "://") + strlen("://") : NULL;
    size_t length = host ? strcspn(host, "/?#") : 0;
    bool is_upstream =
        host && strncasecmp(host, place, length) == 0 &&
        (!place[length] || ow_same(place + length, ":80") || ow_same(place + length, ":443"));
    bool is_path = location[0] == '/' && location[1] != '/' && location[1] != '\\';
    if (!is_upstream && !is_path)
        return ow_copy(location);
    const char *path = is_path ? location : host + length;
    if (ow_starts_with(path, prefix) && strchr("/?#", path[strlen(prefix)]))
        path += strlen(prefix);
    while (path[0] == '/' && (path[1] == '/' || path[1] == '\\')) /* Or it would name a host. */
        path++;
    return ow_format("%s%s", *path == '/' ? "" : "/", path);
}

int ow_answer_add_head(const struct ow_visit *visit, const struct ow_message *answer)
{
    for (const char *header = answer->headers; *header; header = ow_header_next(header)) {
        const char *value = ow_header_value(header);
        char *location = strcasecmp(header, "Location") == 0
                             ? as_seen_by_client(visit->proxy->upstream, value)
                             : NULL;
        ow_exchange_add_header(visit->exchange, header, location ? location : value);
        free(location);
    }
    learn_origin(visit, answer);
    return (int)strtol(answer->first, NULL, 10);
}

uint64_t ow_answer_length(const struct ow_message *answer)
{
    const char *digits = ow_message_header(answer, "Content-Length");
    /* Where both are given, the chunks decide. */
    return digits && !ow_message_header(answer, "Transfer-Encoding") ? strtoull(digits, NULL, 10)
                                                                     : OW_UNKNOWN_LENGTH;
}

/* Takes `problem`. stripe-node takes any answer without an `error` for a success. */
static void answer_document(const struct ow_visit *visit, json_t *problem, bool may_pass)
{
    const char *code = ow_json_text(problem, "code");
    json_object_set_new(problem, "error",
                        json_pack("{ss ss sO}", "type",
                                  ow_same(code, "id_reused") ? "idempotency_error" : "api_error",
                                  "code", code, "message", json_object_get(problem, "detail")));
    ow_exchange_add_header(visit->exchange, "Stripe-Should-Retry", may_pass ? "true" : "false");
    ow_exchange_add_header(visit->exchange, "X-Should-Retry", may_pass ? "true" : "false");
    allow_origin(visit);
    ow_exchange_answer_problem(visit->exchange, problem);
}

void ow_answer_problem(const struct ow_visit *visit, json_t *problem)
{
    enum { TOO_SLOW = 408, UNAVAILABLE = 503 };
    json_int_t status = json_integer_value(json_object_get(problem, "status"));
    answer_document(visit, problem, status == TOO_SLOW || status == UNAVAILABLE);
}

void ow_answer_error(const struct ow_visit *visit, const struct ow_error *err)
{
    ow_answer_problem(visit, ow_problem_from_error(err));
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
    ow_exchange_answer(visit->exchange, status, NULL, answer.body, answer.body_length);
}

static void answer_problem(const struct ow_visit *visit, const struct ow_problem_kind *kind,
                           const char *detail)
{
    answer_document(visit, ow_problem_new(kind, detail), kind == &in_flight);
}

void ow_answer_still_running(const struct ow_visit *visit)
{
    ow_exchange_add_header(visit->exchange, "Retry-After", "1");
    answer_problem(visit, &in_flight,
                   "The first request with this key has no answer yet. Repeat it, unchanged, to "
                   "get that answer.");
}

void ow_answer_trouble(const struct ow_visit *visit, enum ow_ending ending, const char *trouble,
                       enum ow_repeat repeat)
{
    static const char *const advice[] = {
        [OW_REPEAT_IS_SENT] = "It may have been applied. It had no Idempotency-Key, or is a read, "
                              "so a repeat is sent again.",
        [OW_REPEAT_AWAITS_PERSON] =
            "It may have been applied. Do not send it under a new key: a repeat with this one gets "
            "the outcome once an operator has resolved it.",
        [OW_REPEAT_IS_LOOKED_UP] = "It may have been applied, and is being looked for. Repeat it, "
                                   "unchanged, to get the outcome.",
    };
    bool has_left = ending != OW_NOTHING_LEFT;
    char *detail = ow_format(
        "The service behind the proxy gave no answer: %s. %s", trouble,
        has_left ? advice[repeat] : "Nothing was applied, so it is safe to repeat the request.");
    answer_document(visit, ow_problem_new(has_left ? &lost : &not_sent, detail),
                    !has_left || repeat == OW_REPEAT_IS_LOOKED_UP);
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
    ow_exchange_answer_json(visit->exchange, OW_HTTP_OK, answer);
    json_decref(answer);
}

/* Adds it to `out`. False if it is neither gzip nor zlib, or is past the limit. */
static bool add_inflated(struct ow_text *out, const struct ow_message *answer, size_t length_max)
{
    enum { EITHER_FORMAT = 32, PIECE_BYTES = 16 << 10 };
    z_stream stream = {.next_in = (Bytef *)answer->body, .avail_in = (uInt)answer->body_length};
    int result = inflateInit2(&stream, MAX_WBITS + EITHER_FORMAT);
    while (result == Z_OK && stream.total_out <= length_max) {
        Bytef piece[PIECE_BYTES];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        result = inflate(&stream, Z_NO_FLUSH);
        ow_text_add_bytes(out, (char *)piece, sizeof piece - stream.avail_out);
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END;
}

/* An upstream may compress unasked, and a ledger of format 1 has answers for which it was asked. */
static void replay(const struct ow_visit *visit, const struct ow_text *bytes, const char *encodings)
{
    struct ow_message answer;
    const char *encoding =
        ow_message_read(bytes, &answer) ? ow_message_header(&answer, "Content-Encoding") : NULL;
    if (!encoding || answer.body_length == 0 || strcasecmp(encoding, "identity") == 0 ||
        (encodings && (strcasestr(encodings, encoding) || strchr(encodings, '*')))) {
        ow_answer_with(visit, bytes);
        return;
    }
    struct ow_text plain = {0};
    ow_message_add(&plain, answer.first, answer.second);
    ow_message_add_end_to_end(&plain, &answer, (const char *[]){"Content-Encoding", NULL});
    ow_message_end_head(&plain);
    char *detail = ow_format("The first request with this key got %.3s, compressed. Do not use a "
                             "new key: repeat it with `Accept-Encoding: %.20s` to get that answer.",
                             answer.first,
                             ow_header_name_is_valid(encoding, strlen(encoding)) ? encoding : "*");
    if (add_inflated(&plain, &answer, visit->proxy->limits->answer_bytes))
        ow_answer_with(visit, &plain);
    else
        answer_problem(visit, &encoded, detail);
    free(detail);
    ow_text_free(&plain);
}

void ow_answer_unsent(const struct ow_visit *visit, const struct ow_reply *reply,
                      const char *encodings)
{
    const struct ow_facts *facts = reply->operation ? &reply->operation->facts : NULL;
    if (reply->err->code != OW_OK) {
        ow_answer_problem(visit, ow_problem_from_reply(reply));
    } else if (!facts || reply->answer->bytes) {
        ow_exchange_add_header(visit->exchange, "Idempotent-Replayed", "true");
        replay(visit, reply->answer, encodings);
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
    } else if (ow_facts_first_doubt(facts) && reply->intent->steps->lookup) {
        ow_exchange_add_header(visit->exchange, "Retry-After", "1");
        answer_document(visit,
                        ow_problem_new(&unknown,
                                       "The first request with this key may have been applied, and "
                                       "has not been found yet. Do not use a new key; each repeat "
                                       "looks again."),
                        true);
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
