/* JSON as editors allow it, with comments, trailing commas and a byte-order mark, and edits that
 * leave the rest of its bytes alone. */
#pragma once

#include "routes/mcp/protocol/span.h"

/* The three have one length. Spans point into `plain`, and each edit ends them all. */
struct ow_jsonc {
    struct ow_text text;
    char *bare;          /* With spaces for the mark and the comments. */
    char *plain;         /* And for trailing commas. */
    struct ow_span root; /* Absent if there is nothing but those. */
};

/* Copies the bytes. Returns 0, or the number of the line at which they stop being JSON. The caller
 * closes `out` either way. */
size_t ow_jsonc_open(struct ow_jsonc *out, struct ow_span bytes);
void ow_jsonc_close(struct ow_jsonc *document);

/* The same place in `text`. */
struct ow_span ow_jsonc_written(const struct ow_jsonc *document, struct ow_span span);

/* The key of the member that ow_span_member() finds. */
struct ow_span ow_jsonc_key(struct ow_span object, const char *name);

/* Puts a string in the place of a key or a value. */
void ow_jsonc_set(struct ow_jsonc *document, struct ow_span span, const char *string);

/* Adds a member after the value `after`; or, if that is absent, to the empty `object`. */
void ow_jsonc_add(struct ow_jsonc *document, struct ow_span object, struct ow_span after,
                  const char *name, const json_t *value);

/* Puts the elements of `items` at the start of `list`. */
void ow_jsonc_prepend(struct ow_jsonc *document, struct ow_span list, const json_t *items);

/* Takes out a member, or an element that is given as both, with its comma. Comments stay. */
void ow_jsonc_remove(struct ow_jsonc *document, struct ow_span key, struct ow_span value);
