/* What an earlier version of the article has left on the page. */
#pragma once

#include "article/checks/body/blocks.h"

/* A page on which ow_align() has found the article. */
struct ow_placement {
    const struct ow_blocks *article;
    const struct ow_page *page;
    const struct ow_blocks *found; /* The page's. */
    const size_t *places;
    struct ow_contrast *contrast; /* Is given the blocks of a fault. */
};

/* Names a block, link or form that only `previous` had, or returns NULL. The caller frees it. */
char *ow_find_leftover(const struct ow_placement *placement, const struct ow_blocks *previous);
