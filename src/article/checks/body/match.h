/* One of the article's blocks against one of the page's. */
#pragma once

#include "article/checks/body/blocks.h"

/* Whether `found` has the words, or is the image, of `wanted`. A piece with an open start is looked
 * for from `*offset` in the text of `found`. On success `*offset` is where the match ends. */
bool ow_block_matches(const struct ow_block *wanted, const struct ow_block *found, size_t *offset);

/* For two that match: how their links differ, or NULL. The caller frees it. The search for a
 * piece's links starts at `*next_link`, which saves time if it is kept from the piece before. */
char *ow_block_link_difference(const struct ow_block *wanted, const struct ow_block *found,
                               const char *page_url, size_t *next_link);

/* The same, and for all else that their words leave out: a tick, a column, an item's number. */
char *ow_block_difference(const struct ow_block *wanted, const struct ow_block *found,
                          const char *page_url, size_t *next_link);
