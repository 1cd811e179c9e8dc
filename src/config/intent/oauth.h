/* Reads `oauth2`, in the `auth` of a block. */
#pragma once

#include "config/template/compile.h"

/* A new {oauth2: terms}, as routes/oauth/grant.h reads them. A grant with an `authorize_url` is
 * added to the loader's `logins`. */
json_t *ow_read_oauth(struct ow_scope *scope, const struct ow_setting *block,
                      const struct ow_setting *setting);
