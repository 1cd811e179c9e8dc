/* A Markdown file, as people save it, becomes the subject and the content of an operation. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/limits.h"

struct ow_article {
    char *slug;
    /* {title, markdown}; `meta` if there is other front matter, and `files` if it shows any. */
    json_t *content;
    json_t *parts; /* Where the files' bytes are; see attachments.h. */
    /* No part of the version: {name, path, line, lines, slug_from}. `name` is as it was typed,
     * `path` is from the repository's root, and `line` is the body's first. `lines` is for
     * ow_key_line(), and `slug_from` is "option", "front_matter", "file" or "folder". */
    json_t *source;
};

/* `path` may be "-" for standard input. `slug` and `title` outrank the file's own and may be NULL.
 * It may fork, so no other thread may be running. An error names the file and line, and
 * leaves `out` empty. */
enum ow_code ow_article_read(const char *path, const char *slug, const char *title,
                             const struct ow_limits *limits, struct ow_article *out,
                             struct ow_error *err);

/* For a file that is no whole article yet: whether it is marked as a draft. `why` then says how. */
bool ow_file_is_draft(const char *path, const struct ow_limits *limits, struct ow_error *why);

void ow_article_free(struct ow_article *article); /* Accepts an empty one. */
