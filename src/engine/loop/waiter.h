/* The listeners that wait on a driver's operation. */
#pragma once

#include "engine/loop/driver.h"

void ow_waiter_add(struct ow_driver *driver, const struct ow_listener *listener,
                   const struct ow_turn *turn);

/* Whether any of them is still willing to wait for a new move. */
bool ow_waiters_have_time(const struct ow_driver *driver);

/* Tells each the new evidence, and gives the record to those whose wait is over. */
void ow_waiters_answer(struct ow_driver *driver);

void ow_waiters_refuse(struct ow_driver *driver, const struct ow_error *err);

/* With no reply. */
void ow_waiters_drop(struct ow_driver *driver);
