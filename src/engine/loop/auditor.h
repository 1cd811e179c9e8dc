/* Audits each destination that has `audit`, a few articles at a time. The ledger has when the last
 * round began, how far it has come and whose it is. So a restart goes on with it, and of several
 * processes only one works. */
#pragma once

#include "engine/loop/internal.h"

void ow_auditors_start(struct ow_engine *engine);

/* After the engine's jobs and drivers. */
void ow_auditors_free(struct ow_engine *engine);
