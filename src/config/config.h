/* The configuration, as typed structs. It never changes once loaded, so any thread may read it. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/secrets.h"
#include "core/calls/vocabulary.h"
#include "core/operation.h"

/* A folder that onceward itself serves to readers. */
struct ow_served_folder {
    const char *folder; /* Absolute. NULL: nothing is served. */
    const char *listen;
    const char *url; /* Where readers find it. */
};

struct ow_destination {
    const char *name;
    const char *target; /* Without credentials; may be NULL. */
    /* As an older ledger may have it: less a path that only looks like a webhook's. */
    const char *former_target;
    bool target_is_cut; /* A credential came after it in the URL. */
    bool sandbox;
    size_t concurrency; /* How many operations one process works on at once. */
    int64_t audit_ms;   /* How often `serve` rechecks its articles; 0 for never. */
    struct ow_served_folder serves;
    const struct ow_intent *intents;
    size_t intent_count;
};

struct ow_config {
    const char *path;        /* Absolute; NULL for the defaults. */
    const char *ledger;      /* An absolute path, or a URL. */
    const char *ledger_name; /* The same without a password, to be shown. */
    /* The configuration's path, or "" for the defaults; NULL if --ledger chose it. */
    const char *ledger_chosen_by;
    /* These three are for guard_ledger.h, and each may be NULL. */
    const char *guard;          /* The name under which the ledger is remembered. */
    const json_t *ledgers_left; /* Other ones that the guard has used, if nobody stated this. */
    FILE *first_use_lock;
    bool is_temporary;
    const char *token_path; /* Of the operator's token, which is used when there are no callers. */
    const char *token_folder; /* Where OAuth's tokens are kept. */
    const char *listen;
    struct ow_limits limits;
    struct ow_secrets secrets;
    struct ow_secrets environment; /* Its credentials, which every child inherits. */
    const struct ow_destination *destinations;
    size_t destination_count;
    bool has_default_destinations;
    const struct ow_caller *callers; /* See callers.h. */
    size_t caller_count;
    const struct ow_wrapped_tool *wrapped_tools; /* See wrapped.h. */
    const struct ow_proxied_path *proxied_paths; /* See proxied.h. */
    /* A destination's name to its grants that `onceward login` serves; see intent/oauth.h. */
    const json_t *logins;
    const struct ow_server *servers; /* See servers.h. */
    size_t server_count;
    struct ow_vocabulary words;
    const struct ow_audience *audiences; /* See notices.h. */
    size_t audience_count;
    const char *console_url; /* May be NULL. */
    struct ow_config_memory *memory;
};

struct ow_config_source {
    const char *path;    /* --config; NULL: search the usual places. */
    const char *ledger;  /* --ledger; may be NULL. */
    const char *program; /* The absolute path of onceward, for {{onceward.program}}. */
    const char *guard;   /* Its name, or NULL; see guard_ledger.h. */
    bool is_one_off;     /* This ledger is not to replace the one that the guard keeps. */
    bool is_temporary;   /* The ledger is the demo's or a drill's, and has no past. */
};

/* On success the caller owns `*out`. An error names the file, line and key. */
enum ow_code ow_config_load(const struct ow_config_source *given, struct ow_config **out,
                            struct ow_error *err);
void ow_config_free(struct ow_config *config); /* Accepts NULL. */

/* NULL if there is none. */
const struct ow_destination *ow_config_destination(const struct ow_config *config,
                                                   const char *name);

/* NULL if it has several. Those that withdraw or rename do not count. */
const struct ow_intent *ow_only_intent(const struct ow_destination *destination);

/* `name` may be NULL where the destination has one intent. OW_INVALID suggests the likely word. */
enum ow_code ow_config_intent(const struct ow_config *config, const char *destination,
                              const char *name, const struct ow_intent **out, struct ow_error *err);

/* That of a stored operation; NULL if the configuration no longer has it. */
const struct ow_intent *ow_intent_of(const struct ow_config *config,
                                     const struct ow_operation *operation);

/* That of a relayed one, by what its first entry says `about` it; never NULL. */
const struct ow_intent *ow_intent_of_relayed(const struct ow_config *config,
                                             const struct ow_identity *identity,
                                             const json_t *about);
