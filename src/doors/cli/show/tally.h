/* A report on many articles, each of which has one of a few outcomes. */
#pragma once

#include "doors/cli/show/terminal.h"

struct ow_tally_row {
    const char *name; /* As in an article's `outcome`. NULL ends the table. */
    const char *words;
    enum ow_style style;
    bool is_only_counted;
};

/* A new {counts, articles}. Each article has its `outcome` and `subject`, and may have a `file`,
 * `url`, `detail`, `checks` and `difference`. */
json_t *ow_tally_of(const struct ow_tally_row *rows, json_t *articles);

void ow_show_tally(const struct ow_terminal *out, const struct ow_tally_row *rows,
                   const json_t *tally);
