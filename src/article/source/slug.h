/* A slug names an article's file and is one segment of its address. */
#pragma once

#include <stdbool.h>

#include "config/article.h"

/* The slug of a bundle's own file, which is then named after its folder. */
#define OW_BUNDLE_SLUG "index"

/* "drafts/My Post.md" gives "my-post"; "" if the name has no letter or digit, or is not UTF-8. The
 * caller frees it. */
char *ow_slug_from_path(const char *path);

/* `slug` if the destination takes it, and else the nearest one that it does. The caller frees it.
 */
char *ow_slug_for(const struct ow_slug_terms *terms, const char *slug);

/* Why `slug` cannot be used as it is, in words that follow it in a sentence; NULL if it can. */
const char *ow_slug_fault(const char *slug);

/* Whether the site's own listing or feed has this name. */
bool ow_slug_is_reserved(const char *slug);
