/* How libcurl must be set up to carry a write.
 *
 * When a reused connection dies before the answer, libcurl sends the request again by itself, and
 * its error code then describes only the second try. So the request is let out once, and
 * `has_left` alone, never an error code, says whether anything left. */
#pragma once

#include <curl/curl.h>
#include <stdbool.h>

struct ow_departure {
    /* May be NULL. Asked when the connection is ready; if it agrees, the request leaves. */
    bool (*may_leave)(void *context);
    void *context;
    bool is_read; /* It may leave again. */
    bool has_left;
};

/* A new handle. `*departure` must outlive it, and is set anew for each of its requests. */
CURL *ow_http_client_new(struct ow_departure *departure);

/* The handle then reuses only a connection that was idle for under a second, which is less than
 * usual servers allow. One that they close just as a request leaves would make a needless doubt. */
void ow_http_client_avoid_idle(CURL *handle);

/* For any handle: the authorities to trust, or with NULL the system's. */
void ow_http_client_trust(CURL *handle, const char *ca_file);

/* The certificate to show. Both may be NULL. */
void ow_http_client_identify(CURL *handle, const char *client_cert, const char *client_key);
