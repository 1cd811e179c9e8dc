/* What a keyed request's operation is: whose, under which id, and for which content. Ledgers hold
 * what is made here, so each way of making it must still find its operations. */
#pragma once

#include "core/identity.h"
#include "doors/proxy/proxy.h"
#include "routes/message.h"

#define OW_KEY_HEADER "Idempotency-Key"
#define OW_OTHER_KEY_HEADER "X-Idempotency-Key"

struct ow_key {
    char id[OW_ID_BYTES_MAX + 1];
    char caller[OW_ID_BYTES_MAX + 1];
    char former_caller[OW_ID_BYTES_MAX + 1]; /* As a ledger of format 1 has it. */
    bool is_random;                          /* No two clients make it up by chance. */
};

enum ow_code ow_key_read(const struct ow_message *request, const struct ow_proxy_options *options,
                         struct ow_key *out, struct ow_error *err);

/* A new {method, path, digest}. The query and the body may hold secrets, so only the digest has
 * them. With `as_bytes`, the body is not read in any way. */
json_t *ow_key_content(const struct ow_message *request, bool as_bytes);
