/* What the proxy tells a client. Each function but the first answers the exchange. */
#pragma once

#include "doors/proxy/internal.h"

/* Gives the exchange the message's headers, and returns its status. */
int ow_answer_add_head(const struct ow_visit *visit, const struct ow_message *answer);

/* `bytes` is a whole message. */
void ow_answer_with(const struct ow_visit *visit, const struct ow_text *bytes);

/* No whole answer came from the upstream. */
void ow_answer_trouble(const struct ow_visit *visit, enum ow_ending ending, const char *trouble,
                       bool has_key);

/* The engine gave no attempt, so nothing is sent. */
void ow_answer_unsent(const struct ow_visit *visit, const struct ow_reply *reply);

void ow_answer_error(const struct ow_visit *visit, const struct ow_error *err);
void ow_answer_still_running(const struct ow_visit *visit);
