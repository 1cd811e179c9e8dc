/* What a submission would come to. It goes the submission's own way, up to the first write. */
#pragma once

#include "engine/transactions/requests.h"

/* The document is the API's DryRun. If there is none, the article must be inspected, and this run
 * again. The refusal of a draft has `held_back`. `roles` are those of the submission's caller. */
enum ow_code ow_view_dry_run(struct ow_transaction *tx, struct ow_submission *submission,
                             unsigned roles, struct ow_turn *turn, struct ow_error *err);
