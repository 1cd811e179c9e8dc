/* Completion for zsh: each command is one call of _arguments. */
#include <string.h>

#include "describe.h"
#include "hint.h"

/* As a field of a specification. */
static void add_field(struct ow_text *specification, const char *text)
{
    for (const char *at = text; *at; at++)
        ow_text_printf(specification, "%s%c", strchr("[]:\\$`", *at) ? "\\" : "", *at);
}

static void add_hint(struct ow_text *specification, const struct ow_hint *hint)
{
    static const char *const actions[] = {[OW_HINT_NONE] = " ",
                                          [OW_HINT_FILE] = "_files",
                                          [OW_HINT_FILES] = "_files",
                                          [OW_HINT_FOLDER] = "_files -/",
                                          [OW_HINT_PROGRAM] = "_normal"};
    ow_text_add(specification, ":");
    add_field(specification, hint->name);
    if (hint->kind == OW_HINT_WORDS)
        ow_text_printf(specification, ":(%s)", hint->words);
    else
        ow_text_printf(specification, ":%s", actions[hint->kind]);
}

/* Empties `specification`. */
static void add_argument(struct ow_text *script, struct ow_text *specification)
{
    ow_text_add(script, " \\\n        ");
    ow_text_add_shell_word(script, specification->bytes);
    ow_text_free(specification);
}

static void add_command(struct ow_text *script, const struct ow_command *command)
{
    struct ow_text specification = {0};
    struct ow_hint hint;
    ow_text_printf(script, "%s)\n    _arguments -S", command->name);
    for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++) {
        const struct ow_option_row *row = &ow_options[option];
        if (!ow_describes_option(command, option))
            continue;
        ow_text_printf(&specification, "%s%s%s[", row->repeats ? "*" : "", row->name,
                       row->value ? "=" : "");
        add_field(&specification, ow_command_option_help(command, option));
        ow_text_add(&specification, "]");
        if (row->value) {
            hint = ow_hint_for_value(row->value);
            add_hint(&specification, &hint);
        }
        add_argument(script, &specification);
    }
    for (size_t i = 0; ow_hint_for_operand(command, i, &hint); i++) {
        if (hint.kind == OW_HINT_PROGRAM)
            ow_text_add(&specification, "*::");
        else if (hint.kind == OW_HINT_FILES)
            ow_text_add(&specification, "*");
        add_hint(&specification, &hint);
        add_argument(script, &specification);
    }
    ow_text_add(script, "\n    ;;\n");
}

void ow_describe_for_zsh(struct ow_text *script)
{
    ow_text_add(script, "#compdef onceward\n\n"
                        "if ((CURRENT == 2)); then\n"
                        "    local -a choices=(\n"
                        "        '--help:List the commands'\n"
                        "        '--version:Show the version'\n");
    for (const struct ow_command *command = ow_commands; command->name; command++) {
        if (!command->summary)
            continue;
        char *choice = ow_format("%s:%s", command->name, command->summary);
        ow_text_add(script, "        ");
        ow_text_add_shell_word(script, choice);
        ow_text_add(script, "\n");
        free(choice);
    }
    ow_text_add(script, "    )\n"
                        "    _describe command choices\n"
                        "    return\n"
                        "fi\n\n"
                        "local curcontext=${curcontext%:*:*}:onceward-$words[2]:\n"
                        "shift words\n"
                        "((CURRENT--))\n"
                        "case $words[1] in\n");
    for (const struct ow_command *command = ow_commands; command->name; command++)
        if (command->summary)
            add_command(script, command);
    ow_text_add(script, "esac\n");
}
