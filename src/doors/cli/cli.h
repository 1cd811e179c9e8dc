/* The command line. It only translates: words into one request, and the reply into text and an exit
 * status. To add a command, give it a row in command.c and its options rows in option.c. */
#pragma once

#include "base/error.h"
#include "config/config.h"
#include "doors/cli/option.h"
#include "doors/cli/show/terminal.h"

enum ow_exit {
    OW_EXIT_OK,
    OW_EXIT_INTERNAL,
    OW_EXIT_INVALID,
    OW_EXIT_CONFLICT,
    OW_EXIT_DENIED,
    OW_EXIT_ENDED,
    OW_EXIT_OPEN,
    OW_EXIT_UNKNOWN,
};

/* One run of the program. */
struct ow_cli {
    char **words;  /* As typed after the program's name; ends with NULL. */
    char *program; /* The absolute path of onceward. */
    const struct ow_command *command;
    json_t *operands;                 /* A list of strings. */
    json_t *options[OW_OPTION_COUNT]; /* The values of each; NULL if it was not given. */
    bool wants_json;
    bool was_interrupted;     /* A line has heard a signal, so no later one asks anything. */
    const char *guard;        /* See struct ow_config_source. */
    struct ow_config *config; /* NULL until ow_cli_configure(). */
    struct ow_terminal out;
    struct ow_terminal notes; /* Standard error. */
};

enum ow_exit ow_cli_main(int count, char **words);

/* NULL if it was not given; "" for an option that takes no value. */
const char *ow_cli_option(const struct ow_cli *cli, enum ow_option option);
const char *ow_cli_operand(const struct ow_cli *cli, size_t index);

/* For a door whose one name stands for all its uses: with no ledger or configuration named, it
 * keeps the ledger that it first used. One that is named does not replace that. */
enum ow_code ow_cli_configure_steadily(struct ow_cli *cli, const char *name, struct ow_error *err);

/* Loads `cli->config`, unless it is loaded. */
enum ow_code ow_cli_configure(struct ow_cli *cli, struct ow_error *err);
