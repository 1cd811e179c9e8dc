/* Which files of a blog's folder are its articles. Nothing here reads one. */
#pragma once

#include <jansson.h>

/* Three lists, folder by folder. A path starts as it was typed, and may not be UTF-8. */
struct ow_article_paths {
    json_t *articles;
    json_t *passed_over; /* Markdown that is no article, such as README.md and _index.md. */
    json_t *unreadable;  /* {path, detail} for each folder that could not be listed. */
};

/* `operands` is a list of paths. A folder gives the articles in and below it, and anything else is
 * taken for an article. A file that is reached twice is listed once. */
struct ow_article_paths ow_articles_find(const json_t *operands);
void ow_article_paths_free(struct ow_article_paths *paths);
