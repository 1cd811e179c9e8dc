/* A parsed page, and the ways to look around in it. It owns its nodes and attributes. */
#pragma once

#include <gumbo.h>
#include <stdbool.h>

/* A deeper page is refused, so that a walk may recurse. */
#define OW_PAGE_DEPTH_MAX 4096

struct ow_page {
    const GumboNode *root;
    char *url;
    char *base; /* What its relative links start from. */
    struct ow_page_memory *memory;
};

/* `html` is UTF-8. NULL if it is nested too deeply. */
struct ow_page *ow_page_parse(const char *html, size_t length, const char *url);
void ow_page_free(struct ow_page *page); /* Accepts NULL. */

/* The node after `node` in the order of the source, within `root`; NULL at the end. No walk enters
 * a <template>. */
const GumboNode *ow_html_next(const GumboNode *node, const GumboNode *root);

/* The same, passing over what `node` holds. */
const GumboNode *ow_html_after(const GumboNode *node, const GumboNode *root);

/* NULL past the last child. */
const GumboNode *ow_html_child(const GumboNode *node, size_t index);

/* Whether `node` is `ancestor` or lies within it. */
bool ow_html_holds(const GumboNode *ancestor, const GumboNode *node);

/* GUMBO_TAG_LAST for what is no HTML element, such as text or the <title> of a drawing. */
GumboTag ow_html_tag(const GumboNode *node);
bool ow_html_is_heading(const GumboNode *node);

/* Whether the element starts a new line, and so ends the block of text before it. */
bool ow_html_is_block(const GumboNode *node);

/* NULL unless `node` is text. */
const char *ow_html_literal(const GumboNode *node);

/* NULL if the node has no such attribute. */
const char *ow_html_attribute(const GumboNode *node, const char *name);

/* Whether an attribute that is a list, like `class` or `rel`, has a word that fits one of the
 * `patterns`: shell patterns, parted by spaces. Letter case does not count. */
bool ow_html_has_word(const GumboNode *node, const char *name, const char *patterns);

/* The `content` of `node` if it is a <meta> for this Open Graph property, else NULL. */
const char *ow_html_meta(const GumboNode *node, const char *property);
