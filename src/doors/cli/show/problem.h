/* Refusals and errors: on standard error, or with --json as a problem on standard output. */
#pragma once

#include "doors/cli/cli.h"

/* Both return the exit status that goes with it. */
enum ow_exit ow_show_error(const struct ow_cli *cli, const struct ow_error *err);
enum ow_exit ow_show_problem(const struct ow_cli *cli, const json_t *problem);

enum ow_exit ow_exit_of_code(enum ow_code code);
enum ow_exit ow_exit_of_problem(const json_t *problem);

/* A new problem: this process cannot tell what became of its request, because of `cause`. Its
 * `next` has the safe commands. `id` is that of the operation, or NULL if that is not known. */
json_t *ow_problem_outcome_unknown(const struct ow_cli *cli, const char *cause, const char *id);
