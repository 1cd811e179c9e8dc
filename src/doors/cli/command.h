/* The table of commands, which drives both parsing and help. */
#pragma once

#include "doors/cli/cli.h"

enum { OW_EXAMPLES_MAX = 3 };

struct ow_command {
    const char *name;  /* NULL ends the table. */
    const char *group; /* Starts a new heading in the overview; may be NULL. */
    const char *operands;
    size_t operands_min;
    size_t operands_max;
    const char *summary; /* NULL leaves it out of the overview and of suggestions. */
    const char *description;
    const char *examples[OW_EXAMPLES_MAX];
    ow_option_set needs;
    ow_option_set takes;
    const char *option_help[OW_OPTION_COUNT]; /* Where the option's own does not fit. */
    enum ow_exit (*run)(struct ow_cli *cli);
};

extern const struct ow_command ow_commands[];

/* NULL if there is none. */
const struct ow_command *ow_command_named(const char *name);

/* The same, but OW_INVALID suggests the likely word. */
enum ow_code ow_command_find(const char *name, const struct ow_command **out, struct ow_error *err);

/* Whether the option means something to the command. */
bool ow_command_uses(const struct ow_command *command, enum ow_option option);

/* Whether its operands are another program's command, which may have options of its own. */
bool ow_command_runs_program(const struct ow_command *command);

const char *ow_command_option_help(const struct ow_command *command, enum ow_option option);

/* Adds "onceward NAME OPERANDS", the options that it needs, and "[OPTIONS]" for the others. */
void ow_text_add_usage(struct ow_text *text, const struct ow_command *command);
