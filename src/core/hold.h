/* Assistants retry under a fresh id and in fresh words, so a new operation is held when it could be
 * another one's repeat. */
#pragma once

#include "core/operation.h"

/* Weakest first. The first two are lifted by `distinct_from`. */
enum ow_hold {
    OW_HOLD_NONE,
    OW_HOLD_SAME_CONTENT,
    OW_HOLD_SUBJECT_OPEN,
    OW_HOLD_SUBJECT_TAKEN,
    OW_HOLD_SUBJECT_IN_DOUBT,
};

/* Whether `other` may have acted on its subject, and that is not settled. */
bool ow_leaves_subject_in_doubt(const struct ow_operation *other, const struct ow_intent *intent);

/* Whether it is open, or became complete within the intent's hold window and is not released. */
bool ow_is_recent(const struct ow_facts *facts, const struct ow_intent *intent, int64_t now);

/* Whether a request with no id is a repeat of `newest`, its caller's newest on that subject.
 * `distinct_from` may be NULL. */
bool ow_request_repeats(const struct ow_operation *newest, const char *version,
                        const json_t *distinct_from);

/* Why `other`, of the same destination and intent, holds `operation`. */
enum ow_hold ow_hold_by(const struct ow_operation *operation, const struct ow_operation *other,
                        const struct ow_intent *intent, int64_t now);

/* The same for one that would make a new subject of the version that `other`, on another subject,
 * is about to put out or has put out last. No time ends this hold. */
enum ow_hold ow_hold_as_copy(const struct ow_operation *operation, const struct ow_operation *other,
                             const struct ow_intent *intent);

/* Whether `operation` names `other` in its `distinct_from`. */
bool ow_says_it_differs(const struct ow_operation *operation, const struct ow_operation *other);

/* How `caller` may name `other`: by its id, or if it is somebody else's, by a handle that tells
 * nothing. The caller frees it. */
char *ow_name_for(const char *caller, const struct ow_operation *other);
