/* `onceward protect`: wraps the servers in MCP clients' configuration, or undoes that. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

struct ow_protection;

/* Reads the files at `paths`, or if that list is empty the clients' usual ones, and writes nothing.
 * `program` is the absolute path of onceward. */
struct ow_protection *ow_protection_plan(const json_t *paths, const char *program, bool undoes);
void ow_protection_free(struct ow_protection *protection);

/* How many servers would change. */
size_t ow_protection_count(const struct ow_protection *protection);

/* A file that fails does not stop the others. */
void ow_protection_apply(struct ow_protection *protection);

/* A new list of {path, client, servers, note, written, copy, error}, with no credential. `*code` is
 * that of the last error, or OW_OK. */
json_t *ow_protection_report(const struct ow_protection *protection, enum ow_code *code);
