#include "routes/oauth/bearer.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "http/exchange.h"
#include "routes/headers.h"
#include "routes/judge.h"
#include "routes/oauth/tokens.h"

/* Freed once it is stopped and no thread works on it. */
struct ow_bearer {
    struct ow_trip *trip; /* NULL once stopped. */
    ow_bearer_send *send;
    void *context;
    enum ow_purpose purpose;
    struct ow_call call;
    json_t *fields;
    char *attachments;
    struct ow_secrets sent_tokens;
    struct event *impatience;
    atomic_bool is_called_off;
    bool is_fetching;
    /* The thread's, while there is one. */
    json_t *terms;
    char *refused;
    struct ow_access access;
    struct ow_error err;
};

static void release(struct ow_bearer *bearer)
{
    json_decref(bearer->fields);
    json_decref(bearer->terms);
    ow_secrets_free(&bearer->sent_tokens);
    free(bearer->attachments);
    free(bearer->refused);
    free(bearer->access.token);
    free(bearer);
}

static void fetch(void *context)
{
    struct ow_bearer *bearer = context;
    const struct ow_grant grant = ow_grant_of(bearer->terms);
    bearer->err.code = ow_tokens_get(&grant, bearer->refused, &bearer->is_called_off,
                                     &bearer->access, &bearer->err);
}

/* A token may hold slashes, which some writers of JSON escape. */
static void remember(struct ow_secrets *secrets, const char *token)
{
    struct ow_text escaped = {0};
    for (const char *at = token; *at; at++)
        ow_text_printf(&escaped, "%s%c", *at == '/' ? "\\" : "", *at);
    ow_secrets_add(secrets, token);
    ow_secrets_add(secrets, ow_text_string(&escaped));
    ow_text_free(&escaped);
}

static void give_up(struct ow_bearer *bearer)
{
    struct ow_answer *answer = &bearer->trip->answer;
    answer->is_denied = bearer->err.code == OW_UNAUTHENTICATED;
    char *wait =
        ow_format("Retry-After: %lld", (long long)(bearer->access.retry_after_ms / OW_SECOND_MS));
    ow_headers_add_line(&answer->headers, wait, strlen(wait));
    free(wait);
    ow_trip_give_up(bearer->trip, "%s", bearer->err.message);
}

static void on_fetched(void *context)
{
    struct ow_bearer *bearer = context;
    bearer->is_fetching = false;
    if (!bearer->trip) {
        release(bearer);
        return;
    }
    evtimer_del(bearer->impatience);
    if (bearer->is_called_off)
        return;
    if (bearer->err.code != OW_OK) {
        give_up(bearer);
        return;
    }
    remember(&bearer->sent_tokens, bearer->access.token);
    json_object_set_new(bearer->fields, "auth",
                        json_pack("{ss+}", "header", "Bearer ", bearer->access.token));
    bearer->send(bearer->context, &(struct ow_request){.purpose = bearer->purpose,
                                                       .call = &bearer->call,
                                                       .fields = bearer->fields,
                                                       .attachments = bearer->attachments});
}

static void on_impatience(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor, (void)what;
    struct ow_bearer *bearer = context;
    bearer->is_called_off = true;
    ow_trip_give_up(bearer->trip, "the token endpoint gave no token in time");
}

/* A request that left at the last moment would only end in doubt, so some time is kept for it. */
static void begin(struct ow_bearer *bearer)
{
    struct timeval patience = ow_timeval((bearer->trip->deadline_at - ow_now()) / 4 * 3);
    evtimer_add(bearer->impatience, &patience);
    bearer->is_fetching = true;
    ow_workers_run(bearer->trip->workers, fetch, on_fetched, bearer);
}

struct ow_bearer *ow_bearer_start(struct ow_trip *trip, const struct ow_request *request,
                                  ow_bearer_send *send, void *context)
{
    const json_t *terms = ow_json_pointer(request->fields, "/auth/oauth2");
    if (!terms)
        return NULL;
    struct ow_bearer *bearer = ow_alloc(1, sizeof *bearer);
    *bearer = (struct ow_bearer){
        .trip = trip,
        .send = send,
        .context = context,
        .purpose = request->purpose,
        .call = *request->call,
        .fields = json_deep_copy(request->fields),
        .attachments = ow_copy(request->attachments),
        .impatience = ow_must(evtimer_new(trip->loop, on_impatience, bearer)),
        .terms = json_deep_copy(terms),
    };
    trip->tokens = &bearer->sent_tokens;
    begin(bearer);
    return bearer;
}

bool ow_bearer_starts_over(struct ow_bearer *bearer)
{
    if (!bearer || bearer->access.is_fresh || bearer->refused ||
        bearer->trip->answer.status != OW_HTTP_UNAUTHORIZED ||
        bearer->trip->answer.trouble.length > 0)
        return false;
    struct ow_answer *answer = &bearer->trip->answer;
    struct ow_answer judged = *answer;
    ow_answer_judge(&judged);
    if (judged.verdict == OW_VERDICT_UNKNOWN || judged.verdict == OW_VERDICT_APPLIED)
        return false; /* By the route's own rules, it may have had its effect. */
    ow_answer_free(answer);
    answer->ending = OW_NOTHING_LEFT;
    answer->status = 0;
    bearer->refused = bearer->access.token;
    bearer->access = (struct ow_access){0};
    begin(bearer);
    return true;
}

void ow_bearer_stop(struct ow_bearer *bearer)
{
    if (!bearer)
        return;
    ow_secrets_hide(&bearer->sent_tokens, &bearer->trip->answer.headers);
    ow_secrets_hide(&bearer->sent_tokens, &bearer->trip->answer.body);
    event_free(bearer->impatience);
    bearer->trip = NULL;
    bearer->is_called_off = true;
    if (!bearer->is_fetching)
        release(bearer);
}
