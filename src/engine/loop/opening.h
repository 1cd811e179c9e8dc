/* Opening the ledger, and refusing one that has forgotten what was sent. */
#pragma once

#include "engine/loop/internal.h"

/* It blocks. After a failure, the engine may still have a ledger to close. */
enum ow_code ow_engine_open_ledger(struct ow_engine *engine,
                                   const struct ow_engine_options *options, struct ow_error *err);

/* Reads the ledger's age into the engine, which is the context, and checks its targets. */
ow_ledger_work ow_engine_take_stock;
