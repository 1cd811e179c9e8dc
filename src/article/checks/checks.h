/* The reader's checks. Each returns NULL if it passes, else the fault, which the caller frees. */
#pragma once

#include <jansson.h>

#include "article/fetch.h"
#include "article/page/html.h"

/* What readers should get. */
struct ow_expected {
    const char *title;
    const char *markdown;
    const char *url;        /* As it was asked for, before any redirect. */
    const json_t *previous; /* The Markdown of earlier versions, or NULL. */
    const json_t *ignore;   /* Classes, or NULL. */
};

/* A fault adds to `sides` the words of any `reviewed` block and any `served` one. */
char *ow_check_body(const struct ow_expected *expected, const struct ow_page *page, json_t *sides);
char *ow_check_title(const struct ow_expected *expected, const struct ow_page *page);
char *ow_check_canonical(const struct ow_expected *expected, const struct ow_page *page);

/* `final_url` is where the article's URL redirects to; an entry may name either. */
char *ow_check_listing(const struct ow_expected *expected, const char *final_url,
                       const struct ow_reader *reader, const char *listing_url);
