/* Finds what would keep an article from its readers, before anything is sent. It parses Markdown
 * and makes requests, so it runs as a task; see article/task.h. */
#pragma once

#include <jansson.h>

#include "article/fetch.h"
#include "base/error.h"

struct ow_inspection {
    const json_t *task;
    const char *markdown;
    const char *masked;             /* The same without its shortcodes. */
    const struct ow_reader *reader; /* NULL if the destination's address is not known. */
    json_t *answer;
};

/* Each adds its findings to `answer`, and is false once that has a fault. */
bool ow_inspect_markup(const struct ow_inspection *inspection);
bool ow_inspect_files(const struct ow_inspection *inspection);

/* `line` is the Markdown's, or 0 for the cover. Returns false. */
bool ow_inspection_refuse(const struct ow_inspection *inspection, size_t line, const char *format,
                          ...) OW_PRINTF(3, 4);

/* The answer to the task `inspect`, which the caller owns. */
json_t *ow_inspect(const json_t *task, const struct ow_reader *reader);
