#include "routes/transports/git/refusal.h"

#include "routes/transports/git/words.h"
#include "unit.h"

#define NO_CONTACT "fatal: Could not read from remote repository.\n"
#define NO_ACCESS(url, why) "fatal: unable to access '" url "': " why "\n"
#define STATUS(number) "The requested URL returned error: " #number
#define RPC(number) "error: RPC failed; HTTP " #number " curl 22 " STATUS(number) "\n"
#define REJECTED(reason) "!\tA:refs/heads/main\t[remote rejected] (" reason ")\n"
#define DECLINED REJECTED("pre-receive hook declined")
#define MOVED "cannot lock ref 'refs/heads/main': is at 1a but expected 2b"

struct row {
    const char *name;
    const char *report;
    const char *errors;
    enum ow_git_status want;
};

static void check_rows(const struct row *rows, size_t count, const char *user_texts,
                       long wait_seconds)
{
    for (size_t i = 0; i < count; i++) {
        struct ow_git_failure got =
            ow_git_judge_failure(&(struct ow_git_said){rows[i].report, rows[i].errors, user_texts});
        if (got.status != rows[i].want || got.wait_seconds != wait_seconds)
            fail_msg("%s: got %d and a wait of %ld s, want %d", rows[i].name, (int)got.status,
                     got.wait_seconds, (int)rows[i].want);
    }
}

static void only_a_proved_failure_leaves_no_doubt(void **unused)
{
    static const struct row rows[] = {
        {"a closed port", "", "ssh: connect to host h port 22: Connection refused\n" NO_CONTACT,
         OW_GIT_UNREACHED},
        {"an unknown host key", "", "Host key verification failed.\n" NO_CONTACT, OW_GIT_UNREACHED},
        {"a refused key", "", "git@h: Permission denied (publickey).\n" NO_CONTACT, OW_GIT_DENIED},
        {"a read-only token", "",
         "fatal: unable to access 'https://h/r/': The requested URL returned error: 403\n",
         OW_GIT_DENIED},
        {"a server that is down", "",
         "fatal: unable to access 'https://h/r/': The requested URL returned error: 503\n",
         OW_GIT_UNREACHED},
        {"a cut after the pack", "",
         "error: RPC failed; curl 52 Empty reply from server\n"
         "fatal: the remote end hung up unexpectedly\n",
         OW_GIT_UNCLEAR},
        {"no report on the refs",
         "!\tA:refs/heads/main\t[remote failure] (remote failed to report status)\n", "",
         OW_GIT_UNCLEAR},
        {"a hook's own git that fails, and then a cut", "",
         "remote: " NO_CONTACT "fatal: the remote end hung up unexpectedly\n", OW_GIT_UNCLEAR},
        {"a branch that moved", "!\tA:refs/heads/main\t[rejected] (stale info)\n", "",
         OW_GIT_PUT_OFF},
        {"a protected branch", DECLINED, "remote: Protected branch update failed\n", OW_GIT_DENIED},
        {"another rule", DECLINED, "remote: the file is too large\n", OW_GIT_REFUSED},
    };
    (void)unused;
    check_rows(rows, OW_COUNT(rows), "", 0);
}

static void each_server_is_understood(void **unused)
{
    static const struct row rows[] = {
        {"git's lost race", REJECTED("atomic transaction failed"), "remote: error: " MOVED "\n",
         OW_GIT_PUT_OFF},
        {"a newer git's", REJECTED("incorrect old value provided"), "", OW_GIT_PUT_OFF},
        {"a lock that is held", REJECTED("atomic transaction failed"),
         "remote: error: cannot lock ref 'HEAD': Unable to create '/r/HEAD.lock': File exists.\n",
         OW_GIT_PUT_OFF},
        {"a name that is taken", REJECTED("cannot lock ref 'refs/a/b': 'refs/a' exists"), "",
         OW_GIT_REFUSED},
        {"refs that were being written", REJECTED("atomic transaction failed"),
         "remote: error: unable to append to './logs/HEAD': Permission denied\n", OW_GIT_UNCLEAR},
        {"a linter's expectation", DECLINED, "remote: got a tab but expected a space\n",
         OW_GIT_REFUSED},
        {"GitHub's lost race", REJECTED("failed") REJECTED(MOVED), "", OW_GIT_PUT_OFF},
        {"GitHub's outage", REJECTED("failure"), "remote: fatal error in commit_refs\n",
         OW_GIT_UNCLEAR},
        {"its other outage", REJECTED("Internal Server Error"), "", OW_GIT_UNCLEAR},
        {"GitHub's denial", REJECTED("permission denied"), "", OW_GIT_DENIED},
        {"GitHub's ruleset", REJECTED("push declined due to repository rule violations"),
         "remote: - Changes must be made through a pull request.\n", OW_GIT_DENIED},
        {"GitLab's missing project", NULL,
         "remote: ERROR: The project you were looking for could not be found or you don't have "
         "permission to view it.\n" NO_CONTACT,
         OW_GIT_UNREACHED},
        {"GitLab's deploy key", "",
         "remote: This deploy key does not have write access to this project.\n" NO_CONTACT,
         OW_GIT_DENIED},
        {"Gitea's breakdown", DECLINED,
         "remote: Gitea: Internal Server Error (no message for end users)\n", OW_GIT_PUT_OFF},
        {"Gitea's denial", DECLINED, "remote: Gitea: User permission denied for writing.\n",
         OW_GIT_DENIED},
        {"a push that is forbidden", "", RPC(403), OW_GIT_DENIED},
        {"a push that is too large", "", RPC(413), OW_GIT_REFUSED},
        {"a gateway's failure", "", RPC(502), OW_GIT_UNCLEAR},
        {"this machine's firewall", NULL,
         "ssh: connect to host h port 22: Permission denied\n" NO_CONTACT, OW_GIT_UNREACHED},
    };
    (void)unused;
    check_rows(rows, OW_COUNT(rows), "", 0);
}

static void a_limit_sets_a_wait(void **unused)
{
    static const struct row rows[] = {
        {"at first contact", "", NO_ACCESS("https://h/r/", STATUS(429)), OW_GIT_LIMITED},
        {"in a newer git", "", "fatal: rate limited by 'https://h/r/', please try again later\n",
         OW_GIT_LIMITED},
        {"in a fetch", NULL, RPC(429), OW_GIT_LIMITED},
        {"in a push", "", RPC(429), OW_GIT_UNCLEAR},
        {"GitLab under load", NULL,
         "fatal: remote error: GitLab is currently unable to handle this request due to load.\n",
         OW_GIT_LIMITED},
        {"GitLab's maintenance", "",
         "remote: The repository is temporarily read-only. Please try again later.\n" NO_ACCESS(
             "https://h/r/", STATUS(403)),
         OW_GIT_LIMITED},
    };
    static const struct row stated = {
        "with a Retry-After", NULL,
        "fatal: rate limited by 'https://h/r/', please try again in 7 seconds\n", OW_GIT_LIMITED};
    (void)unused;
    check_rows(rows, OW_COUNT(rows), "", 60);
    check_rows(&stated, 1, "", 7);
}

static void the_users_words_are_not_gits(void **unused)
{
    static const struct row rows[] = {
        {"an address", NULL, NO_ACCESS("http://h/authentication-docs.git/", "Couldn't connect"),
         OW_GIT_UNREACHED},
        {"a host", NULL, "Connection to denied closed by remote host.\n" NO_CONTACT,
         OW_GIT_UNREACHED},
        {"a refusal by that host", NULL, "git@denied: Permission denied (publickey).\n" NO_CONTACT,
         OW_GIT_DENIED},
        {"an address after a refusal", DECLINED,
         "error: failed to push some refs to 'h:read-only.git'\n", OW_GIT_REFUSED},
        {"a branch", DECLINED, "remote: protected has no signature\n", OW_GIT_REFUSED},
        {"that branch's protection", REJECTED("protected branch hook declined"), "", OW_GIT_DENIED},
        {"a path", DECLINED, "remote: posts/permission.md is too large\n", OW_GIT_REFUSED},
        {"a message", DECLINED, "remote: bad subject: On the rate limit\n", OW_GIT_REFUSED},
        {"a file", DECLINED, "remote: img/not allowed here.png is too large\n", OW_GIT_REFUSED},
    };
    (void)unused;
    json_t *fields = json_pack("{ss ss ss s[{ss}]}", "remote", "git@denied:r.git", "branch",
                               "protected", "message", "On the rate limit\n\nMore.", "files",
                               "name", "img/not allowed here.png");
    char *user_texts = ow_git_user_texts(fields, true);
    check_rows(rows, OW_COUNT(rows), user_texts, 0);

    struct ow_text lines = {0};
    assert_false(ow_text_add_error_lines(&lines, "remote: built failed-launch.md\n", user_texts));
    assert_true(ow_text_add_error_lines(&lines, "remote: the build failed.\n", user_texts));
    ow_text_free(&lines);
    free(user_texts);
    json_decref(fields);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_proved_failure_leaves_no_doubt),
        cmocka_unit_test(each_server_is_understood),
        cmocka_unit_test(a_limit_sets_a_wait),
        cmocka_unit_test(the_users_words_are_not_gits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
