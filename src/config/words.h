/* Reads `words`: those by which calls of tools are compared. */
#pragma once

#include "config/config.h"

struct ow_loader;
struct ow_setting;

/* Adds to the lists. `setting` may be NULL. */
void ow_read_words(struct ow_loader *loader, const struct ow_setting *setting,
                   struct ow_vocabulary *words);
