/* Two blocks that differ, as a person is shown them. */
#pragma once

#include "article/checks/body/blocks.h"

/* A new {reviewed?, served?}: the words of each, from a little before their first difference. If
 * the words agree, the links that only one of them has follow. */
json_t *ow_sides_of(struct ow_contrast contrast);
