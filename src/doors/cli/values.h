/* The values of options that several commands read alike. */
#pragma once

#include "doors/cli/cli.h"

/* Leaves `*duration_ms` as it is unless the option was given. `least_ms` is 0 or 1. */
enum ow_code ow_cli_duration(const struct ow_cli *cli, enum ow_option option, int64_t least_ms,
                             int64_t *duration_ms, struct ow_error *err);

enum ow_code ow_cli_check_name(const struct ow_cli *cli, struct ow_error *err);

/* --wait, or its default. */
enum ow_code ow_cli_wait(const struct ow_cli *cli, int64_t *wait_ms, struct ow_error *err);

/* A client of a server needs no configuration, and uses one only if --config names it. */
enum ow_code ow_cli_limits(struct ow_cli *cli, struct ow_limits *limits, struct ow_error *err);

/* An option that is JSON, @FILE or @-. The caller owns `*out`: NULL if it was not given. */
enum ow_code ow_cli_json(struct ow_cli *cli, enum ow_option option, json_t **out,
                         struct ow_error *err);

/* A new list of the option's values, each split at its commas; NULL if it was not given. */
json_t *ow_cli_words(const struct ow_cli *cli, enum ow_option option);

/* Makes numbers of the words of --not-applied. */
enum ow_code ow_cli_statuses(json_t *words, int lowest, int highest, struct ow_error *err);
