/* What an answer says of its request, by the call's rules or else by the transport's. */
#pragma once

#include "routes/answer.h"

/* Sets the answer's `verdict` and `rule`. It may run on any thread. */
void ow_answer_judge(struct ow_answer *answer);

/* How long an answer that is no success asks to be left alone, by Retry-After or by its rule. */
int64_t ow_answer_wait_ms(const struct ow_answer *answer);

/* Whether a body is GraphQL's way of reporting errors, which comes with any status. */
bool ow_has_graphql_errors(const char *bytes, size_t length, bool *has_data);
