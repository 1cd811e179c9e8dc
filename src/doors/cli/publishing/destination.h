/* Where a command's articles go, and the request that takes one there. */
#pragma once

#include "article/source/article.h"
#include "doors/cli/cli.h"

#define OW_PUBLISH_INTENT "publish"

/* `*out` is a new list of names: those of --to, or else of the one destination that publishes. */
enum ow_code ow_choose_destinations(struct ow_cli *cli, json_t **out, struct ow_error *err);

/* The same, for a command that takes one. `*name` lasts as long as `cli`. */
enum ow_code ow_choose_destination(struct ow_cli *cli, const char **name, struct ow_error *err);

/* A new request, which shares the article's values. */
json_t *ow_request_to_publish(const struct ow_article *article, const char *destination);
