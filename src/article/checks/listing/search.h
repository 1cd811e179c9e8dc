/* The search for the article's entry, one page of a listing at a time. */
#pragma once

#include "article/fetch.h"
#include "article/page/html.h"

struct ow_search {
    const char *urls[2];   /* The article's, before and after its redirects. */
    const char *title;     /* Folded. */
    const char *marked_up; /* The same, once a theme has read it as Markdown. */
    const char *less_tags; /* The same, once a theme has dropped what looks like tags. */
    char *first_url;       /* The listing's own, after its redirects. */
    size_t page_number;    /* Of the page being searched, from 1. */

    bool found;
    bool found_url; /* If only under another title. */
    char *next;     /* The listing's next page, or NULL; whoever takes it frees it. */
};

/* Whether `reference` leads to the article. Notes that in `found_url`. */
bool ow_search_url(struct ow_search *search, const char *base, const char *reference);

void ow_search_html(struct ow_search *search, const struct ow_page *page);

/* Whether the answer starts as RSS or Atom, whatever its Content-Type says. */
bool ow_is_feed(const struct ow_fetched *fetched);

/* False if the feed is not well-formed, or has a DTD. */
bool ow_search_feed(struct ow_search *search, const struct ow_fetched *fetched);
