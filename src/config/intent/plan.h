/* The digest of what an intent would do. Ledgers store it, and another digest pauses every open
 * operation: so a new setting must add nothing to the plan while it has its default. */
#pragma once

#include "core/intent.h"

struct ow_hex ow_plan_digest(const struct ow_intent *intent);

/* See `fingerprint` in core/intent.h. Ledgers store it too. The caller frees it. */
char *ow_key_fingerprint(const struct ow_call *call);
