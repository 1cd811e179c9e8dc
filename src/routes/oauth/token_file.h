/* Where a grant's tokens are kept: DIGEST.json in a private folder, with the members below. It is
 * replaced whole, so reading takes no lock; writing takes that of DIGEST.lock. These calls block.
 */
#pragma once

#include <stdatomic.h>

#include "routes/oauth/grant.h"

/* Starts as {0}. */
struct ow_kept_tokens {
    char *access_token; /* These two may be NULL. */
    char *refresh_token;
    int64_t renew_at;
    bool is_unanswered; /* A refresh has left, and may have spent `refresh_token`. */
};

/* With no file yet, it is the grant's own `refresh_token` alone. Free `out` either way. */
enum ow_code ow_token_file_read(const struct ow_grant *grant, struct ow_kept_tokens *out,
                                struct ow_error *err);

/* After OW_OK it survives a power cut. */
enum ow_code ow_token_file_write(const struct ow_grant *grant, const struct ow_kept_tokens *kept,
                                 struct ow_error *err);

/* Waits for other threads and processes, until `*is_called_off`. Closing `*lock` releases it, and
 * so does the death of its holder. */
enum ow_code ow_token_file_lock(const struct ow_grant *grant, const atomic_bool *is_called_off,
                                int *lock, struct ow_error *err);

void ow_kept_tokens_free(struct ow_kept_tokens *kept);
