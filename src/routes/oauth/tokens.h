/* A grant's access token, which any number of threads and processes share. These calls block, and
 * libcurl must be started. */
#pragma once

#include <stdatomic.h>

#include "routes/oauth/grant.h"

/* Starts as {0}. */
struct ow_access {
    char *token;            /* The caller frees it. */
    bool is_fresh;          /* It was issued during the call, so a new one would do no better. */
    int64_t retry_after_ms; /* After a failure: what the token endpoint asked for, or 0. */
};

/* A token other than `refused`, which may be NULL. OW_UNAUTHENTICATED needs a person, and says what
 * to do; OW_UNAVAILABLE may pass. Another thread may set `*is_called_off`, but a refresh that has
 * left is always awaited. */
enum ow_code ow_tokens_get(const struct ow_grant *grant, const char *refused,
                           const atomic_bool *is_called_off, struct ow_access *out,
                           struct ow_error *err);

/* Trades a login's `form` for tokens, which replace those that are kept. */
enum ow_code ow_tokens_redeem(const struct ow_grant *grant, const json_t *form,
                              struct ow_error *err);
