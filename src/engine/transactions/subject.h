/* Applies the rules of core/subject.h and core/hold.h to the ledger. */
#pragma once

#include "core/decide.h"
#include "core/subject.h"
#include "engine/transactions/transaction.h"

/* OW_HELD if another operation holds this one. OW_INVALID if
 * a renamed step would create its subject again. */
enum ow_code ow_subject_admit(struct ow_transaction *tx, const struct ow_operation *operation,
                              const struct ow_intent *intent, struct ow_error *err);

/* Ends the earlier open operations of a `latest` subject, unless this one still needs its approval.
 * Call it whenever the operation has been admitted. */
enum ow_code ow_subject_supersede(struct ow_transaction *tx, const struct ow_operation *operation,
                                  const struct ow_intent *intent, struct ow_error *err);

/* OW_WRONG_STATE if reopening the operation could put it over a newer one. */
enum ow_code ow_subject_allows_retry(struct ow_transaction *tx,
                                     const struct ow_operation *operation,
                                     const struct ow_intent *intent, struct ow_error *err);

/* Fills in `overtaken`, `subject_busy` and `created`; the caller owns the last. */
enum ow_code ow_subject_survey(struct ow_transaction *tx, const struct ow_operation *operation,
                               const struct ow_intent *intent, const struct ow_step *step,
                               struct ow_surroundings *around, struct ow_error *err);

/* For an operation with no step left: fills in `watch_until_at`, or if it is watched, `overtaken`.
 */
enum ow_code ow_subject_survey_for_watch(struct ow_transaction *tx,
                                         const struct ow_operation *operation,
                                         const struct ow_intent *intent,
                                         struct ow_surroundings *around, struct ow_error *err);

/* Ends the holds of the operations that are not open, and replaces the subject's memory. */
enum ow_code ow_subject_reset(struct ow_transaction *tx, const struct ow_subject *subject,
                              json_t *memory, const struct ow_entry *release, struct ow_error *err);

/* Carries the correction at the end of the operation's evidence to its subject. */
enum ow_code ow_subject_correct(struct ow_transaction *tx, const struct ow_operation *operation,
                                const json_t *mistake, struct ow_error *err);

/* These two give an operation that the caller owns, or NULL. Only one that readers may have had
 * counts: a draft that never left does not. `selection` is of one subject. */
enum ow_code ow_subject_newest_published(struct ow_store *store, struct ow_selection selection,
                                         struct ow_operation **out, struct ow_error *err);
enum ow_code ow_subject_replacement(struct ow_store *store, const struct ow_operation *operation,
                                    const struct ow_intent *intent, struct ow_operation **out,
                                    struct ow_error *err);

/* What `operation` is compared with: the published version that it would replace, or has replaced.
 * `caller` is NULL for anyone's. */
enum ow_code ow_subject_baseline(struct ow_store *store, const struct ow_operation *operation,
                                 const char *caller, struct ow_operation **out,
                                 struct ow_error *err);

/* A new list of contents: the earlier versions that readers may still be getting. */
enum ow_code ow_subject_previous(struct ow_transaction *tx, const struct ow_operation *operation,
                                 json_t **out, struct ow_error *err);
