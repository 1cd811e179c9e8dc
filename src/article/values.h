/* An operation's content as an article, and what templates may say of it. Nothing here parses
 * Markdown, so the engine may call it. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "config/article.h"

/* A new content in which any front matter at the start of `markdown` has joined `meta`. If there
 * was some, and `source` is not NULL, its `line` and `lines` (see source/article.h) follow. */
enum ow_code ow_article_content(json_t *given, json_t *source, json_t **out, struct ow_error *err);

struct ow_article_view {
    const struct ow_article_terms *terms;
    json_t *content; /* From ow_article_content(). */
    const char *slug;
    /* Each of these may be NULL. */
    const json_t *about;     /* What was found at admission. Its `files` names those to send. */
    const json_t *uploads;   /* The id of each file that the destination has, to its result. */
    const json_t *rendering; /* The task's {markdown, html?}, made with ow_article_targets(). */
};

/* A new list of the files to send, each a {name, type, file, digest}, where `file` is its id. Two
 * that are to be uploaded never have the same bytes. */
json_t *ow_article_files(const struct ow_article_view *view);

/* A new object: the name of each file that is at another place there, to that place. */
json_t *ow_article_targets(const struct ow_article_view *view);

/* A new object, the `article` of templates. A field that the article lacks is null, and `html` is
 * left out until it is made. */
enum ow_code ow_article_values(const struct ow_article_view *view, json_t **out,
                               struct ow_error *err);
