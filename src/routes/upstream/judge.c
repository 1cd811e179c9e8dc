/* Answers whose status alone would mislead. */
#include <ctype.h>
#include <event2/http.h>
#include <string.h>

#include "base/clock.h"
#include "routes/judge.h"
#include "routes/transport.h"
#include "routes/upstream.h"

enum { GRPC_TRAILER_BYTES_MAX = 4096 };

static const char *value_of(const struct ow_message *answer, const char *name)
{
    const char *value = ow_message_header(answer, name);
    return value ? value : "";
}

static bool judge_as(struct ow_judgement *out, enum ow_verdict verdict,
                     const struct ow_message *answer, const char *what)
{
    *out = (struct ow_judgement){verdict, .detail = ow_format("HTTP %s, %s", answer->first, what)};
    return true;
}

static bool leads_back(const char *query, const char *path)
{
    char *decoded = ow_must(evhttp_uridecode(query, true, NULL));
    bool found = false;
    for (const char *at = decoded; path[0] && path[1] && !found && (at = strstr(at, path)); at++)
        found = strchr("?&#", at[strlen(path)]) != NULL;
    free(decoded);
    return found;
}

/* A sign-up may end at the login page too. Only a way back to the request's own path shows that it
 * was turned away. */
static bool judge_redirect(const struct ow_message *answer, const char *path,
                           struct ow_judgement *out)
{
    static const char *const logins[] = {"/login",   "-login", "/log-in", "/signin", "/sign_in",
                                         "/sign-in", "/sso",   "/oauth",  "/auth"};
    const char *location = value_of(answer, "Location");
    const char *query = location + strcspn(location, "?");
    bool is_login = false;
    for (size_t i = 0; i < OW_COUNT(logins); i++) {
        const char *at = strcasestr(location, logins[i]);
        is_login |= at && at < query && !isalpha((unsigned char)at[strlen(logins[i])]);
    }
    return is_login &&
           judge_as(out, leads_back(query, path) ? OW_VERDICT_DENIED : OW_VERDICT_UNKNOWN, answer,
                    "to a login page");
}

/* By GraphQL's specification, an answer with no `data` is of a request that never ran. */
static bool judge_graphql(const struct ow_message *answer, struct ow_judgement *out)
{
    bool has_run = false;
    bool is_error = ow_has_graphql_errors(answer->body, answer->body_length, &has_run);
    return is_error && judge_as(out, has_run ? OW_VERDICT_UNKNOWN : OW_VERDICT_REJECTED, answer,
                                "with GraphQL errors");
}

static bool judge_grpc(const struct ow_message *answer, struct ow_judgement *out)
{
    static const char label[] = "grpc-status:";
    enum { PERMISSION_DENIED = 7, UNAUTHENTICATED = 16 };
    size_t length = (size_t)ow_earlier((int64_t)answer->body_length, GRPC_TRAILER_BYTES_MAX);
    const char *trailer =
        memmem(answer->body + answer->body_length - length, length, label, strlen(label));
    long status =
        strtol(trailer ? trailer + strlen(label) : value_of(answer, "grpc-status"), NULL, 10);
    bool is_denial = status == PERMISSION_DENIED || status == UNAUTHENTICATED;
    return status != 0 && judge_as(out, is_denial ? OW_VERDICT_DENIED : OW_VERDICT_UNKNOWN, answer,
                                   "with a gRPC error");
}

static bool judge_by_rules(const struct ow_message *message, struct ow_answer answer,
                           struct ow_judgement *out)
{
    for (const char *header = message->headers; *header; header = ow_header_next(header))
        ow_text_printf(&answer.headers, "%s: %s\n", header, ow_header_value(header));
    ow_text_add_bytes(&answer.body, message->body, message->body_length);
    ow_answer_judge(&answer);
    ow_answer_free(&answer);
    const struct ow_verdict_rule *rule = answer.rule;
    return rule && judge_as(out, rule->verdict, message,
                            rule->explanation ? rule->explanation : "by the path's `verdicts`");
}

bool ow_upstream_judge(const char *path, const struct ow_text *answer,
                       const struct ow_reading *rules, const struct ow_limits *limits,
                       struct ow_judgement *out)
{
    struct ow_message message;
    ow_message_read(answer, &message);
    long status = strtol(message.first, NULL, 10);
    if (rules && rules->rule_count > 0 &&
        judge_by_rules(&message,
                       (struct ow_answer){.ending = OW_WHOLE,
                                          .status = (int)status,
                                          .reading = *rules,
                                          .transport = &ow_http_transport,
                                          .limits = limits},
                       out))
        return true;
    if (status == 307 || status == 308) {
        judge_as(out, OW_VERDICT_THROTTLED, &message, "to be sent elsewhere");
        out->cause = OW_CAUSE_REDIRECT;
        return true;
    }
    if (status >= 301 && status <= 303)
        return judge_redirect(&message, path, out);
    if (status != 200)
        return false;
    return ow_starts_with(value_of(&message, "Content-Type"), "application/grpc")
               ? judge_grpc(&message, out)
               : judge_graphql(&message, out);
}
