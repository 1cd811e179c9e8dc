/* A request's `check`: a command, such as the site's builder, that must succeed in a checkout of
 * the commit before that is pushed. */
#pragma once

#include "routes/transports/git/program.h"

/* `path` is that of the text. OW_WRONG_STATE: the command failed, and `err` has its words.
 * OW_UNAVAILABLE: the last run did not get that far. */
enum ow_code ow_git_check(struct ow_git *git, const char *path, struct ow_error *err);
