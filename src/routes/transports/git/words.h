/* Reading what git prints, in which its own words, the remote's and the user's are mixed. */
#pragma once

#include <jansson.h>

#include "base/text.h"

#define OW_PHRASES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each text of the request's `fields` that may be echoed, one on a line: the remote's address, and
 * the rest once it `is_pushed`. The caller frees it. */
char *ow_git_user_texts(const json_t *fields, bool is_pushed);

/* Whether a phrase stands in `text` as words: not within an address or another name, nor within an
 * echo of one of the `user_texts`. */
bool ow_git_says(const char *text, const char *user_texts, const char *const *phrases);

/* The first line with one of these starts, or NULL. Whatever a hook prints, git puts "remote:"
 * before it, so a line's start is git's own. */
const char *ow_git_find_line(const char *text, const char *const *starts);

/* Adds the lines of git's `errors` that say something, as one line. */
void ow_text_add_git_errors(struct ow_text *text, const char *errors);

/* Adds only the lines in which a build tells of an error. False if there is none. */
bool ow_text_add_error_lines(struct ow_text *text, const char *output, const char *user_texts);
