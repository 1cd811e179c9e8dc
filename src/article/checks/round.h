/* One round of the reader's checks. */
#pragma once

#include "article/checks/checks.h"

/* The names of the checks, in their order, ending with NULL. */
extern const char *const ow_check_names[];

/* One check's result, which the caller owns. Long `words` are cut. */
json_t *ow_check_result(const char *name, bool ok, const char *words);
json_t *ow_check_skipped(const char *name);

/* Returns {checks: [{name, ok, detail, skipped?, note?}], url?}, which the caller owns. The `url`
 * is where a redirect led. `pictures` is left out if the article has none. `skip` lists names, or
 * is NULL. */
json_t *ow_check_round(const struct ow_expected *expected, const struct ow_reader *reader,
                       const char *listing_url, const json_t *skip);
