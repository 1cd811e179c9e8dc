/* What a failed run of git means. Git tells it only in words. */
#pragma once

#include "base/text.h"

enum ow_git_status {
    OW_GIT_DONE,
    OW_GIT_UNREACHED, /* It failed before the remote could have taken anything. */
    OW_GIT_DENIED,
    OW_GIT_REFUSED,
    OW_GIT_OVERTAKEN, /* A ref was no longer where it had been read. */
    OW_GIT_UNCLEAR,
};

/* `output` is that of `push --porcelain`, or "". `*cause` is a fixed phrase for people. */
enum ow_git_status ow_git_judge_failure(const char *output, const char *errors, const char **cause);

bool ow_git_says_login_failed(const char *errors);

/* Adds the lines of git's `errors` that say something, as one line. */
void ow_text_add_git_errors(struct ow_text *text, const char *errors);

/* Adds only the lines in which a build tells of an error. False if there is none. */
bool ow_text_add_error_lines(struct ow_text *text, const char *output);
