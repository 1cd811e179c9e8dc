/* Environment variables, any of which may stand in a file instead. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct ow_variable {
    char *text; /* UTF-8; NULL if it is not set. The caller frees it. */
    bool is_from_file;
};

/* $NAME, or else what is in the file $NAME_FILE, less its final line ends. */
enum ow_code ow_variable_read(const char *name, struct ow_variable *out, struct ow_error *err);
