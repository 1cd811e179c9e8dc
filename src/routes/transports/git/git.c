/* The `git` transport: commits one file to a branch of a remote, or finds that commit again.
 *
 * One atomic push moves the branch and creates refs/onceward/KEY, on the condition that there is no
 * such ref yet. So the remote enforces the key, and the ref says which commit used it. */
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "routes/transports/git/commit.h"
#include "routes/transports/git/refusal.h"
#include "routes/transports/git/words.h"

enum { SHA256_ID_LENGTH = 64, BRANCHES_SHOWN_MAX = 3 };

#define BRANCHES "refs/heads/"

struct visit {
    struct ow_git git;
    char *branch_ref;
    char *key_ref;
    json_t *refs; /* The remote's branches and our key: name to commit. */
};

/* A preliminary comes as a send too, but has nothing to commit. */
static bool is_send(enum ow_purpose purpose, const json_t *fields)
{
    return (purpose == OW_TO_SEND || purpose == OW_TO_SEND_ONCE) &&
           json_object_get(fields, "message");
}

/* Ends the exchange with a failure. Returns false, so that failing takes one line. */
static bool end_as(struct visit *visit, enum ow_git_status status, const char *cause)
{
    struct ow_blocking *blocking = visit->git.blocking;
    ow_blocking_fail(blocking, "%s", cause);
    if (status == OW_GIT_UNREACHED || blocking->purpose == OW_TO_PROBE)
        blocking->answer.ending = OW_NOTHING_LEFT;
    else if (status != OW_GIT_UNCLEAR)
        ow_blocking_answer(blocking, (int)status, NULL);
    return false;
}

/* `report` is the output of a push, or NULL. */
static bool end_as_git_says(struct visit *visit, const char *report)
{
    struct ow_answer *answer = &visit->git.blocking->answer;
    char *user_texts = ow_git_user_texts(visit->git.blocking->fields, report && *report);
    const struct ow_git_said said = {report, ow_text_string(&visit->git.errors), user_texts};
    struct ow_git_failure failure = ow_git_judge_failure(&said);
    char *reason = ow_git_refusal_reason(report ? report : "");
    char *words = ow_format("%s\n%s", said.errors, reason);
    ow_text_add_git_errors(&answer->remark, words);
    free(words);
    free(reason);
    free(user_texts);
    if (failure.wait_seconds > 0)
        ow_text_printf(&answer->headers, "Retry-After: %ld\n", failure.wait_seconds);
    return end_as(visit, failure.status, failure.cause);
}

/* Git also reports a failed login when the connection is cut just after the server's challenge, so
 * that is believed only the second time. The key makes this safe for a push too. */
static bool run_git(struct visit *visit, const char *const *arguments)
{
    struct ow_git *git = &visit->git;
    return ow_git_run(git, arguments) ||
           (ow_git_says_login_failed(ow_text_string(&git->errors)) &&
            !ow_blocking_is_stopped(git->blocking) && ow_git_run(git, arguments));
}

static bool run(struct visit *visit, const char *const *arguments)
{
    return run_git(visit, arguments) || end_as_git_says(visit, NULL);
}

static bool list_refs(struct visit *visit)
{
    static const char every_branch[] = BRANCHES "*";
    if (!run(visit, OW_GIT("ls-remote", "origin", every_branch, visit->key_ref)))
        return false;
    char *rest = visit->git.output.bytes;
    for (char *line = NULL; (line = strsep(&rest, "\n"));) {
        const char *id = strsep(&line, "\t");
        if (line)
            json_object_set_new(visit->refs, line, json_string(id));
    }
    return true;
}

/* A remote with no branch yet gets its first. In any other, a new one would be a typing mistake. */
static bool check_branch(struct visit *visit)
{
    if (json_object_size(visit->refs) == 0 || json_object_get(visit->refs, visit->branch_ref))
        return true;
    struct ow_text cause = {0};
    ow_text_printf(&cause, "the remote has no branch \"%s\"; set `branch` to one that it has",
                   visit->branch_ref + strlen(BRANCHES));
    size_t shown = 0;
    const char *ref = NULL;
    const json_t *id = NULL;
    json_object_foreach (visit->refs, ref, id) {
        if (ow_starts_with(ref, BRANCHES) && shown++ < BRANCHES_SHOWN_MAX)
            ow_text_printf(&cause, "%s%s", shown == 1 ? ", such as " : " or ",
                           ref + strlen(BRANCHES));
    }
    end_as(visit, OW_GIT_UNREACHED, cause.bytes);
    ow_text_free(&cause);
    return false;
}

static bool make_repository(struct visit *visit)
{
    const json_t *any_id = json_object_iter_value(json_object_iter(visit->refs));
    bool is_sha256 = json_string_length(any_id) == SHA256_ID_LENGTH;
    return run(visit, OW_GIT("init", "--quiet", "--template=", "--object-format",
                             is_sha256 ? "sha256" : "sha1"));
}

/* One commit, and where the remote can leave them out, none of its large files. */
static bool fetch(struct visit *visit, const char *ref, const char *into)
{
    char *refspec = ow_format("+%s:%s", ref, into);
    bool ok =
        run(visit, OW_GIT("fetch", "--quiet", "--depth=1", "--filter=blob:limit=128k", "--no-tags",
                          "--no-write-fetch-head", "--no-recurse-submodules", "origin", refspec));
    free(refspec);
    return ok;
}

/* The caller frees it. NULL if the exchange has failed. */
static char *id_of(struct visit *visit, const char *name)
{
    if (!run(visit, OW_GIT("rev-parse", "--verify", name)))
        return NULL;
    const char *line = ow_text_string(&visit->git.output);
    return ow_format("%.*s", (int)strcspn(line, "\n"), line);
}

/* A new {commit, blob} for OW_GIT_COMMIT_REF, with no blob if it lacks the file. NULL if the
 * exchange has failed. */
static json_t *describe_commit(struct visit *visit)
{
    char *path = ow_git_text_path(&visit->git, OW_GIT_COMMIT_REF);
    if (!path) {
        end_as_git_says(visit, NULL);
        return NULL;
    }
    char *file = ow_format(OW_GIT_COMMIT_REF ":%s", path);
    char *commit = id_of(visit, OW_GIT_COMMIT_REF);
    bool is_gone = commit && ow_git_lacks(&visit->git, OW_GIT_COMMIT_REF, path);
    char *blob = commit && !is_gone ? id_of(visit, file) : NULL;
    json_t *description =
        blob || is_gone ? json_pack("{ssss*}", "commit", commit, "blob", blob) : NULL;
    free(blob);
    free(commit);
    free(file);
    free(path);
    return description;
}

static void answer_with_earlier_commit(struct visit *visit)
{
    struct ow_blocking *blocking = visit->git.blocking;
    json_t *commit =
        fetch(visit, visit->key_ref, OW_GIT_COMMIT_REF) ? describe_commit(visit) : NULL;
    if (commit)
        ow_blocking_answer(blocking, OW_GIT_DONE,
                           is_send(blocking->purpose, blocking->fields) ? commit
                                                                        : json_pack("[o]", commit));
}

/* A list that holds {commit, blob, text}, of the file as the branch has it now; or an empty one. */
static void answer_with_current_text(struct visit *visit)
{
    struct ow_git *git = &visit->git;
    if (!check_branch(visit) || !fetch(visit, visit->branch_ref, OW_GIT_COMMIT_REF))
        return;
    char *path = ow_git_text_path(git, OW_GIT_COMMIT_REF);
    char *file = ow_format(OW_GIT_COMMIT_REF ":%s", path ? path : "");
    if (!path) {
        end_as_git_says(visit, NULL);
    } else if (ow_git_lacks(git, OW_GIT_COMMIT_REF, path)) {
        ow_blocking_answer(git->blocking, OW_GIT_DONE, json_array());
    } else if (run(visit, OW_GIT("cat-file", "blob", file))) { /* It fetches a large one. */
        json_t *text = json_stringn(ow_text_string(&git->output), git->output.length);
        json_t *commit = describe_commit(visit);
        json_object_set_new(commit, "text", text);
        if (commit)
            ow_blocking_answer(git->blocking, OW_GIT_DONE, json_pack("[o]", commit));
    }
    free(file);
    free(path);
}

/* `base` is "" for a branch that must not exist. */
static bool push(struct visit *visit, const char *base)
{
    char *key_lease = ow_format("--force-with-lease=%s:", visit->key_ref);
    char *branch_lease = ow_format("--force-with-lease=%s:%s", visit->branch_ref, base);
    char *to_key = ow_format(OW_GIT_COMMIT_REF ":%s", visit->key_ref);
    char *to_branch = ow_format(OW_GIT_COMMIT_REF ":%s", visit->branch_ref);
    bool ok = run_git(visit, OW_GIT("push", "--porcelain", "--atomic", "--no-verify",
                                    "--no-recurse-submodules", key_lease, branch_lease, "origin",
                                    to_branch, to_key));
    free(to_branch);
    free(to_key);
    free(branch_lease);
    free(key_lease);
    return ok;
}

/* A refusal may be of a copy that git's HTTP library sent after the first had been taken. */
static void explain_failed_push(struct visit *visit)
{
    struct ow_answer *answer = &visit->git.blocking->answer;
    end_as_git_says(visit, ow_text_string(&visit->git.output));
    if (answer->ending != OW_WHOLE || answer->status != OW_GIT_PUT_OFF)
        return;
    if (!ow_git_run(&visit->git, OW_GIT("ls-remote", "origin", visit->key_ref)) ||
        visit->git.output.length > 0)
        answer->ending = OW_NO_ANSWER;
}

/* A build that failed in a hook shows only here. */
static void answer_with_new_commit(struct ow_git *git, json_t *commit)
{
    struct ow_answer *answer = &git->blocking->answer;
    const char *errors = ow_text_string(&git->errors);
    char *user_texts = ow_git_user_texts(git->blocking->fields, true);
    ow_blocking_answer(git->blocking, OW_GIT_DONE, json_incref(commit));
    if (git->status != 0)
        ow_text_add(&answer->remark,
                    "the remote refuses refs/onceward/, so a lost answer can make a second commit");
    answer->has_warning =
        git->status != 0 || ow_text_add_error_lines(&answer->remark, errors, user_texts);
    if (!answer->has_warning)
        ow_text_add_git_errors(&answer->remark, errors);
    free(user_texts);
}

static void commit_and_push(struct visit *visit, const char *base)
{
    struct ow_blocking *blocking = visit->git.blocking;
    struct ow_error err;
    enum ow_code code = ow_git_commit(&visit->git, base, &err);
    if (code == OW_WRONG_STATE)
        end_as(visit, OW_GIT_REFUSED, err.message);
    else if (code != OW_OK)
        end_as_git_says(visit, NULL);
    json_t *commit = code == OW_OK ? describe_commit(visit) : NULL;
    if (commit && ow_blocking_commit(blocking)) {
        /* Git moves the branch even in an atomic push if it hides the key's ref. */
        if (push(visit, base) || ow_git_has_moved_branch(ow_text_string(&visit->git.output)))
            answer_with_new_commit(&visit->git, commit);
        else
            explain_failed_push(visit);
    }
    json_decref(commit);
}

static void deliver(struct visit *visit)
{
    char *base = NULL;
    if (json_object_size(visit->refs) == 0)
        base = ow_copy("");
    else if (check_branch(visit) && fetch(visit, visit->branch_ref, OW_GIT_BASE_REF))
        base = id_of(visit, OW_GIT_BASE_REF);
    if (base)
        commit_and_push(visit, base);
    free(base);
}

/* A dry run makes the remote check the right to push, and sends it no command. */
static void probe(struct visit *visit)
{
    struct ow_blocking *blocking = visit->git.blocking;
    bool is_route = json_object_get(blocking->fields, "message") != NULL;
    if (!is_route ||
        (check_branch(visit) && run(visit, OW_GIT("push", "--dry-run", "--atomic", "--no-verify",
                                                  "origin", ":refs/onceward/probe"))))
        ow_blocking_answer(blocking, OW_GIT_DONE, NULL);
}

static void do_business(struct visit *visit)
{
    struct ow_blocking *blocking = visit->git.blocking;
    if (blocking->purpose == OW_TO_PROBE)
        probe(visit);
    else if (!is_send(blocking->purpose, blocking->fields) &&
             json_object_get(blocking->fields, "branch"))
        answer_with_current_text(visit);
    else if (json_object_get(visit->refs, visit->key_ref))
        answer_with_earlier_commit(visit);
    else if (is_send(blocking->purpose, blocking->fields))
        deliver(visit);
    else
        ow_blocking_answer(blocking, OW_GIT_DONE, json_array());
}

static void visit_remote(struct ow_blocking *blocking)
{
    struct visit visit = {.git = {.blocking = blocking}};
    struct ow_error err;
    if (ow_folder_make_temporary(&visit.git.repository, &err) != OW_OK) {
        ow_blocking_fail(blocking, "%s", err.message);
        return;
    }
    const char *branch = ow_json_text(blocking->fields, "branch");
    visit.branch_ref = ow_format(BRANCHES "%s", branch ? branch : "");
    visit.key_ref = ow_format("refs/onceward/%s", blocking->key ? blocking->key : "probe");
    visit.refs = json_object();
    if (list_refs(&visit) && make_repository(&visit))
        do_business(&visit);
    json_decref(visit.refs);
    free(visit.key_ref);
    free(visit.branch_ref);
    ow_git_free(&visit.git);
}

/* Pushes to one remote take turns, since all but one would be overtaken. */
static void *start(struct ow_trip *trip, const struct ow_request *request)
{
    return ow_blocking_start(trip, request, visit_remote,
                             is_send(request->purpose, request->fields)
                                 ? ow_json_text(request->fields, "remote")
                                 : NULL);
}

static enum ow_verdict verdict(int status)
{
    switch (status) {
    case OW_GIT_DONE: return OW_VERDICT_APPLIED;
    case OW_GIT_DENIED: return OW_VERDICT_DENIED;
    case OW_GIT_REFUSED: return OW_VERDICT_REJECTED;
    case OW_GIT_PUT_OFF:
    case OW_GIT_LIMITED: return OW_VERDICT_THROTTLED;
    default: return OW_VERDICT_UNKNOWN;
    }
}

const struct ow_transport_table ow_git_transport = {
    .start = start,
    .stop = ow_blocking_stop,
    .verdict = verdict,
    .free_shared = free,
};
