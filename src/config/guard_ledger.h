/* Which ledger a guard uses when nobody says: `proxy`, `wrap`, `run`, or the functions. Where a
 * client happens to start it says nothing, so it keeps to the one that witness.h remembers. */
#pragma once

#include "config/config.h"

/* Before loading: gives `source` what it takes to come by that ledger. */
void ow_guard_recall_ledger(struct ow_config *config, struct ow_config_source *source);

/* After choosing a ledger that nobody stated: fills in `ledgers_left`. */
void ow_guard_list_ledgers_left(struct ow_config *config, const struct ow_config_source *source);

/* Once the ledger is open. */
void ow_guard_note_ledger(const struct ow_config *config);
