/* An article beside the text that a blog has stored for its post. */
#pragma once

#include <jansson.h>

/* The runs of base/diff.h that lead from `html` to `markdown`, with a line for each block as a
 * reader gets it. NULL if they are the same. Relative links start from `url`. */
json_t *ow_stored_difference(const char *html, const char *markdown, const char *url);
