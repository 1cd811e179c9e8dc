/* What an article's front matter and slug mean for one destination. Nothing here parses Markdown.
 */
#pragma once

#include "article/values.h"

/* In each of these, `source` is as source/article.h describes it, and may be NULL. */

/* Where a key of the front matter is, as in "post.md:3". The caller frees it. */
char *ow_place_of_key(const json_t *source, const char *key);

/* Refuses an article that readers must not get, or not yet, and a slug that the destination would
 * change. */
enum ow_code ow_article_check_release(const struct ow_article_view *view, const json_t *source,
                                      struct ow_error *err);

/* The part of that which holds for every destination: it refuses a draft. */
enum ow_code ow_article_check_marks(json_t *meta, const json_t *source, struct ow_error *err);

/* Whether it is refused because its writer wants it so: as a draft, or until its date. */
bool ow_article_is_held_back(const struct ow_article_view *view, const json_t *source);

/* Puts before the message of a template's error the place of the key that it is about. */
enum ow_code ow_article_locate_error(const struct ow_article_view *view, const json_t *source,
                                     struct ow_error *err);

/* A new sentence that names the keys which the destination drops; NULL if there are none. */
json_t *ow_article_dropped_keys(const struct ow_article_view *view);
