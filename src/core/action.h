/* What people may do to an operation, and when. */
#pragma once

#include "core/operation.h"

enum ow_action_kind {
    OW_ACTION_RESUME,
    OW_ACTION_RECHECK,
    OW_ACTION_CANCEL,
    OW_ACTION_APPROVE,
    OW_ACTION_REJECT,
    OW_ACTION_RESOLVE,
    OW_ACTION_RETRY,
    OW_ACTION_ACKNOWLEDGE,
    OW_ACTION_CORRECT,
};
extern const char *const ow_action_names[];

/* Stands for each field of a result in a command that is suggested, and is never a value. */
#define OW_BLANK "..."

enum ow_resolution { OW_RESOLVE_APPLIED, OW_RESOLVE_NOT_APPLIED, OW_RESOLVE_ABANDON };
extern const char *const ow_resolution_names[];

struct ow_action {
    enum ow_action_kind kind;
    const char *by;
    const char *note;    /* May be NULL. */
    const char *version; /* To approve. */

    /* To resolve. */
    enum ow_resolution resolution;
    size_t attempts_seen;
    json_t *result; /* Also to correct. May be NULL. */
};

/* Appends what the action means, which may be nothing, or refuses and changes nothing. Whether the
 * actor has the role, and what other operations have to say, is the caller's to check. `intent` is
 * NULL if it is no longer configured. */
enum ow_code ow_act(struct ow_operation *operation, const struct ow_intent *intent,
                    const struct ow_action *action, int64_t now, struct ow_error *err);

/* The step that `resolve` would settle, or NULL. */
const struct ow_step_facts *ow_step_to_resolve(const struct ow_facts *facts);

/* The last step whose result a person entered, or NULL. */
const struct ow_step_facts *ow_step_to_correct(const struct ow_facts *facts);

/* Refuses a result that lacks a field which the routes of `step`, if any, would have given. */
enum ow_code ow_result_check(const struct ow_step *step, const json_t *result,
                             struct ow_error *err);
