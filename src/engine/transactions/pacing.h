/* Keeps turns to the pace of their destination; see core/pace.h. A relayed operation has none: its
 * client does its own waiting. */
#pragma once

#include "engine/transactions/turn.h"

/* Turns the move into a wait if the destination may not be asked now. */
enum ow_code ow_pace_turn(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err);

enum ow_code ow_pace_count_send(struct ow_transaction *tx, const struct ow_turn *turn,
                                struct ow_error *err);

/* Takes note of what a send, a lookup, a poll or a check came to. */
enum ow_code ow_pace_hear(struct ow_transaction *tx, const struct ow_turn *turn,
                          const struct ow_entry *news, struct ow_error *err);
