/* TOML as JSON, by way of toml++. */
#pragma once

#include <jansson.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ow_toml_error {
    size_t line; /* From 1. */
    char message[256];
};

/* A new object, in which dates and times are text; or NULL, with `error` filled in. */
json_t *ow_toml_to_json(const char *text, size_t length, struct ow_toml_error *error);

#ifdef __cplusplus
}
#endif
