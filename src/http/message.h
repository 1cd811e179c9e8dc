/* An HTTP message in one run of bytes, as servers get it and the ledger keeps it:
 *
 *   FIRST NUL SECOND NUL { NAME NUL VALUE NUL } NUL BODY
 *
 * FIRST and SECOND are a request's method and target, or an answer's status and reason. */
#pragma once

#include "base/text.h"

/* Borrows from the bytes that it was read from. */
struct ow_message {
    const char *first;
    const char *second;
    const char *headers; /* The first header's name; "" ends them. */
    const char *body;
    size_t body_length;
};

/* Adds the opening or a header. No name may be empty. */
void ow_message_add(struct ow_text *bytes, const char *name, const char *value);

/* What is added after this is the body. */
void ow_message_end_head(struct ow_text *bytes);

/* False unless `bytes` has a whole head. */
bool ow_message_read(const struct ow_text *bytes, struct ow_message *out);

const char *ow_header_value(const char *header);
const char *ow_header_next(const char *header);

/* `header` or the first after it that has this name, in any letter case; NULL if there is none. */
const char *ow_header_find(const char *header, const char *name);

/* The value of the first header of this name; NULL if there is none. */
const char *ow_message_header(const struct ow_message *message, const char *name);

/* A request's target without its query, still percent-encoded. The caller frees it. */
char *ow_message_path(const struct ow_message *request);

/* What follows the `?`; "" if nothing does. */
const char *ow_message_query(const struct ow_message *request);

/* Adds each header as its line on the wire. */
void ow_text_add_header_lines(struct ow_text *text, const char *headers);

/* Whether the first `length` bytes could be a header's name. */
bool ow_header_name_is_valid(const char *name, size_t length);

/* Adds the message's headers, less those that concern only the connection that it came by, and less
 * the `unwanted` names, a list that ends with NULL. */
void ow_message_add_end_to_end(struct ow_text *bytes, const struct ow_message *message,
                               const char *const *unwanted);
