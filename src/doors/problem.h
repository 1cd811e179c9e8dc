/* The engine's refusals as problem documents. */
#pragma once

#include "engine/engine.h"
#include "http/problem.h"

/* With the reply's own members, such as `held_by`. Its code must not be OW_OK. */
json_t *ow_problem_from_reply(const struct ow_reply *reply);
