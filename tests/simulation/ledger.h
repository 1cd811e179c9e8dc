/* The ledger in memory: as much of ledger/store.h as the transactions ask for. They run one after
 * another, as they do in the real one. */
#pragma once

#include "world.h"

void ledger_open(struct world *world);
void ledger_close(struct world *world);

/* One that `worker` runs, with its own plan. */
struct ow_transaction ledger_begin(struct world *world, const struct worker *worker);

/* Drops the evidence that was not stored, and returns whether `code` is OW_OK. */
bool ledger_end(struct world *world, struct ow_transaction *tx, enum ow_code code,
                const struct ow_error *err);

/* Lets the referee's `standing` of each deed catch up with what is stored. */
void ledger_show(struct world *world);

/* NULL for an operation that is not stored. */
struct deed *deed_of(struct world *world, const struct ow_operation *operation);

/* These are for upkeep, which is no transaction of the engine's. `operation` has the same serial.
 */
void ledger_replace(struct world *world, struct deed *deed, struct ow_operation *operation);
void ledger_commit(struct world *world, struct deed *deed);
void ledger_roll_back(struct deed *deed);

/* A subject's index, or for none, that of the version after them. 0 is "anyone". */
size_t scope_of(const struct wish *wish);
