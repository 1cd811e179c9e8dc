/* Parts one text into its credentials and the rest. */
#pragma once

#include "config/template/tree.h"

/* Adds the credentials in `setting` to the loader's secrets, and returns what is left for the plan:
 * NULL if nothing is. It is the same whether a value was written out or came from ${NAME}.
 * `is_credential` says that the text's name means one. */
const json_t *ow_text_plan(struct ow_loader *loader, const struct ow_setting *setting,
                           const struct ow_template *compiled, bool is_credential);

/* The text of a setting that has no placeholders, less its credentials. */
const char *ow_public_text(struct ow_loader *loader, const struct ow_setting *setting);

/* The same as a plan has it: also less a path that only looks like a webhook's. */
const char *ow_planned_text(struct ow_loader *loader, const struct ow_setting *setting);
