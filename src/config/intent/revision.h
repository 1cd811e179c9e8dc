/* Reads the intents that withdraw or rename the subjects of another. */
#pragma once

#include "config/template/compile.h"
#include "core/intent.h"

/* The intent that the `withdraws` or `renames` of `setting` names, among those from `first` to the
 * one before `intent`; NULL if it has neither. */
const struct ow_intent *ow_read_base(struct ow_loader *loader, const struct ow_setting *setting,
                                     const struct ow_intent *first, const struct ow_intent *intent);

/* It is its base, done again under another subject. */
void ow_read_renaming(struct ow_loader *loader, const struct ow_setting *setting,
                      struct ow_intent *intent);

/* Gives one whose steps are read the rest, from its base. */
void ow_complete_withdrawal(struct ow_loader *loader, const struct ow_setting *setting,
                            struct ow_intent *intent);
