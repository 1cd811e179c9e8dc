/* Refusals as RFC 9457 problem documents, the same at every door. */
#pragma once

#include <jansson.h>

#include "base/error.h"

#define OW_PROBLEM_TYPE "application/problem+json"

/* A new {type, title, status, code, detail}. */
json_t *ow_problem_from_error(const struct ow_error *err);

/* For a problem that only one door knows, and so has no enum ow_code. */
struct ow_problem_kind {
    const char *code;
    int status;
    const char *title;
};

json_t *ow_problem_new(const struct ow_problem_kind *kind, const char *detail);
