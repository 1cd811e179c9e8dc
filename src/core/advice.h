/* What should be done next about an operation. It is data: report/ and the doors have the words. */
#pragma once

#include "core/facts.h"

enum ow_suggestion {
    OW_SUGGEST_NOTHING_LEFT,
    OW_SUGGEST_NOTHING_MORE,
    OW_SUGGEST_RECHECK,
    OW_SUGGEST_RETRY_ONCE_ALLOWED,
    OW_SUGGEST_NEW_ID_ONCE_ALLOWED,
    OW_SUGGEST_CORRECT_OR_RETRY,
    OW_SUGGEST_CORRECT,
    OW_SUGGEST_CLIENT_CORRECTS,
    OW_SUGGEST_CLIENT_REPEATS,
    OW_SUGGEST_LOOK_FIRST,
    OW_SUGGEST_REVIEW,
    OW_SUGGEST_APPROVE,
    OW_SUGGEST_ACCEPT_PLAN,
    OW_SUGGEST_OPERATOR_LOOKS,
    OW_SUGGEST_RESOLVE_APPLIED,
    OW_SUGGEST_RESOLVE_NOT_APPLIED,
    OW_SUGGEST_LOOK_AGAIN,
    OW_SUGGEST_ALLOW_LOOKUP,
    OW_SUGGEST_MEND_STEP,
    OW_SUGGEST_AWAIT_SUBJECT,
    OW_SUGGEST_MEND_CHECK,
    OW_SUGGEST_MEND_WARNING,
    OW_SUGGEST_AWAIT,
    OW_SUGGEST_ACKNOWLEDGE,
    OW_SUGGEST_COUNT,
};

/* Bit N is the suggestion N. */
uint32_t ow_advise(const struct ow_facts *facts);

/* The first of the latest checks whose member `key` is `value`, or NULL. */
const json_t *ow_first_check(const struct ow_facts *facts, const char *key, bool value);
