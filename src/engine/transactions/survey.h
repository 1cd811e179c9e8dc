/* Weighs a new tool call against the earlier ones in the ledger, as core/calls/hearing.h says. */
#pragma once

#include "core/calls/hearing.h"
#include "engine/transactions/transaction.h"

struct ow_earlier {
    struct ow_operation *operation;
    enum ow_ruling ruling; /* Never OW_RULING_NEW. */
    bool is_foreign;       /* Of another tool, server or account, so its result is not told. */
};

struct ow_survey {
    const struct ow_identity *identity;
    const json_t *content;
    const json_t *distinct_from;
    struct ow_hearing_rules rules;
    /* A configured intent's identical calls are left to ow_tool_call_find_repeat(), and its holds.
     */
    bool is_wrapped;
    /* A carried call's repeats are known by its id. Of its own tool's calls, only those in doubt
     * count. */
    bool is_carried;
    bool holds_rewordings;       /* Of its own tool. */
    const char *account;         /* May be NULL. */
    const char *literal_version; /* With its made-up keys, as format 1 has it; may be NULL. */

    struct ow_earlier *calls;
    size_t count;
    struct ow_earlier *decisive; /* NULL if the new call may go. */
    char *barred_by;             /* The denied operation whose text it carries, or NULL. */
    bool is_rerun;
    int64_t first_try; /* The serial of the call whose keys it is to carry, or 0. */
};

/* It writes nothing. Free `survey` either way. */
enum ow_code ow_survey_take(struct ow_transaction *tx, struct ow_survey *survey,
                            struct ow_error *err);
void ow_survey_free(struct ow_survey *survey);

/* A new object: what a retry carries over from the `stored` content of its first try. */
json_t *ow_survey_keys(const struct ow_config *config, const struct ow_survey *survey,
                       const json_t *stored);

/* A new list: what `distinct_from` would have to be for the new call to go. */
json_t *ow_survey_holders(const struct ow_survey *survey);

/* Records which earlier calls were named, once it is certain that the new one goes. */
enum ow_code ow_survey_set_apart(struct ow_transaction *tx, struct ow_survey *survey,
                                 struct ow_error *err);
