/* A file's body that starts like front matter. The file's own has been taken off by then, but
 * ow_article_content() would take this for more, and lose it. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "core/intent.h"

/* Replaces `*content` by a new one in which such a body is text, or refuses it. Any other content
 * stays as it is, and so keeps its version. `source` is that of an ow_article, or NULL if no file
 * was read. */
enum ow_code ow_keep_body_as_text(const struct ow_intent *intent, const json_t *source,
                                  json_t **content, struct ow_error *err);
