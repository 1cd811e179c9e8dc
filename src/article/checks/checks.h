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
    /* Each of these may be NULL. */
    const char *canonical; /* Another address, which the article gives as its original. */
    const char *cover;
    json_t *files;                /* See article/files.h. */
    const json_t *previous_files; /* A list of the same, for earlier versions. */
    const json_t *places;         /* See places.h. */
};

/* A fault adds to `sides` the words of any `reviewed` block and any `served` one. */
char *ow_check_body(const struct ow_expected *expected, const struct ow_page *page, json_t *sides);
char *ow_check_title(const struct ow_expected *expected, const struct ow_page *page);

/* A page with no canonical link passes, with the reason in `*gap`: that proves less. */
char *ow_check_canonical(const struct ow_expected *expected, const struct ow_page *page,
                         const char **gap);

/* Adds to `more` the `detail` of a pass, with a `note` and a count of those `elsewhere`.
 * `references` are the article's; see ow_pictures_of(). */
char *ow_check_pictures(const struct ow_expected *expected, const json_t *references,
                        const struct ow_page *page, const struct ow_reader *reader, json_t *more);

/* A new list of the references to what the article shows, and to the files that it links to. */
json_t *ow_pictures_of(const struct ow_expected *expected);

/* `final_url` is where the article's URL redirects to; an entry may name either. */
char *ow_check_listing(const struct ow_expected *expected, const char *final_url,
                       const struct ow_reader *reader, const char *listing_url);

/* The opposite: the listing has no link to `url`. */
char *ow_check_unlisted(const char *url, const struct ow_reader *reader, const char *listing_url);
