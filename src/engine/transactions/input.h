/* The shape of the JSON objects that callers send. A member that is null counts as absent. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/limits.h"

struct ow_member {
    const char *name; /* NULL ends a list. */
    json_type type;   /* JSON_NULL: any. JSON_TRUE: true or false. */
    bool required;
};

/* Refuses an unknown member too: a misspelt `subject` would lose the holds that it brings. */
enum ow_code ow_input_check(const json_t *input, const struct ow_member *members,
                            struct ow_error *err);

/* Borrowed; NULL if absent or null. */
json_t *ow_input_member(const json_t *input, const char *name);

/* `ids` may be NULL. */
enum ow_code ow_input_check_distinct_from(const json_t *ids, struct ow_error *err);
enum ow_code ow_input_check_size(const json_t *content, const struct ow_limits *limits,
                                 struct ow_error *err);
