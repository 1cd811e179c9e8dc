/* What the proxy tells a client. Each function but the first answers the exchange. */
#pragma once

#include "doors/http/exchange.h"
#include "engine/engine.h"
#include "routes/upstream.h"

/* Gives the exchange the message's headers, and returns its status. */
int ow_answer_add_head(struct ow_exchange *exchange, const struct ow_message *answer);

/* `bytes` is a whole message. */
void ow_answer_with(struct ow_exchange *exchange, const struct ow_text *bytes);

/* No whole answer came from the upstream. */
void ow_answer_trouble(struct ow_exchange *exchange, enum ow_ending ending, const char *trouble,
                       bool has_key);

/* The engine gave no attempt, so nothing is sent. */
void ow_answer_unsent(struct ow_exchange *exchange, const struct ow_reply *reply);
