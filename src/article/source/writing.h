/* An article as a Markdown file again. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Its front matter is YAML. `content` has a `title` and `markdown` that are text, and any `meta` is
 * an object. On success the caller owns `*out`. */
enum ow_code ow_article_source(const json_t *content, const char *slug, json_t **out,
                               struct ow_error *err);
