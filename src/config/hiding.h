/* Finds credentials in what no configuration describes: the environment, a tool call's arguments
 * and a step's result. They are known by their names, or by those of the fields that they are typed
 * into. */
#pragma once

#include "config/config.h"

void ow_credentials_of_environment(struct ow_secrets *found);

/* Hides them in place, and adds them to `found`. */
void ow_credentials_hide_in_arguments(json_t *arguments, struct ow_secrets *found);

/* Moves them from `result` to `taken`, which may be NULL, and leaves OW_HIDDEN in their place. The
 * keys of `needed`, which may be NULL too, are spared. */
void ow_credentials_take_from_result(json_t *result, const json_t *needed, json_t *taken);

/* Hides what a wrapped tool echoes in its `result` fields. The environment's credentials may be
 * ordinary words, so they stay in the fields that a check reads, which `needed` names. Either
 * object may be NULL. */
void ow_credentials_hide_in_result(const struct ow_config *config, const json_t *needed,
                                   json_t *result);
