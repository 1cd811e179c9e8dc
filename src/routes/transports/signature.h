/* An HMAC over parts of a request. Its terms are {key: in base64, algorithm, encoding, text:
 * PATTERN, headers: {name: PATTERN}}. A pattern is a list of texts, of which the odd ones name a
 * part. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/text.h"

struct ow_signed_request {
    const char *method;
    const char *url;
    const json_t *headers; /* May be NULL. */
    const struct ow_text *body;
    int64_t now;
};

/* A new object of the headers to add. */
json_t *ow_signature_headers(const json_t *terms, const struct ow_signed_request *request);
