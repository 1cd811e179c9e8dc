/* An MCP server that runs as our child, in a process group of its own. */
#pragma once

#include "base/error.h"
#include "routes/mcp/protocol/pipe.h"

struct ow_peer;

struct ow_peer_options {
    /* {argv, env?}, as for `exec`. With `inherits`, it gets only those of our variables whose
     * NAME=VALUE fits that glob. */
    const json_t *fields;
    const char *folder; /* NULL: ours. */
    const char *key;    /* May be NULL. */
    int errors;         /* Its standard error; borrowed. */
    size_t bytes_max;
    void (*take)(void *context, const struct ow_rpc_message *message);
    /* It has exited, and all that it wrote has been taken. `how` is as "exited with status 1". */
    void (*ended)(void *context, const char *how);
    void *context;
};

/* After a failure nothing has run. */
enum ow_code ow_peer_start(struct event_base *loop, const struct ow_peer_options *options,
                           struct ow_peer **out, struct ow_error *err);

struct ow_pipe *ow_peer_pipe(const struct ow_peer *peer);

/* Closes its input. If it has not left after `grace_ms`, it gets SIGTERM, and then SIGKILL. */
void ow_peer_dismiss(struct ow_peer *peer, int64_t grace_ms);

/* Kills it if it still runs. It may be called in the callbacks, and accepts NULL. */
void ow_peer_free(struct ow_peer *peer);
