/* Reads a step that waits for the job which the step before it has started. */
#pragma once

#include "config/template/compile.h"
#include "core/intent.h"

/* `starter` is NULL for the first step. Its routes learn that 202 is a success. */
void ow_read_job(struct ow_scope *scope, const struct ow_setting *setting, struct ow_step *starter,
                 struct ow_step *step);
