/* A number that neither a 64-bit integer nor a double holds is kept as its digits, so that it is
 * written out as it came. To Jansson it is an object, with one member whose name no input can have.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

void ow_json_number_init(void);

/* As json_loadb(). */
json_t *ow_json_load_exactly(const char *bytes, size_t length, size_t flags, json_error_t *error);

/* Borrowed; NULL for any other value. */
const char *ow_json_digits(const json_t *value);

static inline bool ow_json_is_number(const json_t *value)
{
    return json_is_number(value) || ow_json_digits(value);
}
