/* An audit is a recheck that adds evidence only if it finds a change, so that it can run every day
 * for years. When it last ran is kept beside the subject. */
#pragma once

#include "engine/transactions/turn.h"

/* Takes note of `checks`, which an audit has made of the turn's operation. */
enum ow_code ow_audit_note(struct ow_transaction *tx, struct ow_turn *turn,
                           const struct ow_entry *checks, struct ow_error *err);

/* `*at` is 0 if no audit has looked at the operation. */
enum ow_code ow_audit_last_at(struct ow_store *store, const struct ow_operation *operation,
                              int64_t *at, struct ow_error *err);
