/* A Markdown file, as people save it, becomes the subject and the content of an operation. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/limits.h"

struct ow_article {
    char *slug;
    json_t *content; /* {title, markdown}, and `meta` if there is other front matter. */
};

/* `path` may be "-" for standard input. `slug` and `title` outrank the file's own and may be NULL.
 * The body is not parsed, so any process may call this. An error names the file and line, and
 * leaves `out` empty. */
enum ow_code ow_article_read(const char *path, const char *slug, const char *title,
                             const struct ow_limits *limits, struct ow_article *out,
                             struct ow_error *err);

void ow_article_free(struct ow_article *article); /* Accepts an empty one. */
