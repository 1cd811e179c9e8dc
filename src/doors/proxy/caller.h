/* Whose key it is. Each function fills in both callers of `out`. */
#pragma once

#include "doors/proxy/key.h"

/* By a digest of all that speaks of a credential or an account. */
void ow_caller_by_credentials(const struct ow_message *request,
                              const struct ow_proxy_options *options, struct ow_key *out);

/* By the value of the header that a gateway sets. `is_plain` if that could be an id. */
void ow_caller_by_scope(const char *scope, bool is_plain, const struct ow_proxy_options *options,
                        struct ow_key *out);
