/* Whether a call carries the distinctive text of an earlier one. Two connectors name their
 * arguments differently, but an article or a message keeps its words on both. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* All that one call says. */
struct ow_wording;

struct ow_wording *ow_wording_new(const json_t *arguments);
void ow_wording_free(struct ow_wording *wording); /* Accepts NULL. */

/* Whether it has most of a sentence of `earlier`, or else every one of its values. */
bool ow_wording_carries(const struct ow_wording *wording, const json_t *earlier);
