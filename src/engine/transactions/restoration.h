/* A ledger does not know what was sent before it began, or between a backup and its restoration.
 * So a restored one starts nothing until an operator has looked at that gap, and for a week a new
 * or restored one asks the destination first, where a step has a lookup for that. */
#pragma once

#include "engine/transactions/transaction.h"

enum ow_code ow_ledger_age_read(struct ow_store *store, int64_t now, struct ow_ledger_age *out,
                                struct ow_error *err);

/* OW_UNAVAILABLE while the ledger has its gap. Call it before anything is accepted or reopened. */
enum ow_code ow_gap_check(struct ow_transaction *tx, struct ow_error *err);

/* Records the operator's word. OW_WRONG_STATE if there is no gap. */
enum ow_code ow_gap_close(struct ow_transaction *tx, struct ow_error *err);
