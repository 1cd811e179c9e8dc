/* One blocking HTTP request to the server that --server names. It is never sent twice. */
#pragma once

#include "doors/cli/cli.h"

struct ow_http_call {
    const char *method;
    const char *target;          /* The path and the query, escaped. */
    const json_t *body;          /* May be NULL. */
    const struct ow_text *bytes; /* In its place; may be NULL. */
    int64_t timeout_ms;
};

struct ow_http_reply {
    bool has_left; /* Some of the request may have reached the server. */
    long status;
    struct ow_text body; /* The caller frees it, also after a failure. */
};

/* OW_OK once a whole answer has come, whatever its status. Ctrl-C and SIGTERM end the wait. */
enum ow_code ow_http_call(const struct ow_cli *cli, const struct ow_http_call *call,
                          struct ow_http_reply *reply, struct ow_error *err);
