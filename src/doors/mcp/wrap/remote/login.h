/* What `onceward login` has left for a remote server, and when to ask for it. */
#pragma once

#include "config/servers.h"
#include "doors/mcp/wrap/remote/post.h"

/* New terms for `oauth2`, or NULL. They are read each time, so a login needs no restart. */
json_t *ow_login_of(const struct ow_config *config, const struct ow_server *server);

/* The outcome's trouble with its remedy, which the caller frees; NULL if a login would not help. */
char *ow_login_advice(const struct ow_config *config, const struct ow_server *server,
                      const struct ow_post_outcome *outcome);
