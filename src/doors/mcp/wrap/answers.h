/* What the client is told. Each function returns a new message, which responds to `to`. */
#pragma once

#include "doors/mcp/wrap/internal.h"

struct ow_addressee {
    const struct ow_wrapper *wrapper;
    const char *key;
    const char *tool; /* The tool that was called. */
    bool is_modern;
    bool is_first; /* Its own request is the one that was sent. */
};

/* The server's own response, with the operation in `_meta`. */
struct ow_text ow_tell_relayed(const struct ow_addressee *to, struct ow_span response,
                               const char *id, const struct ow_operation *operation);

/* Of a call to another server or account. */
struct ow_text ow_tell_foreign(const struct ow_addressee *to, const struct ow_operation *operation);

/* Of an operation that is not running, and has no response that stands. */
struct ow_text ow_tell_settled(const struct ow_addressee *to, const struct ow_operation *operation);

struct ow_text ow_tell_running(const struct ow_addressee *to, const char *id);
struct ow_text ow_tell_held(const struct ow_addressee *to, const struct ow_reply *reply);

/* `id` is the operation that could not be read, or NULL if nothing was sent. */
struct ow_text ow_tell_trouble(const struct ow_addressee *to, const char *id, const char *trouble);
