/* Reads one intent, with its steps and routes. */
#pragma once

#include "config/template/compile.h"
#include "core/intent.h"

/* `intent` comes with what its destination decides: that name, the approval and the retries.
 * `scope` has only the loader and the files for TLS. */
void ow_read_intent(struct ow_scope scope, const struct ow_setting *setting,
                    struct ow_intent *intent);

/* Without `expires`, the intent keeps its `approval_ms`. `setting` may be NULL. */
void ow_read_approval(struct ow_loader *loader, const struct ow_setting *setting,
                      struct ow_intent *intent);
