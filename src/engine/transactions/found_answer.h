/* The answer that repeats get at the proxy, once a lookup has found what a lost one made. */
#pragma once

#include "engine/transactions/turn.h"

/* Makes it of `item`, as a message, which is left empty if the intent's template does not fit. */
enum ow_code ow_found_answer(struct ow_transaction *tx, const struct ow_turn *turn,
                             const json_t *item, struct ow_text *out, struct ow_error *err);
