/* `--header 'Name: value'`. */
#pragma once

#include "doors/cli/cli.h"

/* Adds each to `headers`, with ${VARIABLE} filled in, and what is secret in it to `secrets`. */
enum ow_code ow_cli_headers(const struct ow_cli *cli, json_t *headers, struct ow_secrets *secrets,
                            struct ow_error *err);
