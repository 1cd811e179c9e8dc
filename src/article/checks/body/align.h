/* Finds the article's blocks among the page's, in order. */
#pragma once

#include <stdint.h>

#include "article/checks/body/sides.h"

#define OW_ALL_PLACED SIZE_MAX

struct ow_mismatch {
    char *fault;   /* Names the first block that differs, or is NULL. Its holder frees it. */
    size_t placed; /* How many blocks were found before that one, or OW_ALL_PLACED. */
    json_t *sides; /* With a fault, may be ow_sides_of() its blocks. Its holder releases it. */
};

/* If all are placed, `places` has the index in `page` of each block of `article`. */
struct ow_mismatch ow_align(const struct ow_blocks *article, const struct ow_blocks *page,
                            const char *page_url, size_t *places);

/* Of two tries, the one that came further tells best what is wrong. `best` may be zeroed. */
void ow_keep_furthest(struct ow_mismatch *best, struct ow_mismatch other);
