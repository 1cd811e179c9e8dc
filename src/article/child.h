/* Parses Markdown in a forked child, so that an article which exhausts the parser's limits cannot
 * take its caller with it. Only a process with one thread may; the engine uses task.h. */
#pragma once

#include <jansson.h>

#include "base/error.h"

#define OW_TOO_COSTLY "its Markdown takes too much time or memory to render"

/* On success the caller owns `*out`, which is what `work` gave. OW_TOO_LARGE: it cannot be done
 * within the limits. OW_UNAVAILABLE: no child could start. */
enum ow_code ow_parse_in_child(json_t *(*work)(const char *markdown), const char *markdown,
                               json_t **out, struct ow_error *err);
