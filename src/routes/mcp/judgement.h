/* The verdict on a tool call that `wrap` has carried: by the tool's own `verdicts`, or else by the
 * words of its error. */
#pragma once

#include "core/calls/errors.h"
#include "routes/answer.h"
#include "routes/mcp/protocol/message.h"

struct ow_judging {
    struct ow_tool_call call;
    const struct ow_route *route; /* With the tool's `verdicts` and `result`; may be NULL. */
    const struct ow_vocabulary *words;
    bool is_strict; /* No words prove that nothing was applied. */
    const struct ow_limits *limits;
    const struct ow_secrets *secrets;
};

struct ow_judgement ow_tool_judge(const struct ow_judging *judging,
                                  const struct ow_rpc_message *response);
