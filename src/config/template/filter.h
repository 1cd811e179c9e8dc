/* What may follow a `|` in a placeholder. Each filter is a pure function of JSON values, but for
 * `is_future`, which reads the clock. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

enum { OW_FILTER_ARGUMENTS_MAX = 2 };

/* Borrowed. Any of them may be NULL: it is absent. */
struct ow_filter_input {
    json_t *value;
    json_t *arguments[OW_FILTER_ARGUMENTS_MAX];
};

/* `*out` is a new value, or NULL. An error's message goes on from the value's name. */
typedef enum ow_code ow_filter_function(const struct ow_filter_input *input, json_t **out,
                                        struct ow_error *err);

struct ow_filter {
    const char *name;
    size_t argument_count;
    bool fills_absence; /* Others pass an absent value on. */
    ow_filter_function *apply;
    /* May be NULL. An argument that is not needed for this value is not worked out. */
    bool (*needs)(const json_t *value, size_t argument);
};

extern const struct ow_filter ow_filters[]; /* The last has no name. */
