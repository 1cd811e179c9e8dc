/* An article as one page that can run nothing and ask for nothing: it is written anew from a short
 * list of elements and attributes, and its pictures are inside it. What it leaves out, it names. */
#pragma once

#include <jansson.h>

/* The page's one style sheet, by which a Content-Security-Policy may know it. The caller frees it.
 */
char *ow_preview_style(void);

/* Does the task of request.h. It parses Markdown, so only `onceward task` calls it. */
json_t *ow_preview(const json_t *task);
