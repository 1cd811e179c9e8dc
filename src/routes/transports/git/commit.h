/* The commit that a `git` request asks for, made in the scratch repository without a work tree. */
#pragma once

#include "routes/transports/git/program.h"

#define OW_GIT_BASE_REF "refs/scratch/base"
#define OW_GIT_COMMIT_REF "refs/scratch/commit"

/* Where the text is in `commit`: at the request's `bundle` if that is there, else at its `path`.
 * The caller frees it. NULL if git's last run failed. */
char *ow_git_text_path(struct ow_git *git, const char *commit);

/* Leaves it at OW_GIT_COMMIT_REF, on top of OW_GIT_BASE_REF, whose id is `base` ("": there is
 * none). OW_WRONG_STATE: it would overwrite or hide somebody else's work, as `err` says.
 * OW_UNAVAILABLE: git's last run failed. */
enum ow_code ow_git_commit(struct ow_git *git, const char *base, struct ow_error *err);

/* False also if git fails. */
bool ow_git_lacks(struct ow_git *git, const char *commit, const char *path);
