/* Makes a send, a lookup or a check, and gives what came of it to the driver's next turn. */
#pragma once

#include "engine/loop/driver.h"

/* The move is the turn's decision, and the driver has the operation and its content. It takes
 * the turn's spool. */
void ow_move_start(struct ow_driver *driver, struct ow_turn *turn);

/* Only once the routes are gone, so that no callback can come. */
void ow_moves_drop(struct ow_driver *driver);
