/* The onceward that a drill tests. It is a process of its own, so that it can be killed: `onceward
 * drill-worker` reads one order as JSON, and writes the record or the problem.
 *
 *   {config, ledger, destination, intent, proxy, id, patience_ms, and either `request`, or `action`
 *    with `body`?; token?: $ONCEWARD_TOKEN, which the configuration may name;
 *    hasty?: {step, route}: its first write times out soon; blind?: a step that loses its lookup}
 */
#pragma once

#include "base/error.h"
#include "core/intent.h"

/* The drill's content has no files, so a step with `each` would never be done. The copy that this
 * gives has none, and keeps its steps in `steps`. */
struct ow_intent ow_intent_to_drill(const struct ow_intent *intent,
                                    struct ow_step steps[OW_STEPS_MAX]);

#define OW_DRILL_WORKER_COMMAND "drill-worker"

/* `program` is the absolute path of onceward. */
enum ow_code ow_drill_work(const char *program, struct ow_error *err);
