/* A page as the list of its blocks: the runs of text that a reader sees, and the images. The
 * article goes through HTML too, so that one reading serves both sides. */
#pragma once

#include <jansson.h>

#include "article/checks/body/theme.h"
#include "article/checks/fold.h"
#include "article/page/html.h"

enum ow_block_kind {
    OW_BLOCK_TEXT,
    OW_BLOCK_HEADING,
    OW_BLOCK_CODE,
    OW_BLOCK_CELL,
    OW_BLOCK_IMAGE
};

struct ow_link {
    char *text; /* Folded. */
    char *target;
    bool is_card; /* It encloses whole blocks, as a teaser's link does. */
};

struct ow_ordinal {
    bool is_known;
    int value;
};

struct ow_block {
    enum ow_block_kind kind;
    char *text;    /* Folded. For an image, its URL. */
    char *opening; /* The first words, for people. */
    char *words;   /* All of them, to set beside another block's. */
    char *form;    /* See form.h. */
    struct ow_link *links;
    size_t link_count;
    enum ow_checkbox checkbox;
    struct ow_ordinal column; /* Of the nearest cell. */
    struct ow_ordinal item;   /* Of the nearest item, if its list is numbered. */
    struct ow_angles angles;

    const GumboNode *element; /* The paragraph, item or cell that holds it. */
    const GumboNode *story;   /* The nearest <article> or <main>, or NULL. */
    const GumboNode *aside;   /* The nearest that ow_is_aside(), or NULL. */
    bool is_footnote;

    /* A shortcode cuts one of the article's blocks into pieces with open ends. */
    bool follows_shortcode;
    bool open_start;
    bool open_end;
};

struct ow_blocks {
    struct ow_page *own_page; /* Only for those of an article. */
    struct ow_block *items;
    size_t count;
};

/* Where a page departs from the article. Either may be NULL: that side has no block there. */
struct ow_contrast {
    const struct ow_block *reviewed;
    const struct ow_block *served;
};

/* `ignore` lists the classes to skip. It, `title` and `places` (see places.h) may be NULL. The
 * result borrows from `page`. */
struct ow_blocks ow_blocks_of_page(const struct ow_page *page, const char *title,
                                   const json_t *ignore, const json_t *places);

/* The blocks of an article that is served at `url`, from one of ow_readings_of(). False if its raw
 * HTML hides its own end or is nested too deeply. `out` is to be freed either way. */
bool ow_blocks_of_article(const char *reading, const char *url, const json_t *ignore,
                          const json_t *places, struct ow_blocks *out);

void ow_blocks_free(struct ow_blocks *blocks);
