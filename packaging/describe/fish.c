/* Completion for fish: a line for each command, and for each of its options and operands. */
#include <string.h>

#include "describe.h"
#include "hint.h"

static const char helpers[] =
    "function __onceward_runs --argument-names name\n"
    "    set -l words (commandline -opc)\n"
    "    test \"$words[2]\" = $name; and not contains -- -- $words\n"
    "end\n\n"
    "function __onceward_at_operand --argument-names name position comparison\n"
    "    set -l words (commandline -opc)\n"
    "    test \"$words[2]\" = $name; or return\n"
    "    set -l previous $name\n"
    "    for word in $words[3..]\n"
    "        if not string match -q -- '-*' $word; and not __onceward_takes_value $previous\n"
    "            set position (math $position - 1)\n"
    "        end\n"
    "        set previous $word\n"
    "    end\n"
    "    test $position $comparison 0\n"
    "end\n\n"
    "function __onceward_program\n"
    "    set -l words (commandline -opc)\n"
    "    if set -l dashes (contains -i -- -- $words)\n"
    "        set -e words[1..$dashes]\n"
    "        complete -C (string join -- ' ' (string escape -- $words) (commandline -ct))\n"
    "    else\n"
    "        echo --\n"
    "    end\n"
    "end\n\n"
    "complete -c onceward -f\n"
    "complete -c onceward -n __fish_is_first_arg -l help -d 'List the commands'\n"
    "complete -c onceward -n __fish_is_first_arg -l version -d 'Show the version'\n";

static void end_with_description(struct ow_text *script, const char *description)
{
    ow_text_add(script, " -d '");
    for (const char *at = description; *at; at++)
        ow_text_printf(script, "%s%c", strchr("'\\", *at) ? "\\" : "", *at);
    ow_text_add(script, "'\n");
}

static void add_hint(struct ow_text *script, const struct ow_hint *hint)
{
    static const char *const flags[] = {[OW_HINT_NONE] = " -f",
                                        [OW_HINT_FILE] = " -F",
                                        [OW_HINT_FILES] = " -F",
                                        [OW_HINT_FOLDER] = " -f -a '(__fish_complete_directories)'",
                                        [OW_HINT_PROGRAM] = " -a '(__onceward_program)'"};
    if (hint->kind == OW_HINT_WORDS)
        ow_text_printf(script, " -f -a '%s'", hint->words);
    else
        ow_text_add(script, flags[hint->kind]);
}

static void add_command(struct ow_text *script, const struct ow_command *command)
{
    struct ow_hint hint;
    ow_text_printf(script, "\ncomplete -c onceward -n __fish_is_first_arg -a %s", command->name);
    end_with_description(script, command->summary);
    for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++) {
        const struct ow_option_row *row = &ow_options[option];
        if (!ow_describes_option(command, option))
            continue;
        ow_text_printf(script, "complete -c onceward -n '__onceward_runs %s' -l %s", command->name,
                       row->name + strlen("--"));
        if (row->value) {
            hint = ow_hint_for_value(row->value);
            ow_text_add(script, " -r");
            add_hint(script, &hint);
        }
        end_with_description(script, ow_command_option_help(command, option));
    }
    for (size_t i = 0; ow_hint_for_operand(command, i, &hint); i++) {
        if (hint.kind == OW_HINT_PROGRAM)
            ow_text_printf(script, "complete -c onceward -n '__fish_seen_subcommand_from %s'",
                           command->name);
        else
            ow_text_printf(script, "complete -c onceward -n '__onceward_at_operand %s %zu %s'",
                           command->name, i, hint.kind == OW_HINT_FILES ? "-le" : "-eq");
        add_hint(script, &hint);
        ow_text_add(script, "\n");
    }
}

void ow_describe_for_fish(struct ow_text *script)
{
    ow_text_add(script, "function __onceward_takes_value\n    contains -- $argv[1]");
    for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++)
        if (ow_options[option].value)
            ow_text_printf(script, " %s", ow_options[option].name);
    ow_text_add(script, "\nend\n\n");
    ow_text_add(script, helpers);
    for (const struct ow_command *command = ow_commands; command->name; command++)
        if (command->summary)
            add_command(script, command);
}
