/* The fields of an `http` request, as the method, headers and body of a libcurl handle.
 * Its `auth` is one of
 *   {header: the value of Authorization}
 *   {jwt: terms as in jwt.h, with `scheme`}
 *   {sigv4: {region, service, access_key, secret_key, session_token?}}
 *   {oauth2: terms as in oauth/grant.h}, which oauth/bearer.h turns into a header first
 */
#pragma once

#include <curl/curl.h>
#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* What the handle borrows. Starts as {0}. */
struct ow_http_request {
    char *url;
    struct curl_slist *headers;
    struct ow_text body;
    FILE *file;       /* The body, if it is an attachment. */
    curl_mime *parts; /* The body, if it is multipart. */
    char *token;      /* Signed for this request alone; may be NULL. */
};

/* OW_INVALID if a field cannot be sent as it stands. Free `request` either way, after `handle`. */
enum ow_code ow_http_request_apply(struct ow_http_request *request, const json_t *fields,
                                   const char *attachments, CURL *handle, struct ow_error *err);

/* Hides an echo of the request's token, which the configuration's secrets cannot know. */
void ow_http_request_blot_out(const struct ow_http_request *request, struct ow_text *text);

void ow_http_request_free(struct ow_http_request *request);
