/* What the proxy tells a client. Each function but the first two answers the exchange. */
#pragma once

#include "doors/proxy/internal.h"

/* Gives the exchange the message's headers, and returns its status. */
int ow_answer_add_head(const struct ow_visit *visit, const struct ow_message *answer);

/* Of the body that follows this head; it may be OW_UNKNOWN_LENGTH. */
uint64_t ow_answer_length(const struct ow_message *answer);

/* `bytes` is a whole message. */
void ow_answer_with(const struct ow_visit *visit, const struct ow_text *bytes);

/* What becomes of a repeat, if the first request may have been applied. */
enum ow_repeat { OW_REPEAT_IS_SENT, OW_REPEAT_AWAITS_PERSON, OW_REPEAT_IS_LOOKED_UP };

/* No whole answer came from the upstream. */
void ow_answer_trouble(const struct ow_visit *visit, enum ow_ending ending, const char *trouble,
                       enum ow_repeat repeat);

/* The engine gave no attempt, so nothing is sent. `encodings`, which may be NULL, are those that
 * the client accepts. */
void ow_answer_unsent(const struct ow_visit *visit, const struct ow_reply *reply,
                      const char *encodings);

void ow_answer_problem(const struct ow_visit *visit, json_t *problem); /* Takes `problem`. */

void ow_answer_error(const struct ow_visit *visit, const struct ow_error *err);
void ow_answer_still_running(const struct ow_visit *visit);
