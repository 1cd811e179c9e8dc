/* The operators of a condition. Each is a filter on its left side. */
#pragma once

#include "config/template/filter.h"

/* Those that compare. No symbol comes after one that it begins with. Ends with a NULL name. */
extern const struct ow_filter ow_comparisons[];

extern const struct ow_filter ow_operator_not;
extern const struct ow_filter ow_operator_and;
extern const struct ow_filter ow_operator_or;
extern const struct ow_filter ow_operator_if; /* On the condition, with both outcomes. */
