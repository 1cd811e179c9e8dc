/* The wrapped server, through all its lives. When a child dies it is started again, and when a
 * remote one ends the session another is begun. Each is greeted as its client once greeted it.
 * Nothing else is ever sent to it twice. */
#pragma once

#include "config/servers.h"
#include "routes/mcp/connection.h"
#include "routes/mcp/protocol/pipe.h"

struct ow_link;

struct ow_link_options {
    const struct ow_config *config;
    const struct ow_server *server;
    struct ow_pipe *client; /* Each side is read no faster than the other reads. */
    /* Every message of the server's but the responses to our own requests. */
    void (*take)(void *context, const struct ow_rpc_message *message);
    /* A life has ended; `why` is as "the server exited with status 1". */
    void (*lost)(void *context, const char *why);
    /* The server has lost its state, but each request still comes to its own end. */
    void (*forgot)(void *context, const char *why);
    void *context;
};

/* Starts the server. Free `*out` either way. */
enum ow_code ow_link_open(struct event_base *loop, const struct ow_link_options *options,
                          struct ow_link **out, struct ow_error *err);
void ow_link_free(struct ow_link *link); /* Accepts NULL. */

/* Passes on a message of the client's. Only a request is worth starting the server for. */
void ow_link_pass(struct ow_link *link, const struct ow_rpc_message *message);

/* Sends what only the present life can use, such as a response, and frees it. */
void ow_link_send(struct ow_link *link, struct ow_text message);

/* A request under an id of our own. It is freed after `done`, or when it is forgotten. */
struct ow_link_ask;
struct ow_link_ask *ow_link_ask(struct ow_link *link, const char *method, struct ow_span params,
                                ow_mcp_answered *done, void *context);
void ow_link_forget(struct ow_link_ask *ask);
const char *ow_link_ask_key(const struct ow_link_ask *ask);

/* What is known of one that has no response: `unknown`, unless it was not sent or was refused. */
enum ow_verdict ow_link_ask_verdict(const struct ow_link_ask *ask);

/* Ends the present life as ow_peer_dismiss() does, and starts no other. */
void ow_link_dismiss(struct ow_link *link, int64_t grace_ms);
bool ow_link_is_alive(const struct ow_link *link);
