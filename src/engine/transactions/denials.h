/* Keeps the ledger's denials in step with the verdicts, as core/fallback.h says. */
#pragma once

#include "core/fallback.h"
#include "engine/transactions/transaction.h"

enum ow_code ow_denials_read(struct ow_transaction *tx, const struct ow_identity *identity,
                             const struct ow_intent *intent, const struct ow_step *step,
                             struct ow_denials *out, struct ow_error *err);

/* `intent` may be NULL. */
enum ow_code ow_denials_note(struct ow_store *store, const struct ow_identity *identity,
                             const struct ow_intent *intent, const struct ow_entry *verdict,
                             struct ow_error *err);

/* After a restore: takes the last answer of each first route to have been a denial. */
enum ow_code ow_denials_presume(struct ow_transaction *tx, struct ow_error *err);
