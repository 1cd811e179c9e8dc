/* Reading JSON from outside, and finding things in it. Writing is in json_write.h. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/json_number.h"

/* Of a value that is kept. Jansson reads 2,048 levels, and records nest what they hold. */
enum { OW_JSON_DEPTH_MAX = 1000 };

/* Call once, first: from then on Jansson, like memory.h, never fails for lack of memory. */
void ow_json_init(void);

/* Reads any JSON value. Strings may hold NUL, and no number is rounded. Duplicate keys and invalid
 * UTF-8 are OW_INVALID, with the line and column. On success the caller owns `*out`. */
enum ow_code ow_json_parse(const char *bytes, size_t length, json_t **out, struct ow_error *err);

/* How many leading bytes stand in a JSON string as they are. */
size_t ow_json_plain_length(const char *bytes, size_t length);

/* 0 for a scalar, 1 for a flat list or object, and so on. */
size_t ow_json_depth(const json_t *value);

/* The value at an RFC 6901 pointer, borrowed, or NULL. "" is the whole of `root`. */
json_t *ow_json_pointer(const json_t *root, const char *pointer);

/* The string at `key`, borrowed; NULL if `object` is NULL or has no string there. */
const char *ow_json_text(const json_t *object, const char *key);

/* Sets `key` to `text`, which must be valid UTF-8. Does nothing if `text` is NULL. */
void ow_json_set_text(json_t *object, const char *key, const char *text);

/* A new string of any bytes, such as a path, as ow_excerpt() shows them, but uncut. */
json_t *ow_json_excerpt(const char *bytes);

/* Whether `list` has an element that is this string. */
bool ow_json_lists(const json_t *list, const char *text);

/* The object at `key`, which is made if there is none. */
json_t *ow_json_branch(json_t *object, const char *key);

/* Adds to the number at `key`, which starts at 0. */
void ow_json_count(json_t *object, const char *key, json_int_t more);

/* Whether a large text is mostly empty objects, each of which would take 200 bytes of memory.
 * ow_json_parse() refuses such a one, but what was once stored must always be read. */
bool ow_json_is_too_dense(const char *bytes, size_t length);
enum ow_code ow_json_parse_stored(const char *bytes, size_t length, json_t **out,
                                  struct ow_error *err);

/* NULL unless `value` is a string with no NUL, which a C interface would cut short in silence. */
const char *ow_c_string(const json_t *value);
