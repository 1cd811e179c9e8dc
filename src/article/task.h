/* Markdown and HTML from outside can make their parsers use unbounded time, memory or stack, so
 * they are parsed in a child: `onceward task`, which reads one JSON object and writes one.
 *
 *   {task: "html", markdown}  gives  {html}
 *   {task: "check", title, markdown, url, origin?, listing?, previous?: [markdown],
 *    ignore?: [class], skip?: [check], ca_file?, timeout_ms?, answer_bytes?, header_bytes?}
 *       gives  {checks: [{name, ok, detail, skipped?: true, reviewed?, served?}]}
 *
 * `timeout_ms` is for each request. A skipped check is listed as `ok` and `skipped`. A task that
 * makes no sense gives {error: text}. */
#pragma once

#include "base/clock.h"

#define OW_TASK_COMMAND "task"
#define OW_TASK_TIMEOUT_MS (2 * OW_MINUTE_MS)

/* Limits this process, does the task on standard input, and returns the exit status. */
int ow_task_main(void);
