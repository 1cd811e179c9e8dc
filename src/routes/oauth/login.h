/* The browser's part of a grant: an authorization code with PKCE, which comes back on loopback. */
#pragma once

#include "routes/oauth/grant.h"

typedef void ow_login_invite(void *context, const char *url);

/* A URL on a port that is free now, for a client that must name it first. The caller frees it. */
enum ow_code ow_login_choose_redirect(char **out, struct ow_error *err);

/* Has `invite` send a person to a URL, and blocks until the tokens are kept or `wait_ms` is over.
 * OW_UNAUTHENTICATED if the person or the server refused. The grant needs its `authorize_url`. */
enum ow_code ow_login(const struct ow_grant *grant, int64_t wait_ms, ow_login_invite *invite,
                      void *context, struct ow_error *err);
