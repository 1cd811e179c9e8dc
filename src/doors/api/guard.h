/* Who is asking, and whether they may ask from where they are. Without `callers` the server
 * trusts its own user's programs, but not the pages in their browsers. */
#pragma once

#include "engine/engine.h"
#include "http/authority.h"
#include "http/exchange.h"

struct ow_guard {
    const struct ow_config *config;
    /* Both are NULL where there are `callers`. */
    char *token_path;
    char *token;              /* Gives the approver's and the operator's role. */
    struct ow_hex link_token; /* So does this, but only while this process lives. */
};

/* Reads HOST:PORT, and without `callers` refuses an address that other machines could reach. */
enum ow_code ow_guard_address(const struct ow_config *config, const char *listen,
                              struct ow_authority *out, struct ow_error *err);

/* Without `callers`, reads LEDGER.token, or makes it. Free `*out` in either case. */
enum ow_code ow_guard_open(const struct ow_config *config, struct ow_guard *out,
                           struct ow_error *err);
void ow_guard_free(struct ow_guard *guard);

/* OW_UNAUTHENTICATED for a token that is not ours, and for none, unless there are no `callers`
 * and the peer is our own user. */
enum ow_code ow_guard_authenticate(const struct ow_guard *guard, const struct ow_exchange *exchange,
                                   const struct ow_message *request, struct ow_actor *out,
                                   struct ow_error *err);

/* OW_FORBIDDEN for a foreign Origin or Host. */
enum ow_code ow_guard_check_origin(const struct ow_guard *guard, const struct ow_message *request,
                                   struct ow_error *err);

/* OW_FORBIDDEN, with the way to get them, unless the actor has all of `roles`. */
enum ow_code ow_guard_check_roles(const struct ow_guard *guard, const struct ow_actor *actor,
                                  unsigned roles, struct ow_error *err);
