/* Keeps the ledger's denials in step with the verdicts, as core/fallback.h says. */
#pragma once

#include "core/fallback.h"
#include "ledger/store.h"

enum ow_code ow_denials_read(struct ow_store *store, const struct ow_identity *identity,
                             const struct ow_step *step, struct ow_denials *out,
                             struct ow_error *err);

enum ow_code ow_denials_note(struct ow_store *store, const struct ow_identity *identity,
                             const struct ow_entry *verdict, struct ow_error *err);
