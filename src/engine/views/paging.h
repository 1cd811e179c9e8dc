/* What the views with pages read from a query's filter. */
#pragma once

#include "engine/views/views.h"

/* NULL if it is absent or left empty, as a form leaves it. */
const char *ow_filter_text(const json_t *filter, const char *name);

/* Its strings are the query's. `after` becomes its `before_serial`, and a caller with no role gets
 * only their own. */
enum ow_code ow_filter_read(const struct ow_query *query, struct ow_selection *selection,
                            struct ow_error *err);
