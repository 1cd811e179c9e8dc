/* Finds credentials in what no configuration describes: the environment, a tool call's arguments
 * and a step's result. They are known by their names, or by those of the fields that they are typed
 * into. */
#pragma once

#include "base/secrets.h"

void ow_credentials_of_environment(struct ow_secrets *found);

/* Hides them in place, and adds them to `found`. */
void ow_credentials_hide_in_arguments(json_t *arguments, struct ow_secrets *found);

/* Moves them from `result` to `taken`, which may be NULL, and leaves OW_HIDDEN in their place. The
 * keys of `needed`, which may be NULL too, are spared. */
void ow_credentials_take_from_result(json_t *result, const json_t *needed, json_t *taken);
