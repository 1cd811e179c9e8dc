/* The reader's checks of an article that was taken down. */
#pragma once

#include <jansson.h>

#include "article/fetch.h"

/* A new {checks}. `title` may be empty, and `skip` NULL. */
json_t *ow_check_gone(const char *url, const char *title, const struct ow_reader *reader,
                      const char *listing_url, const json_t *skip);
