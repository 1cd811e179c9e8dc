/* Runs the tasks of article/task.h. */
#pragma once

#include "engine/internal.h"

/* Adds what the task needs to make requests, as the article check `call` would. */
void ow_task_add_reader(json_t *task, const struct ow_call *call, const struct ow_limits *limits);

void ow_task_run(const struct ow_engine *engine, const json_t *task, ow_errand_done *done,
                 void *context);

/* `what`, and why the task did not give it. The caller frees it. */
char *ow_task_fault(const char *what, const json_t *output, const char *detail);
