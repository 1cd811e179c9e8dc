/* What each request to a remote server carries: credentials, the session's id, and the version. */
#pragma once

#include "config/servers.h"
#include "doors/mcp/wrap/remote/post.h"

struct ow_remote_session {
    struct event_base *loop;
    const struct ow_config *config;
    const struct ow_server *server;
    struct ow_routes *routes;
    struct ow_call call;
    json_t *id;      /* NULL unless the server keeps a session for us. */
    char *version;   /* NULL until a greeting is accepted. */
    uint64_t count;  /* Of the sessions so far. */
    json_t *schemas; /* See mirror.h. */
};

void ow_session_init(struct ow_remote_session *session, struct event_base *loop,
                     const struct ow_config *config, const struct ow_server *server);
void ow_session_free(struct ow_remote_session *session); /* After its posts. */

/* `greeting` is the outcome of an `initialize` that was accepted. */
void ow_session_begin(struct ow_remote_session *session, const struct ow_post_outcome *greeting);
void ow_session_forget(struct ow_remote_session *session);

/* Tells it from the earlier ones; 0 while there is none. */
uint64_t ow_session_number(const struct ow_remote_session *session);

void ow_session_learn_tools(struct ow_remote_session *session, struct ow_span result);

/* `message` is NULL unless the method is POST. Of `options`, the caller sets the key and callbacks.
 */
struct ow_post *ow_session_ask(struct ow_remote_session *session, const char *method,
                               const struct ow_rpc_message *message, int64_t within_ms,
                               struct ow_post_options options);
