/* What the two admissions of a relayed operation share: relay_by_id.c and relay_by_likeness.c. Once
 * it is known which operation a request is, a turn does the rest. */
#pragma once

#include "engine/transactions/requests.h"

/* A client cannot wait in line, so its slot is taken before anything is written. */
enum ow_code ow_relay_take_slot(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_error *err);

/* Reopens the turn's operation, or makes one. */
void ow_relay_open(const struct ow_transaction *tx, struct ow_turn *turn,
                   const struct ow_identity *identity, struct ow_entry accepted);

/* Takes the turn of a call that was made before, and reads the answer that stands after it. */
enum ow_code ow_relay_report(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err);

bool ow_relay_can_be_looked_for(const struct ow_transaction *tx,
                                const struct ow_operation *earlier);

/* The turn is an earlier call's, and must not be sent with what the new one has brought. */
void ow_relay_set_client_aside(struct ow_turn *turn);

enum ow_code ow_relay_look_first(struct ow_transaction *tx, struct ow_turn *turn, const char *by,
                                 struct ow_error *err);

void ow_relay_resume(const struct ow_transaction *tx, struct ow_operation *operation);
