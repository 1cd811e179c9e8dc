/* Applies the holds of core/calls/hearing.h to the ledger, for wrapped tools and configured intents
 * alike. */
#pragma once

#include "engine/transactions/survey.h"
#include "engine/transactions/turn.h"

/* `*id` is that of the operation which a call with no id repeats, or NULL; the caller frees it. */
enum ow_code ow_tool_call_find_repeat(struct ow_transaction *tx, const struct ow_intent *intent,
                                      const struct ow_identity *identity,
                                      const json_t *distinct_from, char **id, struct ow_error *err);

/* Surveys for a configured intent's new call. Free `survey` either way. */
enum ow_code ow_tool_call_survey(struct ow_transaction *tx, const struct ow_turn *turn,
                                 const struct ow_identity *identity, const json_t *distinct_from,
                                 struct ow_survey *survey, struct ow_error *err);

/* OW_HELD if that holds the turn's new operation. One whose outcome the client is shown then
 * becomes the turn's. */
enum ow_code ow_tool_call_admit(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_survey *survey, struct ow_error *err);

/* Appends, in memory, that a client in this process waits for it. */
void ow_tool_call_await(const struct ow_transaction *tx, struct ow_operation *operation);

/* Whether its session has ended without hearing of it, so that the next to ask takes its place. */
bool ow_tool_call_is_orphan(const struct ow_transaction *tx, const struct ow_operation *operation);

/* If a tool call of `caller` asked for the turn, records that it waits for the stored operation. */
enum ow_code ow_tool_call_join(struct ow_transaction *tx, struct ow_turn *turn, const char *caller,
                               struct ow_error *err);

/* From now on the client's news is about this operation, if that is a call and is not heard.
 * `call_serial` may be NULL. */
void ow_tool_call_attach(_Atomic int64_t *call_serial, const struct ow_operation *operation);

/* Records what the client of the call with this serial was `told`, or with NULL that it gave up. */
enum ow_code ow_tool_call_note(struct ow_transaction *tx, int64_t serial,
                               const struct ow_told *told, struct ow_error *err);

/* Whether it is unknown, and its last attempt was answered with an error. */
enum ow_code ow_has_tool_error(struct ow_transaction *tx, const struct ow_operation *operation,
                               bool *out, struct ow_error *err);

/* Adds to `answer` what a relayed operation's last attempt got, if that still stands. */
enum ow_code ow_standing_answer(struct ow_transaction *tx, const struct ow_operation *operation,
                                struct ow_text *answer, struct ow_error *err);
