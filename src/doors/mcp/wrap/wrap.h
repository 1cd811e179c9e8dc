/* `onceward wrap`: stands between an MCP client on standard input and output, and its server. */
#pragma once

#include "config/config.h"
#include "core/calls/hearing.h"

struct ow_wrap_options {
    const json_t *argv;
    const char *name; /* The server's, in the ledger and the configuration. */
    bool is_named;    /* By the user, and not by default. */
    int64_t answer_within_ms;
    int64_t timeout_ms;
    struct ow_hearing_rules rules;
    const json_t *passed; /* Lists of globs; each may be NULL. */
    const json_t *guarded;
};

/* Returns when the client has left, and every call that was sent has its verdict. */
enum ow_code ow_wrap(const struct ow_config *config, const char *program,
                     const struct ow_wrap_options *options, struct ow_error *err);

/* A word of the command for people, and a digest of all of it, so that two servers never share
 * their calls. The caller frees it. */
char *ow_wrap_default_name(const json_t *argv);

/* See core/calls/hearing.h. The caller frees it. */
char *ow_wrap_account(const struct ow_vocabulary *words, const json_t *argv);
