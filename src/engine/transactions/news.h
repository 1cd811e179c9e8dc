/* What a send, a lookup or a check came to, on its way into the evidence. */
#pragma once

#include "engine/transactions/turn.h"

struct ow_news {
    struct ow_entry entry;
    int64_t began_at;      /* Of a lookup, */
    struct ow_clock clock; /* and the clock as it stood then. */
    bool is_audit;         /* Of checks; see audit.h. */
    struct ow_text answer; /* To a relayed attempt, in its door's own bytes; may be empty. */
};

/* Appends `news`, which may be NULL, to the operation with this serial, and takes a turn. The turn
 * may bring that operation as it was last stored, which saves reading it. */
enum ow_code ow_news_record(struct ow_transaction *tx, struct ow_turn *turn, int64_t serial,
                            const struct ow_news *news, struct ow_error *err);
