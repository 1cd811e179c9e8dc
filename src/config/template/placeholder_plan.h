/* What a placeholder adds to the plan. An operator is planned as the filter that it stands for
 * wherever the two give the same, so that a change of spelling stops no open operation. */
#pragma once

#include "config/template/placeholder.h"

/* A new value. With `is_test`, it only matters whether the placeholder holds. */
json_t *ow_placeholder_plan(const struct ow_placeholder *placeholder, bool is_test);
