/* An operation in words, and as the record that programs read. `intent` may be NULL throughout,
 * and the caller owns what is returned. */
#pragma once

#include "core/concern.h"
#include "core/hold.h"

/* What is known, and what is not. */
char *ow_summary_of(const struct ow_operation *operation, const struct ow_intent *intent);

/* Core's advice, as lines of prose that may each end in ": onceward COMMAND ...". Every command
 * gets a door's `options`, which start with a space or are empty. */
char *ow_advice_words(const struct ow_operation *operation, const struct ow_intent *intent,
                      const char *options);

json_t *ow_record_of(const struct ow_operation *operation, const struct ow_intent *intent,
                     bool replayed);

/* {after_lost_answer, summary}: a word for programs, and a sentence. */
json_t *ow_after_lost_answer(const struct ow_step *step);

/* {reason, subject, text, title, body, link, operation}. `postscript` ends the text, or is NULL. */
json_t *ow_notice_content(const struct ow_operation *operation, const struct ow_intent *intent,
                          enum ow_concern concern, const char *console_url, const char *postscript);

/* Fills `err` with OW_HELD, and with what the caller can do about it. */
enum ow_code ow_fail_held(struct ow_error *err, enum ow_hold hold, const char *caller,
                          const struct ow_operation *other);
