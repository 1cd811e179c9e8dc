/* One HTTP request to the server that --server names. It is never sent twice. */
#pragma once

#include <curl/curl.h>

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

struct ow_http_transfer;

/* Only the call's `bytes` must outlive `*out`. */
enum ow_code ow_http_prepare(const struct ow_cli *cli, const struct ow_http_call *call,
                             struct ow_http_transfer **out, struct ow_error *err);

/* Blocks, until the transfer has ended or Ctrl-C or SIGTERM comes. */
CURLcode ow_http_perform(struct ow_http_transfer *transfer);

/* For a caller that performs several at once. */
CURL *ow_http_handle(const struct ow_http_transfer *transfer);

/* Frees the transfer. OW_OK if a whole answer has come, whatever its status. */
enum ow_code ow_http_finish(struct ow_http_transfer *transfer, CURLcode result,
                            struct ow_http_reply *reply, struct ow_error *err);
