/* The text of the site's pages. Every `url` is the site's own, with no final slash. */
#pragma once

#include <stdint.h>

#include "base/clock.h"
#include "base/text.h"

/* What pages say about an article, besides its body. */
struct ow_post {
    char *slug;
    char *title;
    char *description;       /* May be NULL. */
    char *language;          /* May be NULL. */
    char *cover;             /* May be NULL. */
    struct ow_time_text day; /* 2026-03-04, perhaps with more after it. */
    int64_t published_at;
    int64_t updated_at;
};

/* An article's page is its opening, its body as HTML, and its closing. */
void ow_page_open_article(struct ow_text *page, const char *url, const struct ow_post *post);
void ow_page_close_article(struct ow_text *page);

/* `posts` are all the site's, newest first. The listing's pages count from 1. */
size_t ow_listing_page_count(size_t post_count);
void ow_page_listing(struct ow_text *page, const char *url, const struct ow_post *posts,
                     size_t count, size_t number);
void ow_page_feed(struct ow_text *page, const char *url, const struct ow_post *posts, size_t count);

/* Where that page is below the site's top: "" or "page/2/". The caller frees it. */
char *ow_listing_path(size_t number);
