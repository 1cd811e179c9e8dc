/* What is remembered of a ledger outside it, in the user's state folder: that it has had
 * operations, so that its loss is noticed; which ones each guard has used; and for
 * `doctor`, a wrapped server's tools. Where that folder cannot be written, nothing is remembered
 * there. */
#pragma once

#include "config/config.h"

bool ow_witness_has_seen(const struct ow_config *config);
void ow_witness_note(const struct ow_config *config);
void ow_witness_forget(const struct ow_config *config);

/* A new {ledger, chosen_by?, earlier?} for the guard of this name, or NULL. */
json_t *ow_witness_guard(const char *name);
FILE *ow_witness_lock_guard(const char *name); /* Waits for it. The caller closes it, or NULL. */
void ow_witness_note_guard(const struct ow_config *config);
/* Adds that guard's ledgers to `list`, the latest first, but for the configuration's own. */
void ow_witness_list_others(const struct ow_config *config, const json_t *guard, json_t *list);

/* A new list of the tools that the server of this name last had, or NULL. */
json_t *ow_witness_tools(const char *name);
void ow_witness_note_tools(const char *name, const json_t *tools);
