/* The filters that choose among the items of a list. Each gives nothing in place of an empty one.
 */
#pragma once

#include "config/template/filter.h"

ow_filter_function ow_filter_first;
ow_filter_function ow_filter_pluck;
ow_filter_function ow_filter_where;
ow_filter_function ow_filter_lacking;
