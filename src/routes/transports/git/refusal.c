#include "routes/transports/git/refusal.h"

#include <string.h>

#include "routes/transports/git/words.h"

/* Git passes a Retry-After on only in its newest versions, and only at first contact. */
enum { USUAL_WAIT_SECONDS = 60 };

#define RACE OW_PHRASES("but expected", "reference already exists", "File exists")
#define RIGHTS \
    OW_PHRASES("permission", "permissions", "denied", "not allowed", "not authorized", \
               "unauthorized", "authentication", "write access", "key has expired", "protected", \
               "protected branch", "through a pull request", "read only", "read-only", "archived")
#define ABSENCE \
    OW_PHRASES("repository not found", "could not be found", "cannot find repository", \
               "no such repository", "not exported", "does not appear to be a git repository")
#define OVERLOAD \
    OW_PHRASES("rate limit", "too many requests", "too many times", "due to load", \
               "try again later")
#define BREAKDOWN \
    OW_PHRASES("internal error", "internal server error", "internal server connection error", \
               "internal API", "operation timed out")

static bool says(const struct ow_git_said *said, const char *const *phrases)
{
    return ow_git_says(said->errors, said->user_texts, phrases);
}

/* What follows the last `lead` in `line`, which may be NULL; or 0. An address stands before it. */
static long number_after(const char *line, const char *lead)
{
    const char *end = line ? strchrnul(line, '\n') : NULL;
    long number = 0;
    for (const char *at = line; at && (at = strstr(at, lead)) && at < end; at++)
        number = strtol(at + strlen(lead), NULL, 10);
    return number;
}

static long http_status(const char *errors)
{
    const char *contact = ow_git_find_line(errors, OW_PHRASES("fatal: unable to access '"));
    const char *call = ow_git_find_line(errors, OW_PHRASES("error: RPC failed; HTTP "));
    return call ? number_after(call, "RPC failed; HTTP ")
                : number_after(contact, "': The requested URL returned error: ");
}

static long wait_seconds(const struct ow_git_said *said)
{
    const char *limit = ow_git_find_line(said->errors, OW_PHRASES("fatal: rate limited by '"));
    long stated = number_after(limit, "', please try again in ");
    if (stated > 0)
        return stated;
    return limit || http_status(said->errors) == 429 || says(said, OVERLOAD) ? USUAL_WAIT_SECONDS
                                                                             : 0;
}

/* A report has the line "FLAG\tFROM:TO\tSUMMARY (REASON)" for each ref, and "!" flags a failure.
 * Gives what follows `summary` in the next such line after `*at`, or NULL. */
static const char *next_failure(const char **at, const char *summary)
{
    for (const char *line = NULL; (line = ow_git_find_line(*at, OW_PHRASES("!\t")));) {
        const char *tab = line + 2 + strcspn(line + 2, "\t\n");
        *at = strchrnul(line, '\n');
        if (*tab == '\t' && ow_starts_with(tab + 1, summary))
            return tab + 1 + strlen(summary);
    }
    return NULL;
}

/* Such a reason says only that the remote failed, or that another ref did. */
static bool is_vague(const char *reason)
{
    static const char *const starts[] = {"failure)",    "failed)", "failed to update ref",
                                         "transaction", "atomic",  "Internal Server Error)"};
    for (size_t i = 0; i < OW_COUNT(starts); i++)
        if (ow_starts_with(reason + 1, starts[i]))
            return true;
    return false;
}

char *ow_git_refusal_reason(const char *report)
{
    const char *best = "";
    for (const char *reason = NULL; (reason = next_failure(&report, "[remote rejected] "));)
        if (*reason == '(' && (!*best || is_vague(best)))
            best = reason;
    return ow_format("%.*s", (int)strcspn(best, "\n"), best);
}

bool ow_git_has_moved_branch(const char *report)
{
    const char *line = ow_git_find_line(report, OW_PHRASES(" \t", "+\t", "*\t"));
    return line && ow_starts_with(strchrnul(line, ':'), ":refs/heads/");
}

static struct ow_git_failure failure(enum ow_git_status status, const char *cause)
{
    return (struct ow_git_failure){.status = status, .cause = cause};
}

/* The push is atomic, so a refusal means that no ref moved. A failure while they are written does
 * not. Git gives the cause among its errors, and GitHub in the ref's `reason`. */
static struct ow_git_failure judge_refusal(const struct ow_git_said *said, const char *reason)
{
    char *words = ow_format("%s\n%s", reason, said->errors);
    const struct ow_git_said all = {.errors = words, .user_texts = said->user_texts};
    bool is_unlocked = says(&all, OW_PHRASES("cannot lock ref"));
    long wait = wait_seconds(&all);
    struct ow_git_failure result = failure(OW_GIT_REFUSED, "the remote refused the push");
    if ((is_unlocked && says(&all, RACE)) || ow_same(reason, "(reference already exists)") ||
        ow_same(reason, "(incorrect old value provided)"))
        result = failure(OW_GIT_PUT_OFF, "another push came first");
    else if (!is_unlocked && *reason && is_vague(reason))
        result = failure(OW_GIT_UNCLEAR, "the remote failed while it took the push");
    else if (wait > 0 || says(&all, BREAKDOWN))
        result = (struct ow_git_failure){OW_GIT_PUT_OFF, "the remote cannot take a push now", wait};
    else if (says(&all, RIGHTS))
        result.status = OW_GIT_DENIED;
    free(words);
    return result;
}

/* Git says these only while it opens the connection. */
static bool is_at_first_contact(const char *errors)
{
    return ow_git_find_line(errors, OW_PHRASES("fatal: Could not read from remote repository",
                                               "fatal: repository '", "fatal: unable to access",
                                               "fatal: unable to connect",
                                               "fatal: unable to look up", "fatal: rate limited by",
                                               "fatal: remote error: access denied",
                                               "fatal: the receiving end does not support"));
}

static struct ow_git_failure judge_connection(const struct ow_git_said *said)
{
    const char *errors = said->errors;
    const struct ow_git_failure denied =
        failure(OW_GIT_DENIED, "the remote refused the credential, or it may not push");
    bool is_first_contact = is_at_first_contact(errors);
    long status = http_status(errors);
    long wait = wait_seconds(said);
    /* Git's HTTP library may repeat a push, so what was turned away may have been a copy. */
    if (wait > 0)
        return (struct ow_git_failure){is_first_contact || !said->report ? OW_GIT_LIMITED
                                                                         : OW_GIT_UNCLEAR,
                                       "the remote asks for a pause", wait};
    if (status == 401 || status == 403 || ow_git_says_login_failed(errors) ||
        ow_git_find_line(
            errors, OW_PHRASES("fatal: could not read Username", "fatal: could not read Password")))
        return denied;
    if (status == 413)
        return failure(OW_GIT_REFUSED, "the push is larger than the remote takes");
    if (!is_first_contact)
        return failure(OW_GIT_UNCLEAR, "git failed");
    if (ow_git_find_line(errors, OW_PHRASES("fatal: repository '")) || says(said, ABSENCE))
        return failure(OW_GIT_UNREACHED,
                       "`remote` names no git repository, or one that this credential may not see");
    /* Over HTTP the status has decided, and this machine's own "Permission denied" is no answer. */
    bool is_answer = !ow_git_find_line(errors, OW_PHRASES("fatal: unable to ", "ssh: "));
    return is_answer && says(said, RIGHTS) && !says(said, BREAKDOWN)
               ? denied
               : failure(OW_GIT_UNREACHED, "the remote cannot be used");
}

static bool has_failure(const char *report, const char *summary)
{
    return report && next_failure(&report, summary);
}

struct ow_git_failure ow_git_judge_failure(const struct ow_git_said *said)
{
    if (has_failure(said->report, "[rejected]"))
        return failure(OW_GIT_PUT_OFF, "another push came first");
    if (!has_failure(said->report, "[remote rejected]"))
        return judge_connection(said);
    char *reason = ow_git_refusal_reason(said->report);
    struct ow_git_failure result = judge_refusal(said, reason);
    free(reason);
    return result;
}

bool ow_git_says_login_failed(const char *errors)
{
    return ow_git_find_line(errors, OW_PHRASES("fatal: Authentication failed"));
}
