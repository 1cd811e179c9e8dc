/* What a node inherits from the elements around it, as a page is read into blocks. */
#pragma once

#include "article/checks/body/blocks.h"

struct ow_context {
    const GumboNode *headline; /* The page's <h1> with the article's title; may be NULL. */
    const GumboNode *element;
    const GumboNode *story;
    const GumboNode *aside;
    const GumboNode *link;
    const char *stress;
    enum ow_block_kind kind;
    struct ow_ordinal column;
    struct ow_ordinal item;
    struct ow_ordinal *next_ordinal; /* The parent's count of its cells or items. */
    bool in_code;
    bool in_card;
    bool in_footnotes;
};

/* Makes `context` that of the children of `node`, which starts a block. */
void ow_context_enter_block(struct ow_context *context, const GumboNode *node);

/* The number of the first cell or item in `node`. */
struct ow_ordinal ow_first_ordinal(const GumboNode *node);
