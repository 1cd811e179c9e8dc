/* Which article an operation takes the place of, and whether it may. */
#pragma once

#include "engine/transactions/article/admission.h"

/* A file's slug, made fit for the destination; or the subject that the file has had so far. `known`
 * is the operation that has the request's id, or NULL. */
enum ow_code ow_succession_choose_subject(struct ow_admission *admission, struct ow_store *store,
                                          struct ow_identity *identity,
                                          const struct ow_operation *known, struct ow_error *err);

/* OW_HELD if the new operation would overwrite another file's article, or copy one. */
enum ow_code ow_succession_admit(struct ow_transaction *tx, const struct ow_admission *admission,
                                 const struct ow_operation *operation, struct ow_error *err);

/* `*about` is a new {change}: that the operation creates an article, or which one it replaces. */
enum ow_code ow_succession_describe(struct ow_store *store, const struct ow_operation *operation,
                                    json_t **about, struct ow_error *err);
bool ow_succession_creates(const json_t *about);

/* The `change` of a send that has overwritten this text. NULL if the operation already says that it
 * replaces an article. */
json_t *ow_succession_overwrote(const struct ow_facts *facts, const char *text);
