/* A refresh token that rotates can be spent once, so a refresh is treated as an operation is: it is
 * recorded before it leaves, and one at a time is out. */
#include "routes/oauth/tokens.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "routes/oauth/token_file.h"

struct renewal {
    const struct ow_grant *grant;
    const atomic_bool *is_called_off;
    struct ow_kept_tokens kept;
    bool is_marked;           /* The request at hand is a refresh, and was let out. */
    struct ow_error unmarked; /* Why it was not. */
    struct ow_issue issue;
};

static void move_token(char **to, char **from)
{
    free(*to);
    *to = *from;
    *from = NULL;
}

/* A token is renewed a little early, so that it does not expire on its way. */
static void take_issue(struct ow_kept_tokens *kept, struct ow_issue *issue, int64_t asked_at)
{
    int64_t margin_ms = ow_earlier(issue->lifetime_ms / 10, OW_MINUTE_MS);
    kept->renew_at = issue->lifetime_ms ? asked_at + issue->lifetime_ms - margin_ms : OW_LAST_AT;
    move_token(&kept->access_token, &issue->access_token);
    if (issue->refresh_token)
        move_token(&kept->refresh_token, &issue->refresh_token);
}

/* Never while the login is at stake. */
static bool is_abandoned(void *context)
{
    const struct renewal *renewal = context;
    return *renewal->is_called_off && !renewal->is_marked && !renewal->kept.is_unanswered;
}

static bool mark(void *context)
{
    struct renewal *renewal = context;
    const struct ow_kept_tokens marker = {.refresh_token = renewal->kept.refresh_token,
                                          .is_unanswered = true};
    renewal->is_marked = ow_token_file_write(renewal->grant, &marker, &renewal->unmarked) == OW_OK;
    return renewal->is_marked;
}

/* Makes one request, and keeps what came of it. */
static enum ow_code ask(struct renewal *renewal, struct ow_error *err)
{
    const struct ow_grant *grant = renewal->grant;
    struct ow_kept_tokens *kept = &renewal->kept;
    struct ow_issue *issue = &renewal->issue;
    bool is_refresh = ow_grant_is_personal(grant);
    json_t *form = is_refresh ? json_pack("{ss ss}", "grant_type", "refresh_token", "refresh_token",
                                          kept->refresh_token)
                              : json_pack("{ss ss*}", "grant_type", "client_credentials", "scope",
                                          grant->scope);
    const struct ow_token_request request = {form, is_refresh ? mark : NULL, is_abandoned, renewal};
    int64_t asked_at = ow_now();
    renewal->is_marked = false;
    ow_issue_free(issue);
    enum ow_code code = ow_grant_ask(grant, &request, issue, err);
    json_decref(form);
    if (renewal->unmarked.code != OW_OK)
        return ow_fail(err, OW_UNAVAILABLE, "%s", renewal->unmarked.message);
    if (code != OW_OK && !renewal->is_marked)
        return code;

    if (code == OW_OK || issue->refresh_token)
        kept->is_unanswered = false;
    else if (issue->is_lost)
        kept->is_unanswered = true;
    else if (code == OW_UNAUTHENTICATED && kept->is_unanswered && !issue->blames_client)
        move_token(&kept->refresh_token, &(char *){NULL}); /* It was spent, as feared. */
    take_issue(kept, issue, asked_at);
    return ow_token_file_write(grant, kept, err) == OW_OK ? code : OW_UNAVAILABLE;
}

/* The remedy goes first, since a long detail loses its end. */
static enum ow_code deny(const struct ow_grant *grant, const char *cause, const char *evidence,
                         struct ow_error *err)
{
    if (grant->authorize_url)
        return ow_fail(err, OW_UNAUTHENTICATED, "%s; `onceward login %s` mends it%s%s", cause,
                       grant->name, *evidence ? ": " : "", evidence);
    return ow_fail(err, OW_UNAUTHENTICATED,
                   "%s; a new `refresh_token` in the configuration mends it%s%s", cause,
                   *evidence ? ": " : "", evidence);
}

static enum ow_code renew(struct renewal *renewal, struct ow_error *err)
{
    const struct ow_grant *grant = renewal->grant;
    const struct ow_kept_tokens *kept = &renewal->kept;
    if (!ow_grant_is_personal(grant))
        return ask(renewal, err);

    enum ow_code code = kept->refresh_token ? ask(renewal, err) : OW_UNAUTHENTICATED;
    /* At once, since a server that forgives a second use does so only for seconds. */
    if (renewal->issue.is_lost && renewal->issue.retry_after_ms == 0)
        code = ask(renewal, err);
    if (code != OW_UNAUTHENTICATED || renewal->issue.blames_client)
        return code;
    if (kept->refresh_token)
        return deny(grant, "the refresh token is not accepted", err->message, err);
    return deny(grant,
                kept->is_unanswered  ? "the answer to a refresh was lost, and the new token with it"
                : kept->access_token ? "the login has ended, and it gave no refresh token"
                                     : "nobody has logged in",
                "", err);
}

static bool is_usable(const struct ow_kept_tokens *kept, const char *refused)
{
    return kept->access_token && !ow_same(kept->access_token, refused) && ow_now() < kept->renew_at;
}

static enum ow_code renew_in_turn(struct renewal *renewal, const char *refused,
                                  struct ow_error *err)
{
    int lock = -1;
    if (ow_token_file_lock(renewal->grant, renewal->is_called_off, &lock, err) != OW_OK)
        return err->code;
    ow_kept_tokens_free(&renewal->kept); /* Whoever had the lock may have done the work. */
    enum ow_code code = ow_token_file_read(renewal->grant, &renewal->kept, err);
    if (code == OW_OK && !is_usable(&renewal->kept, refused))
        code = renew(renewal, err);
    close(lock);
    return code;
}

enum ow_code ow_tokens_get(const struct ow_grant *grant, const char *refused,
                           const atomic_bool *is_called_off, struct ow_access *out,
                           struct ow_error *err)
{
    struct renewal renewal = {.grant = grant, .is_called_off = is_called_off};
    enum ow_code code = ow_token_file_read(grant, &renewal.kept, err);
    out->is_fresh = !is_usable(&renewal.kept, refused);
    if (code == OW_OK && out->is_fresh)
        code = renew_in_turn(&renewal, refused, err);
    if (code == OW_OK)
        move_token(&out->token, &renewal.kept.access_token);
    out->retry_after_ms = renewal.issue.retry_after_ms;
    ow_issue_free(&renewal.issue);
    ow_kept_tokens_free(&renewal.kept);
    return code;
}

enum ow_code ow_tokens_redeem(const struct ow_grant *grant, const json_t *form,
                              struct ow_error *err)
{
    static const atomic_bool never = false;
    int lock = -1;
    if (ow_token_file_lock(grant, &never, &lock, err) != OW_OK)
        return err->code;
    struct ow_issue issue = {0};
    struct ow_kept_tokens kept = {0};
    int64_t asked_at = ow_now();
    enum ow_code code = ow_grant_ask(grant, &(struct ow_token_request){.form = form}, &issue, err);
    if (code == OW_OK) {
        take_issue(&kept, &issue, asked_at);
        code = ow_token_file_write(grant, &kept, err);
    }
    close(lock);
    ow_issue_free(&issue);
    ow_kept_tokens_free(&kept);
    return code;
}
