/* JSON-RPC messages: reading them from any bytes, and writing our own. Nothing here does I/O. */
#pragma once

#include "routes/mcp/protocol/span.h"

enum ow_rpc_code {
    OW_RPC_PARSE_ERROR = -32700,
    OW_RPC_INVALID_REQUEST = -32600,
    OW_RPC_NO_SUCH_METHOD = -32601,
    OW_RPC_INVALID_PARAMS = -32602,
    OW_RPC_INTERNAL_ERROR = -32603,
};

enum ow_rpc_kind { OW_RPC_REQUEST, OW_RPC_NOTIFICATION, OW_RPC_RESPONSE, OW_RPC_RUBBISH };

struct ow_rpc_message {
    enum ow_rpc_kind kind;
    /* If not NULL, why it must not be acted on. Its kind and key are then a guess, good enough to
     * tell whoever waits for it, and it has no `params`, `result` or `error`. */
    char *flaw;
    enum ow_rpc_code flaw_code;
    char *key;    /* Its id as JSON, in one spelling; NULL if it has none. */
    char *method; /* May be NULL. */
    struct ow_span whole, params, result, error;
};

/* The message borrows `bytes`. */
struct ow_rpc_message ow_rpc_read(struct ow_span bytes);
void ow_rpc_message_free(struct ow_rpc_message *message);

/* As a message's `key`; NULL unless `id` is a string or a number. The caller frees it. */
char *ow_rpc_key(struct ow_span id);

/* Cuts a stream into messages, one on each line. Starts as {0} but for its first three fields. */
struct ow_rpc_framer {
    size_t bytes_max;
    void (*take)(void *context, const struct ow_rpc_message *message);
    void *context;

    struct ow_text line;
    bool is_too_long; /* Then `line` holds only the outline. */
    struct ow_rpc_outline {
        size_t depth;
        bool in_string, is_escaped, is_too_deep;
    } outline;
};

void ow_rpc_framer_feed(struct ow_rpc_framer *framer, const char *bytes, size_t length);

/* Each returns a new message, and takes over the last argument if that is JSON. A NULL `key` makes
 * a notification of a request, and a null id in an error. `params` and `data` may be NULL. */
struct ow_text ow_rpc_request(const char *key, const char *method, json_t *params);
struct ow_text ow_rpc_result(const char *key, json_t *result);
struct ow_text ow_rpc_error(const char *key, int code, const char *sentence, json_t *data);

/* The same with JSON that stays as its bytes. `member` is "result" or "error". */
struct ow_text ow_rpc_request_with(const char *key, const char *method, struct ow_span params);
struct ow_text ow_rpc_response_with(const char *key, const char *member, struct ow_span value);

/* The error that answers a message with a flaw. */
struct ow_text ow_rpc_refusal(const struct ow_rpc_message *message);
