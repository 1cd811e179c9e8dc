/* Which completions an audience hears of, and under which id, so that it hears of each once. */
#pragma once

#include "base/digest.h"
#include "config/notices.h"
#include "engine/transactions/transaction.h"

struct ow_completion {
    bool is_due;
    bool falls_short;        /* It has just completed, but below the audience's `level`. */
    bool may_have_been_told; /* By a notice that a restore has lost. */
    enum ow_level level;
    /* Of the subject, or of the caller and id. Unlike a serial, it is the same in any ledger. */
    struct ow_hex digest;
};

/* By the evidence after the first `length` entries. The operation is stored already. */
enum ow_code ow_completion_find(struct ow_transaction *tx, const struct ow_audience *audience,
                                const struct ow_operation *operation, size_t length,
                                struct ow_completion *out, struct ow_error *err);
