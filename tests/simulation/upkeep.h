/* What an operator does to the ledger itself. */
#pragma once

#include "world.h"

void operator_prunes(struct world *world, struct deed *deed);

/* Takes a backup, or if there is one, stops every worker and goes back to it. */
void operator_backs_up_or_restores(struct world *world);

/* For what a restore is not promised to survive: a new or reopened operation, or a subject that was
 * adopted or released. */
void backup_discard(struct world *world);

/* Says that the gap of a restored ledger has been looked at. */
void operator_confirms(struct world *world);
