/* A tool's arguments, as a request to the engine. */
#pragma once

#include "doors/mcp/toolbox.h"
#include "engine/engine.h"
#include "routes/mcp/protocol/span.h"

/* `given` may be absent. After an error the engine was not asked, and `listener` hears nothing. */
enum ow_code ow_tool_ask(struct ow_engine *engine, const struct ow_actor *actor,
                         const struct ow_tool *tool, struct ow_span given,
                         const struct ow_listener *listener, struct ow_error *err);
