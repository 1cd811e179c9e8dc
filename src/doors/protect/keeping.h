/* What `protect` writes: a client's file, and in the state folder a copy of it and a receipt for
 * each server that it wrapped.
 *
 * A receipt is {file, project, server, name, identity, before, after}. The last two are the entry's
 * text. Each has a file of its own, so that two runs cannot lose each other's. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* Reads a regular file as it is, into the empty `out`, which the caller frees either way. */
enum ow_code ow_keeping_read(const char *path, struct ow_text *out, struct ow_error *err);

/* A new list of them all. */
json_t *ow_receipts_read(void);
enum ow_code ow_receipts_write(const json_t *receipts, struct ow_error *err);
void ow_receipts_remove(const json_t *receipts);

/* The caller frees `*out`, the copy's path, either way. */
enum ow_code ow_keeping_copy(const char *path, const struct ow_text *bytes, char **out,
                             struct ow_error *err);

/* Replaces the file, with its mode and owner. OW_WRONG_STATE if it no longer holds `before`. */
enum ow_code ow_keeping_replace(const char *path, const struct ow_text *before,
                                const struct ow_text *after, struct ow_error *err);
