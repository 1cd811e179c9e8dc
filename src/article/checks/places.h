/* Which of an article's files an address stands for. A file is where the article says, or has been
 * given a name with a part of its id; a theme may also have moved it a little. */
#pragma once

#include "article/checks/checks.h"

/* A new index, for the page at `page_url`. `references` are from ow_pictures_of(). */
json_t *ow_places_new(const struct ow_expected *expected, const json_t *references,
                      const char *page_url);

/* One word for the file at `url`, if that is the article's, and else a copy of `url`. `places` may
 * be NULL. The caller frees it. */
char *ow_place_of(const json_t *places, const char *url);
