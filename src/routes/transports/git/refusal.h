/* What a failed run of git means. Git tells it only in words. */
#pragma once

#include "base/text.h"

enum ow_git_status {
    OW_GIT_DONE,
    OW_GIT_UNREACHED, /* It failed before the remote could have taken anything. */
    OW_GIT_DENIED,
    OW_GIT_REFUSED,
    OW_GIT_PUT_OFF, /* The refs were refused for now, as when one had moved. */
    OW_GIT_UNCLEAR,
    OW_GIT_LIMITED, /* The remote turned it away before any push. */
};

struct ow_git_said {
    const char *report; /* The output of `push --porcelain`; NULL after any other command. */
    const char *errors;
    const char *user_texts; /* See words.h. */
};

struct ow_git_failure {
    enum ow_git_status status;
    const char *cause; /* A fixed phrase for people. */
    long wait_seconds; /* For which the remote is to be left alone, or 0. */
};

struct ow_git_failure ow_git_judge_failure(const struct ow_git_said *said);

/* The remote's own reason for a refusal in `report`, or "". The caller frees it. */
char *ow_git_refusal_reason(const char *report);

bool ow_git_has_moved_branch(const char *report);

bool ow_git_says_login_failed(const char *errors);
