/* An article's body as HTML. Each is parsed in a child of its own, so that one which exhausts the
 * parser's limits cannot take the build with it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define OW_BODY_TOO_COSTLY "its Markdown takes too much time or memory to render"

/* OW_TOO_LARGE: the parser cannot do it within its limits. OW_UNAVAILABLE: no child could start.
 * After either, `page` may hold a part of the body. */
enum ow_code ow_page_add_body(struct ow_text *page, const char *markdown, struct ow_error *err);
