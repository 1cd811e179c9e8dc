/* Whether two calls of one tool could be one action. A retry is often reworded, but it does not
 * name another payee, path, project or URL. */
#pragma once

#include "core/calls/errors.h"

/* A new object: the arguments that are keys which the model made up. A request id is one
 * only if the list `ignored`, which may be NULL, has its name. */
json_t *ow_made_up_keys(const struct ow_vocabulary *words, const json_t *arguments,
                        const json_t *ignored);

/* A new object: the arguments that count, without those keys, request ids and timestamps. */
json_t *ow_arguments_that_count(const struct ow_vocabulary *words, const struct ow_tool_call *call);

/* Whether a request id or a timestamp differs. The model may have made it up anew, or mean another
 * request or moment. */
bool ow_calls_differ_in_doubt(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                              const json_t *earlier);

/* Whether they differ only in prose, in near spellings, or by arguments that one lacks. */
bool ow_calls_are_alike(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                        const json_t *earlier);
