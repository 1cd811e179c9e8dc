/* Runs the tasks of article/task.h. */
#pragma once

#include "engine/loop/internal.h"

void ow_task_run(const struct ow_engine *engine, const json_t *task, ow_subprocess_done *done,
                 void *context);

/* `what`, and why the task did not give it. The caller frees it. */
char *ow_task_fault(const char *what, const json_t *output, const char *detail);
