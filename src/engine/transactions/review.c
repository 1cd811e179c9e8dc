#include "engine/transactions/review.h"

#include "core/revision.h"
#include "engine/transactions/subject.h"

static enum ow_code read_baseline(struct ow_store *store, const struct ow_operation *operation,
                                  struct ow_operation **out, struct ow_error *err)
{
    *out = NULL;
    return operation->facts.pause == OW_PAUSE_APPROVAL
               ? ow_subject_baseline(store, operation, NULL, out, err)
               : OW_OK;
}

enum ow_code ow_review_revision(struct ow_store *store, const struct ow_operation *operation,
                                int64_t *out, struct ow_error *err)
{
    struct ow_operation *baseline = NULL;
    enum ow_code code = read_baseline(store, operation, &baseline, err);
    *out = ow_revision_of(operation, baseline);
    ow_operation_free(baseline);
    return code;
}

enum ow_code ow_review_check(struct ow_store *store, const struct ow_operation *operation,
                             const struct ow_intent *intent, enum ow_action_kind action,
                             const json_t *seen, struct ow_error *err)
{
    struct ow_operation *baseline = NULL;
    bool names_revision = json_is_integer(seen);
    if (!names_revision && action != OW_ACTION_APPROVE)
        return OW_OK;
    enum ow_code code = read_baseline(store, operation, &baseline, err);
    if (code == OW_OK && names_revision &&
        json_integer_value(seen) != ow_revision_of(operation, baseline))
        code = ow_fail(err, OW_WRONG_STATE,
                       "cannot %s %s: it%s has changed since you saw it; look again",
                       ow_action_names[action], operation->identity.id,
                       baseline ? ", or the version that it would replace," : "");
    if (code == OW_OK && !names_revision && intent && baseline &&
        ow_would_undo(operation, intent, baseline))
        code = ow_fail(
            err, OW_WRONG_STATE,
            "cannot approve %s: %s was published after it was submitted, and it would undo that. "
            "Review it again, and name the revision that the review shows",
            operation->identity.id, baseline->identity.id);
    ow_operation_free(baseline);
    return code;
}
