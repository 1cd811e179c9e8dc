/* What is remembered of a subject: {"created": {STEP: result}, "last": result}, with the "title" of
 * what was adopted. And of an item that a destination has, whatever the subject: its result. */
#pragma once

#include "ledger/store.h"

/* A new value: the result with which this `creates` step made the operation's subject, or NULL. */
enum ow_code ow_subject_created(struct ow_store *store, const struct ow_operation *operation,
                                const char *step, json_t **out, struct ow_error *err);

/* What names the operation's item of this number, from 1, wherever it is used; NULL for 0. */
const char *ow_item_id(const struct ow_facts *facts, size_t item);

/* A new value: the result with which the destination got this item, or NULL. */
enum ow_code ow_item_recall(struct ow_store *store, const struct ow_identity *identity,
                            const char *id, json_t **out, struct ow_error *err);

/* With a NULL `result`, it is forgotten. */
enum ow_code ow_item_remember(struct ow_store *store, const struct ow_identity *identity,
                              const char *id, json_t *result, struct ow_error *err);

/* Refuses an operation that would create its subject again because a step was renamed. */
enum ow_code ow_subject_check_names(struct ow_store *store, const struct ow_operation *operation,
                                    const struct ow_intent *intent, struct ow_error *err);

/* Remembers what the evidence that is not yet stored has done. `intent` may be NULL. */
enum ow_code ow_subject_remember(struct ow_store *store, const struct ow_operation *operation,
                                 const struct ow_intent *intent, struct ow_error *err);

/* Puts the step's result wherever `mistake`, its earlier one, is still remembered. */
enum ow_code ow_subject_replace_result(struct ow_store *store, const struct ow_operation *operation,
                                       const struct ow_step_facts *step, const json_t *mistake,
                                       struct ow_error *err);

/* A new value: the result of the step last applied on the subject, with the operation's own
 * evidence that is not yet stored. NULL if there is none since it was adopted or released. */
enum ow_code ow_subject_last_result(struct ow_store *store, const struct ow_operation *operation,
                                    json_t **out, struct ow_error *err);
