#include "doors/cli/help.h"

#include <string.h>

enum { NAME_COLUMNS = 15, OPTION_COLUMNS = 23, GAP_COLUMNS = 2 };

const char ow_purpose[] = "onceward gives each action an id, finds out what happened after a "
                          "time-out, and never sends it again on a guess.";

const char *const ow_exit_meanings[] = {
    [OW_EXIT_OK] = "complete",
    [OW_EXIT_INTERNAL] = "the ledger, the server or this machine failed",
    [OW_EXIT_INVALID] = "wrong usage, configuration or input, or not found",
    [OW_EXIT_CONFLICT] = "id reused, version mismatch, held, or wrong state",
    [OW_EXIT_DENIED] = "denied or forbidden",
    [OW_EXIT_ENDED] = "ended otherwise, without completing",
    [OW_EXIT_OPEN] = "still open, or a check fails",
    [OW_EXIT_UNKNOWN] = "the outcome is unknown, or an attempt is still out",
    NULL,
};

void ow_help_overview(const struct ow_terminal *terminal)
{
    ow_print_wrapped(terminal, OW_PLAIN, 0, ow_purpose);
    ow_print_heading(terminal, "Usage");
    ow_print_line(terminal, OW_PLAIN, "  onceward COMMAND [OPTIONS]");
    ow_print_line(terminal, OW_PLAIN, "  onceward --version");
    for (const struct ow_command *command = ow_commands; command->name; command++) {
        if (command->group)
            ow_print_heading(terminal, command->group);
        if (!command->summary)
            continue;
        ow_print(terminal, OW_COMMAND, "  %-*s", NAME_COLUMNS - 2, command->name);
        ow_print_wrapped(terminal, OW_PLAIN, NAME_COLUMNS, command->summary);
    }
    ow_print_heading(terminal, "Exit status");
    for (size_t status = 0; ow_exit_meanings[status]; status++)
        ow_print_line(terminal, OW_PLAIN, "  %zu  %s", status, ow_exit_meanings[status]);
    ow_print_heading(terminal, "Start with");
    ow_print_line(terminal, OW_COMMAND, "  onceward publish post.md");
}

static void print_option(const struct ow_terminal *terminal, const struct ow_command *command,
                         enum ow_option option)
{
    const struct ow_option_row *row = &ow_options[option];
    char *form = ow_format("  %s %s", row->name, row->value ? row->value : "");
    char *help = ow_format("%s%s", ow_command_option_help(command, option),
                           row->repeats ? " (may be repeated)" : "");
    if (strlen(form) + GAP_COLUMNS <= OPTION_COLUMNS) {
        ow_print(terminal, OW_COMMAND, "%-*s", OPTION_COLUMNS, form);
    } else {
        ow_print_line(terminal, OW_COMMAND, "%s", form);
        ow_print(terminal, OW_PLAIN, "%*s", OPTION_COLUMNS, "");
    }
    ow_print_wrapped(terminal, OW_PLAIN, OPTION_COLUMNS, help);
    free(help);
    free(form);
}

void ow_help_command(const struct ow_terminal *terminal, const struct ow_command *command)
{
    struct ow_text text = {0};
    if (command->summary)
        ow_text_printf(&text, "%s. ", command->summary);
    ow_text_add(&text, command->description);
    ow_print_wrapped(terminal, OW_PLAIN, 0, text.bytes);
    ow_text_free(&text);

    ow_print_heading(terminal, "Usage");
    ow_text_add_usage(&text, command);
    ow_print_line(terminal, OW_PLAIN, "  %s", text.bytes);
    ow_text_free(&text);

    if (command->needs || command->takes)
        ow_print_heading(terminal, "Options");
    for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++)
        if (ow_command_uses(command, option))
            print_option(terminal, command, option);

    if (command->examples[0])
        ow_print_heading(terminal, "Examples");
    for (size_t i = 0; i < OW_EXAMPLES_MAX && command->examples[i]; i++)
        ow_print_line(terminal, OW_PLAIN, "  onceward %s", command->examples[i]);
}
