/* The front matter that a text starts with: YAML between --- lines, TOML between +++ lines, or a
 * JSON object. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

struct ow_front_matter {
    json_t *fields;   /* An object, empty if there is no front matter. */
    json_t *lines;    /* Each top-level key, in lower case, to its line. */
    const char *rest; /* What follows it in the text. */
    size_t rest_line;
};

/* `text` has LF line ends, and `name` is for messages. The fields `title`, `slug` and `date` are
 * text, as it was typed. Free `out` either way. */
enum ow_code ow_front_matter_read(const char *text, const char *name, struct ow_front_matter *out,
                                  struct ow_error *err);
void ow_front_matter_free(struct ow_front_matter *front);

/* Whether a body, which may start with a rule, starts with front matter instead. */
bool ow_starts_with_front_matter(const char *markdown);

/* The line of `key` in such `lines`; 1 if it is not known. */
size_t ow_key_line(const json_t *lines, const char *key);
