/* What themes and renderers put in and around an article. */
#pragma once

#include "article/page/html.h"

/* A footnote's mark in the text, or its link back. */
bool ow_is_footnote_mark(const GumboNode *node, const struct ow_page *page);

/* A heading's link to itself. */
bool ow_is_heading_anchor(const GumboNode *node, const GumboNode *heading);

/* Within <pre>: a line's number, or a button. */
bool ow_is_code_ornament(const GumboNode *node);

/* Within <pre>: a line of its own, which need not end with a line break. */
bool ow_is_code_line(const GumboNode *node);

/* A part of the page that may quote the article without being it: menus, teasers, comments. */
bool ow_is_aside(const GumboNode *node);

/* The first <h1> that is `title`, outside the asides if there is one there; or NULL. What holds it
 * is no aside, whatever its class. */
const GumboNode *ow_find_headline(const struct ow_page *page, const char *title);

/* A figure that a theme has made of an image in the middle of a sentence. */
bool ow_is_inset(const GumboNode *node);

/* A paragraph that HTML's rules have ended at an inset, though its sentence goes on. */
bool ow_is_cut_by_inset(const GumboNode *node);

enum ow_checkbox { OW_NO_CHECKBOX, OW_UNCHECKED, OW_CHECKED };

/* A task's box, as a control or as an icon. */
enum ow_checkbox ow_checkbox_of(const GumboNode *node);

/* The address of an image once a lazy loader has run. */
const char *ow_image_source(const GumboNode *image);
