/* Puts `onceward wrap` into a server's entry, or takes it out. `document` is that entry alone, and
 * `entry` its value before the edit. */
#pragma once

#include "doors/protect/jsonc.h"

/* The entry must have no obstacle. */
void ow_rewrite_wrap(struct ow_jsonc *document, const json_t *entry, const char *program,
                     const char *name);

/* The entry must be wrapped, and `original` is what it was before. False, with no edit, if its
 * arguments can no longer be said in the client's own terms. */
bool ow_rewrite_unwrap(struct ow_jsonc *document, const json_t *entry, const json_t *original);
