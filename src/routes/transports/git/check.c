#include "routes/transports/git/check.h"

#include "routes/transports/git/commit.h"
#include "routes/transports/git/words.h"

enum ow_code ow_git_check(struct ow_git *git, const char *path, struct ow_error *err)
{
    json_t *argv = json_object_get(git->blocking->fields, "check");
    if (json_array_size(argv) == 0)
        return OW_OK;
    if (!ow_git_run(git, OW_GIT("-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--force",
                                "--detach", OW_GIT_COMMIT_REF)))
        return OW_UNAVAILABLE;
    json_t *env = json_pack("{ss ss ss ss}", "ONCEWARD_FILE", path, "GIT_TERMINAL_PROMPT", "0",
                            "SSH_ASKPASS_REQUIRE", "force", "SSH_ASKPASS", "false");
    if (ow_git_run_in_tree(git, json_incref(argv), env))
        return OW_OK;
    if (git->status < 0)
        return OW_UNAVAILABLE;

    struct ow_text said = {0};
    struct ow_text reason = {0};
    ow_text_printf(&said, "%s\n%s", ow_text_string(&git->errors), ow_text_string(&git->output));
    if (!ow_text_add_error_lines(&reason, said.bytes, ""))
        ow_text_add_git_errors(&reason, said.bytes);
    ow_fail(err, OW_WRONG_STATE, "not pushed: %s",
            reason.length > 0 ? reason.bytes : "the check failed, and said nothing");
    ow_text_free(&reason);
    ow_text_free(&said);
    return OW_WRONG_STATE;
}
