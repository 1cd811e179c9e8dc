/* What a person saw of an operation, so that their decision binds just that. */
#pragma once

#include "core/action.h"
#include "engine/transactions/transaction.h"

/* A number that changes with each piece of news. While the operation awaits approval, that includes
 * the publishing of another version on its subject, which changes what the approval would do. */
enum ow_code ow_review_revision(struct ow_store *store, const struct ow_operation *operation,
                                int64_t *out, struct ow_error *err);

/* OW_WRONG_STATE unless `seen` is the revision. With NULL, only an approval is refused, if it would
 * replace a version that was published after this one was written. */
enum ow_code ow_review_check(struct ow_store *store, const struct ow_operation *operation,
                             const struct ow_intent *intent, enum ow_action_kind action,
                             const json_t *seen, struct ow_error *err);
