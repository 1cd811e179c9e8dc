/* What a tool's error says of its call. MCP has one flag for all errors, so only their words tell a
 * refusal from a time-out. */
#pragma once

#include "core/calls/vocabulary.h"
#include "core/terms.h"

struct ow_tool_call {
    const char *tool;
    const json_t *arguments; /* Their words, where an error echoes them, say nothing. */
};

/* `*cause` is OW_CAUSE_NONE unless the verdict is `unknown`. */
enum ow_verdict ow_tool_error_verdict(const struct ow_vocabulary *words,
                                      const struct ow_tool_call *call, const char *text,
                                      enum ow_cause *cause);

/* Whether a result that is not marked as an error plainly is one. `json` may be NULL. */
bool ow_tool_result_is_error(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                             const char *text, const json_t *json);
