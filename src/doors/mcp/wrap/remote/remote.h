/* A server behind Streamable HTTP, made to look like one on a pipe: messages go in, in order, and
 * messages come out. It keeps the session, and starts another when the server has ended it. */
#pragma once

#include "config/servers.h"
#include "doors/mcp/wrap/remote/post.h"
#include "doors/mcp/wrap/setup.h"

struct ow_remote;

/* No callback is called before the function that caused it has returned. */
struct ow_remote_options {
    const struct ow_config *config;
    const struct ow_server *server;
    const struct ow_setup *setup;
    void (*take)(void *context, const struct ow_rpc_message *message);
    /* A request gets no response. Its verdict is never `applied`, and its trouble is NULL if the
     * client has cancelled it. */
    void (*failed)(void *context, const char *key, const struct ow_post_outcome *outcome);
    void (*expired)(void *context); /* The server has forgotten the session. */
    void (*ended)(void *context);   /* After a dismissal. */
    void *context;
};

struct ow_remote *ow_remote_new(struct event_base *loop, const struct ow_remote_options *options);
void ow_remote_free(struct ow_remote *remote); /* Accepts NULL. */

void ow_remote_send(struct ow_remote *remote, struct ow_span message);

/* Of the request with this key. False proves that no byte of it was written. */
bool ow_remote_has_sent(const struct ow_remote *remote, const char *key);

/* Nothing more is heard of it, and if it has not left it never will. */
void ow_remote_forget(struct ow_remote *remote, const char *key);

/* Gives up on what is unanswered after `grace_ms`, and ends the session. */
void ow_remote_dismiss(struct ow_remote *remote, int64_t grace_ms);
