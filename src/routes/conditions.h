/* The conditions of a lookup's `match` and a read-back's `expect`: an object that maps a JSON
 * pointer to a value that must be equal, or to one of {contains, mentions, at_least, at_most:
 * value}, {one_of: [value]}, {present: boolean} and {not: condition}. */
#pragma once

#include "base/secrets.h"

/* `found` is NULL where there is no value. */
bool ow_condition_is_met(const json_t *condition, const json_t *found);

/* The pointer of the first condition that `item` does not meet, or NULL if it meets all. */
const char *ow_conditions_unmet(const json_t *conditions, const json_t *item);

/* Says how `item` differs from the condition at `pointer`. The caller frees it. */
char *ow_conditions_explain(const json_t *conditions, const char *pointer, const json_t *item,
                            const struct ow_secrets *secrets);

/* The pointer of the first condition that nothing can meet, or NULL. */
const char *ow_conditions_unmeetable(const json_t *conditions);
