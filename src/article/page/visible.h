/* What a reader sees of a page. */
#pragma once

#include "article/page/html.h"

/* Whether nothing in the element is shown. Its ancestors are not looked at. */
bool ow_html_is_hidden(const GumboNode *node);

/* As ow_html_next(), passing over what is hidden. */
const GumboNode *ow_html_next_shown(const GumboNode *node, const GumboNode *root);

/* The emoji that an image stands for, or NULL. */
const char *ow_html_emoji(const GumboNode *node);

/* The text that is shown within `root`. The caller frees it. */
char *ow_html_text(const GumboNode *root);
