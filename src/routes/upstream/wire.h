/* Between messages (http/message.h) and libcurl. */
#pragma once

#include <curl/curl.h>

#include "http/message.h"

/* Sets the handle to send `request`, whose body it borrows, or reads by its callback if that
 * `is_streamed`. The caller frees the list of headers after the transfer. */
struct curl_slist *ow_wire_set_request(CURL *handle, const struct ow_message *request,
                                       bool is_streamed);

/* Adds a line of an answer's head. False for the empty line that ends it. */
bool ow_wire_add_to_head(struct ow_text *head, const char *line, size_t length);
