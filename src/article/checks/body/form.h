/* How a block is set, apart from its words. A theme may change that, so it is never required. But
 * a page that sets a block as the previous version did, and not as this one does, is stale. */
#pragma once

#include "article/page/html.h"

/* Two forms are alike if their strings are. The caller frees each. */

/* The indentation of each line. */
char *ow_form_of_code(const char *text);

/* A heading's level, and the words that are `stressed`. */
char *ow_form_of_prose(const GumboNode *element, const char *stressed);

/* Its description. NULL if it has none, since a theme may have moved that to a caption. */
char *ow_form_of_image(const GumboNode *image);

/* The sign to put before words in this element, if it stresses them; else NULL. */
const char *ow_stress_of(const GumboNode *node);
