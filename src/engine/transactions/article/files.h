/* An article's files: into the ledger with their operation, and out of it for a send. Only one part
 * is in memory at a time. */
#pragma once

#include "engine/transactions/turn.h"

/* Refuses `files`, a list from ow_article_files(), if they are too many or too large, or if a part
 * is neither stored nor among `inline_parts`. The document then has those as `missing_files`.
 * With `may_lack`, as in a dry run, a missing part is no fault. */
enum ow_code ow_files_check(struct ow_transaction *tx, const json_t *files,
                            const json_t *inline_parts, bool may_lack, struct ow_error *err);

/* Refuses a part that `caller` has no use for, or whose `digest` is not its own. */
enum ow_code ow_part_check(const struct ow_config *config, const char *caller, const char *digest,
                           const struct ow_text *bytes, struct ow_error *err);

/* Stores those of `inline_parts` that they have. */
enum ow_code ow_files_keep(struct ow_store *store, const json_t *files, const json_t *inline_parts,
                           struct ow_error *err);

/* Records that the stored `operation` needs them. */
enum ow_code ow_files_use(struct ow_store *store, const struct ow_operation *operation,
                          const json_t *files, struct ow_error *err);

/* A folder with the files of one send. It is removed when this is freed. */
struct ow_spool {
    char *folder;
    struct ow_error fault; /* If it could not be written. */
};

/* Gives the turn one if its send needs it. It fails only if the ledger does. */
enum ow_code ow_spool_make(struct ow_turn *turn, struct ow_store *store, struct ow_error *err);
void ow_spool_free(struct ow_spool *spool); /* Accepts NULL. */
