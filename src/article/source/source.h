/* Takes a Markdown file apart: its front matter, its title and its body. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct ow_source {
    char *title;    /* One line of plain text. */
    char *slug;     /* The front matter's, unchecked; may be NULL. */
    char *markdown; /* No blank lines around it, and one final LF; "" if there is no body. */
    json_t *meta;   /* The rest of the front matter. Its `date`, if any, is a string. */
    json_t *lines;  /* Of its keys; see ow_key_line(). */
    size_t body_line;
};

/* `title` outranks the file's own and may be NULL. On failure `out` is left empty. */
enum ow_code ow_source_read(const char *path, const char *title, size_t bytes_max,
                            struct ow_source *out, struct ow_error *err);

void ow_source_free(struct ow_source *source);
