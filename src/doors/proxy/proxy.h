/* `onceward proxy`: an enforced Idempotency-Key in front of any HTTP service. */
#pragma once

#include "config/config.h"

struct ow_proxy_options {
    const char *upstream;
    const char *listen;
    const char *metrics; /* Where they are served; may be NULL. */
    const char *name;    /* The operations' destination; NULL: made from the upstream. */
    const char *ca_file; /* May be NULL. */
    int64_t timeout_ms;
    bool requires_key;
    const json_t *not_applied;        /* A list of statuses. */
    const char *scope_header;         /* May be NULL. */
    const json_t *credential_headers; /* Lists of names; each may be NULL. */
    const json_t *credential_cookies;
    const json_t *key_headers;
    const json_t *key_fields; /* Of pointers. */
    const json_t *by_content; /* Of patterns for requests; see config/proxied.h. */
    int64_t repeat_window_ms;
};

/* Returns when it has been told to stop, or could not start. */
enum ow_code ow_proxy(const struct ow_config *config, const char *program,
                      const struct ow_proxy_options *options, struct ow_error *err);
