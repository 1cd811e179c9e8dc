/* The denials that stand, each with the operation that got it. */
#pragma once

#include "ledger/store.h"

/* Adds a {step, route, scope, id?, caller?, at?, detail?} to `shown` for each. With a `caller`, it
 * adds only those that this caller's operations got: a denial names its subject. */
enum ow_code ow_denials_show(struct ow_store *store, const struct ow_intent *intent,
                             const char *caller, json_t *shown, struct ow_error *err);
