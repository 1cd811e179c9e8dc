/* Markdown and HTML from outside can make their parsers use unbounded time, memory or stack, so
 * they are parsed in a child: `onceward task`, which reads one JSON object and writes one.
 *
 * - {task: "inspect", markdown, cover?, files?, refused_files?, uploads?: {id: url}, has_builder,
 *   takes_files, is_from_file, is_jekyll, READER} gives {fault, line, may_pass?}, or
 *   {files: [name], gone: [id], raw_html?, embed?, local_link?}.
 * - {task: "render", markdown, targets?: {name: target}, wants_html} gives {markdown, html?}.
 * - {task: "check", title, markdown, url, listing?, cover?, canonical?, files?,
 *   previous?: [markdown], previous_files?: [files], ignore?: [class], skip?: [check], READER}
 *   gives what checks/round.h describes, or with `is_gone` what checks/gone.h does.
 *   With `stored`, it adds the `difference` of checks/stored.h.
 * - The task of preview/request.h gives {html}.
 *
 * READER is {origin?, ca_file?, timeout_ms?, answer_bytes?, header_bytes?}, where `timeout_ms` is
 * for each request. A task that makes no sense gives {error: text}. */
#pragma once

#include "base/clock.h"
#include "base/limits.h"
#include "core/intent.h"

#define OW_TASK_COMMAND "task"
#define OW_TASK_TIMEOUT_MS (2 * OW_MINUTE_MS)

/* Adds the READER that makes requests as the article check `call` would. */
void ow_task_add_reader(json_t *task, const struct ow_call *call, const struct ow_limits *limits);

/* Limits this process, does the task on standard input, and returns the exit status. */
int ow_task_main(void);
