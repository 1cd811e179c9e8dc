/* The fields of an `smtp` request, as an envelope and a plain-text message. */
#pragma once

#include <curl/curl.h>
#include <jansson.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

/* Starts as {0}. */
struct ow_mail {
    char *sender;
    struct curl_slist *recipients;
    struct ow_text data; /* Every line ends with CRLF, and none starts with a dot. */
    bool needs_utf8;     /* An address of the envelope is not ASCII. */
};

/* Free `message` whether or not this fails. */
enum ow_code ow_mail_write(struct ow_mail *message, const json_t *fields, int64_t now,
                           struct ow_error *err);
void ow_mail_free(struct ow_mail *message);
