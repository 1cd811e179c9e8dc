/* The drivers that found no free slot (transactions/transaction.h) wait in a queue, with nothing
 * recorded but their acceptance. */
#pragma once

#include "engine/loop/internal.h"

struct ow_driver;

/* Gives the engine its slots and queues. */
void ow_slots_make(struct ow_engine *engine);

/* Gives the driver a slot and a turn, now or when one is free. */
void ow_slot_seek(struct ow_driver *driver);
void ow_slot_stop_seeking(struct ow_driver *driver);

/* The first driver in its queue gets it. Accepts NULL. */
void ow_slot_give_back(struct ow_engine *engine, struct ow_slots *slots);
