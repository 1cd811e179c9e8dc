/* `onceward wrap`: stands between an MCP client on standard input and output, and its server. */
#pragma once

#include "config/servers.h"

struct ow_wrap_options {
    const struct ow_server *server;
    bool is_named; /* By the user, and not by default. */
    const char *caller;
};

/* Returns when the client has left, and every call that was sent has its verdict. */
enum ow_code ow_wrap(const struct ow_config *config, const char *program,
                     const struct ow_wrap_options *options, struct ow_error *err);

/* A word of the command or URL for people, and a digest of all of it, so that two servers never
 * share their calls. The caller frees it. */
char *ow_wrap_default_name(const struct ow_server *server);

/* See core/calls/hearing.h. The caller frees it. */
char *ow_wrap_account(const struct ow_config *config, const struct ow_server *server);
