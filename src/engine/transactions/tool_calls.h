/* Applies the holds of core/hearing.h to the ledger, for wrapped tools and configured intents
 * alike. */
#pragma once

#include "core/hearing.h"
#include "engine/transactions/turn.h"

struct ow_earlier {
    struct ow_operation *operation;
    enum ow_ruling ruling; /* Never OW_RULING_NEW. */
};

/* What the earlier calls mean for a new one. */
struct ow_survey {
    const struct ow_identity *identity;
    const json_t *distinct_from;
    struct ow_hearing_rules rules;
    /* A configured intent's identical calls are left to ow_tool_call_find_repeat(), and its holds.
     */
    bool is_wrapped;

    struct ow_earlier *calls;
    size_t count;
    struct ow_earlier *decisive; /* NULL if the new call may go. */
};

/* It writes nothing. Free `survey` either way. */
enum ow_code ow_survey_take(struct ow_transaction *tx, struct ow_survey *survey,
                            struct ow_error *err);
void ow_survey_free(struct ow_survey *survey);

/* A new list: what `distinct_from` would have to be for the new call to go. */
json_t *ow_survey_holders(const struct ow_survey *survey);

/* Records which earlier calls were named, once it is certain that the new one goes. */
enum ow_code ow_survey_set_apart(struct ow_transaction *tx, struct ow_survey *survey,
                                 struct ow_error *err);

/* `*id` is that of the operation which a call with no id repeats, or NULL; the caller frees it. */
enum ow_code ow_tool_call_find_repeat(struct ow_transaction *tx, const struct ow_intent *intent,
                                      const struct ow_identity *identity,
                                      const json_t *distinct_from, char **id, struct ow_error *err);

/* OW_HELD if an unheard call holds the turn's new operation. One whose outcome the client is shown
 * then becomes the turn's. */
enum ow_code ow_tool_call_admit(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_error *err);

/* Appends, in memory, that a client in this process waits for it. */
void ow_tool_call_await(const struct ow_transaction *tx, struct ow_operation *operation);

/* If a tool call of `caller` asked for the turn, records that it waits for the stored operation. */
enum ow_code ow_tool_call_join(struct ow_transaction *tx, struct ow_turn *turn, const char *caller,
                               struct ow_error *err);

/* From now on the client's news is about this operation, if that is a call and is not heard.
 * `call_serial` may be NULL. */
void ow_tool_call_attach(_Atomic int64_t *call_serial, const struct ow_operation *operation);

/* Records what the client of the call with this serial was `told`, or with NULL that it gave up. */
enum ow_code ow_tool_call_note(struct ow_transaction *tx, int64_t serial,
                               const struct ow_told *told, struct ow_error *err);

/* Adds to `answer` what a relayed operation's last attempt got, if that still stands. */
enum ow_code ow_standing_answer(struct ow_transaction *tx, const struct ow_operation *operation,
                                struct ow_text *answer, struct ow_error *err);
