/* A destination's name stands for one real place, so that staging's post 12 is never taken for
 * production's. A mistyped place can be mended until something may have been applied there. */
#pragma once

#include "engine/transactions/transaction.h"

/* OW_INVALID if the ledger knows the name with another target. */
enum ow_code ow_target_check(struct ow_store *store, const struct ow_destination *destination,
                             struct ow_error *err);

/* The same, and then the ledger knows this target. */
enum ow_code ow_target_bind(struct ow_transaction *tx, const char *name, struct ow_error *err);
