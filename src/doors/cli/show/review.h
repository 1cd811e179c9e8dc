/* A review, for the person who is to approve: all of it, with nothing that cannot be seen. */
#pragma once

#include "doors/cli/cli.h"

/* With --json, the document itself. */
void ow_show_review(const struct ow_cli *cli, json_t *review);

/* Of a review's `previous`, which may be NULL. */
void ow_show_difference(const struct ow_terminal *out, const json_t *previous);

/* Of ow_diff(). */
void ow_show_runs(const struct ow_terminal *out, const json_t *runs);
