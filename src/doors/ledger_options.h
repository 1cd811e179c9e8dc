/* An assistant's client starts onceward in a folder and an environment of its own, so a command
 * that is meant for a person must say where the ledger is. */
#pragma once

#include "base/text.h"
#include "config/config.h"

/* Adds the options that lead to this ledger from anywhere, each with a space before it. */
void ow_text_add_ledger_options(struct ow_text *text, const struct ow_config *config);
