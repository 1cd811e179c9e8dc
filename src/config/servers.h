/* An MCP server that `wrap` guards: one of the configuration's `servers`, or the command line's. */
#pragma once

#include "config/config.h"
#include "core/calls/hearing.h"

struct ow_loader;
struct ow_setting;

struct ow_server {
    const char *name;   /* In the ledger and the configuration. */
    const json_t *argv; /* It has either this or a `url`. */
    const json_t *env;  /* If not NULL, it inherits next to nothing else. */
    const char *folder; /* NULL: ours. */
    const char *url;
    const json_t *headers; /* These two may be NULL. */
    const char *ca_file;
    struct ow_secrets secrets; /* In all the above, if it is configured. Borrowed. */

    int64_t answer_within_ms;
    int64_t timeout_ms;
    int64_t idle_ms; /* After which `serve` ends a session. */
    struct ow_hearing_rules rules;
    const json_t *passed; /* Lists of globs; each may be NULL. */
    const json_t *guarded;
};

extern const struct ow_server ow_server_defaults;

/* After the destinations, whose names they may not share. `map` may be NULL. */
void ow_read_servers(struct ow_loader *loader, const struct ow_setting *map,
                     struct ow_config *config);

/* NULL if there is none. */
const struct ow_server *ow_server_named(const struct ow_config *config, const char *name);

/* Whether the protocol decides it. Clients' settings often name one all the same; it is ignored. */
bool ow_server_header_is_ours(const char *name);

/* NULL if the header can be sent to a server; else why not. */
const char *ow_server_header_fault(const char *name, const char *value);

/* Adds a credential, and the token alone if it follows a scheme such as Bearer. */
void ow_server_hide(struct ow_secrets *secrets, const char *value);
