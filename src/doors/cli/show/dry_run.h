/* What a request would do, for people. */
#pragma once

#include "doors/cli/cli.h"

#define OW_DRY_RUN_WORDS "This was a dry run: nothing was recorded or sent."

/* With --json, the document itself. */
void ow_show_dry_run(const struct ow_cli *cli, json_t *dry_run);

/* Its notes and its difference. False if it has no difference. */
bool ow_show_dry_run_details(const struct ow_terminal *out, const json_t *dry_run);
