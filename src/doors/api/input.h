/* The parts of a request, decoded. Text from the URL is valid UTF-8 without NUL. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"
#include "base/limits.h"
#include "http/message.h"

/* Starts as {0}; free it whether or not it could be read. */
struct ow_input {
    char *id;
    json_t *query; /* An object of strings. A parameter with no value is left out. */
    int64_t wait_ms;
    json_t *body;         /* An object, or NULL if the request has none. */
    struct ow_text bytes; /* Or the body as it came, borrowed from the request. */
};

/* The largest body that is read: the content, and room for what surrounds it. */
size_t ow_input_bytes_max(const struct ow_limits *limits);

/* `segment` is still percent-encoded, and ends at a slash or with the string. */
enum ow_code ow_input_read_id(struct ow_input *input, const char *segment, struct ow_error *err);

/* Fills `query` and `wait_ms`. `names` lists the parameters that are allowed. */
enum ow_code ow_input_read_query(struct ow_input *input, const struct ow_message *request,
                                 const char *const *names, struct ow_error *err);

void ow_input_read_bytes(struct ow_input *input, const struct ow_message *request);

/* It is JSON whatever its Content-Type says. */
enum ow_code ow_input_read_body(struct ow_input *input, const struct ow_message *request,
                                const struct ow_limits *limits, struct ow_error *err);

void ow_input_free(struct ow_input *input);
