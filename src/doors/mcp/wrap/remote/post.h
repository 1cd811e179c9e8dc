/* One HTTP request to an MCP server, and the messages that come back. A stream that breaks off is
 * read on from its last event, where the server numbers them. The request is never sent again. */
#pragma once

#include "routes/exchange.h"
#include "routes/mcp/protocol/message.h"

struct ow_post;

/* Borrowed during the callback. */
struct ow_post_outcome {
    const struct ow_rpc_message *response; /* NULL if none came. */
    enum ow_verdict verdict;               /* Of the HTTP request, and never of a tool. */
    int status;
    const struct ow_text *headers;
    const char *trouble;  /* Why there is no response. */
    struct ow_span error; /* A JSON-RPC error that came with a refusal, under no id of ours. */
};

struct ow_post_options {
    struct event_base *loop;
    struct ow_routes *routes;
    struct ow_request request; /* The post takes over its fields; its call must outlive it. */
    const char *key;           /* Of the response that it awaits; may be NULL. */
    /* Each may free the post, and neither is called before ow_post_start() returns. */
    void (*take)(void *context, const struct ow_rpc_message *message);
    void (*ended)(void *context, const struct ow_post_outcome *outcome);
    void *context;
};

struct ow_post *ow_post_start(const struct ow_post_options *options);

/* False proves that no byte of it was written. */
bool ow_post_has_left(const struct ow_post *post);

/* Hangs up. What has not left never will. Accepts NULL. */
void ow_post_free(struct ow_post *post);
