/* The engine's replies, as a tool's results and progress. */
#pragma once

#include "core/calls/hearing.h"
#include "doors/mcp/toolbox.h"
#include "engine/engine.h"

/* Each returns a new result. `local` is NULL unless the client is on this machine. */
json_t *ow_result_of_reply(enum ow_tool_kind kind, const struct ow_reply *reply,
                           const struct ow_config *local);
json_t *ow_result_of_error(const struct ow_error *err);

/* A few words for a piece of evidence, which the caller frees; NULL if it is no news. */
char *ow_progress_words(const struct ow_entry *entry);
