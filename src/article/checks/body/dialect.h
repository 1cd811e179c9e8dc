/* Markdown that Hugo knows and CommonMark leaves as text: a heading's {#id}, definition lists,
 * tasks in a quotation and, in some themes, alerts such as [!NOTE]. */
#pragma once

#include <jansson.h>

#include "article/checks/body/blocks.h"

/* The article as HTML: first as CommonMark reads it, then each way in which onceward's own renderer
 * or Hugo would differ. The caller owns the array of strings. */
json_t *ow_readings_of(const char *markdown);

/* Signs may be gone from a block only if `found` shows that the site has acted on them. This says
 * what it lacks, or is NULL. The caller frees it. */
char *ow_dialect_difference(const struct ow_block *wanted, const struct ow_block *found);

/* The kind of alert that an article's block is in, such as NOTE; else NULL. */
const char *ow_alert_of(const struct ow_block *own);

/* Whether a page's block is in the box of that kind of alert. */
bool ow_is_in_alert(const struct ow_block *found, const char *kind);
