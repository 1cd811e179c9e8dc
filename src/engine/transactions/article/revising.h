/* What it takes to withdraw or rename an article, besides being an operation on its subject.
 *
 * The memory of a subject that is being renamed has `renamed`: {to, caller, id}, and `is_done` once
 * a step has been applied. Until then the old subject keeps all that is known of the post, so a
 * renaming that is refused or cancelled leaves nothing behind. */
#pragma once

#include "engine/transactions/requests.h"

/* Gives a renaming the content and version of its article; or, for a repeat, the id and version. */
enum ow_code ow_renaming_resolve(struct ow_transaction *tx, struct ow_submission *submission,
                                 struct ow_turn *turn, struct ow_error *err);

/* For every new operation of an article's subject: refuses what renamings stand against, or a
 * withdrawal of what the ledger does not know. It adds to `accepted->about`, which it may make. */
enum ow_code ow_revising_admit(struct ow_transaction *tx, const struct ow_submission *submission,
                               const struct ow_intent *intent, const struct ow_identity *identity,
                               struct ow_entry *accepted, struct ow_error *err);

/* Notes what is new in the operation: that a renaming has begun, or that a step has been applied.
 */
enum ow_code ow_revising_remember(struct ow_transaction *tx, const struct ow_operation *operation,
                                  struct ow_error *err);
