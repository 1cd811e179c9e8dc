/* Some themes hand a `mermaid` block to a script, which draws it in the block's place. */
#pragma once

#include "article/checks/checks.h"

/* The classes of such a block, in the article and on the page. */
#define OW_DIAGRAM_CLASSES "mermaid language-mermaid"

/* Whether the page has a place for each of the article's diagrams, and none shows another's text.
 */
bool ow_diagrams_are_drawn(const char *markdown, const struct ow_page *page);
