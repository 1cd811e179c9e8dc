/* Which work must not run side by side. Two transactions may, if neither writes what the other
 * decides by. Whatever names no locks, as all that an operator does, runs alone. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

/* All callers' operations with this id, and those that follow its redirects. */
void ow_lock_id(struct ow_locks *locks, const char *id);

/* All that can hold an operation, supersede it or pass a denial to it: its subject, or with none
 * its content. */
void ow_lock_rivals(struct ow_locks *locks, const struct ow_identity *identity);

/* Any tool call may be a rewording of any other. */
void ow_lock_tool_calls(struct ow_locks *locks);

/* What an operation of a configured intent needs. Its id may be NULL. */
struct ow_locks ow_locks_for(const struct ow_config *config, const struct ow_intent *intent,
                             const struct ow_identity *identity);

/* What the turns of a stored one need. `intent` may be NULL. */
struct ow_locks ow_locks_of(const struct ow_config *config, const struct ow_intent *intent,
                            const struct ow_operation *operation);

/* Adds to those what recording `news` needs. */
void ow_lock_for_news(struct ow_locks *locks, const struct ow_intent *intent,
                      const struct ow_entry *news);
