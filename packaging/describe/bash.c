/* Completion for bash, with the helpers of the bash-completion package. */
#include "describe.h"
#include "hint.h"

static const char walk[] =
    "_onceward() {\n"
    "    local cur prev words cword split options operands value i position=0\n"
    "    _init_completion -s || return\n"
    "    if ((cword == 1)); then\n"
    "        _onceward_command help\n"
    "        _onceward_offer \"${operands[0]} --help --version\"\n"
    "        return\n"
    "    fi\n"
    "    _onceward_command \"${words[1]}\"\n"
    "    for ((i = 2; i < cword; i++)); do\n"
    "        if [[ ${words[i]} == -- && ${operands[0]-} == @program ]]; then\n"
    "            _command_offset $((i + 1))\n"
    "            return\n"
    "        elif [[ ${words[i]} != -* ]] && ! _onceward_option \"${words[i - 1]}\"; then\n"
    "            [[ ${operands[position]-} == @files ]] || position=$((position + 1))\n"
    "        fi\n"
    "    done\n"
    "    if _onceward_option \"$prev\"; then\n"
    "        _onceward_offer \"$value\"\n"
    "    elif [[ $cur == -* || $position -ge ${#operands[@]} ]]; then\n"
    "        _onceward_offer \"$options\"\n"
    "    else\n"
    "        _onceward_offer \"${operands[position]}\"\n"
    "    fi\n"
    "}\n\n"
    "_onceward_offer() {\n"
    "    case $1 in\n"
    "    @file | @files) _filedir ;;\n"
    "    @folder) _filedir -d ;;\n"
    "    @program) _onceward_offer -- ;;\n"
    "    *) mapfile -t COMPREPLY < <(compgen -W \"$1\" -- \"$cur\") ;;\n"
    "    esac\n"
    "}\n\n";

static void add_hint(struct ow_text *script, const struct ow_hint *hint)
{
    static const char *const kinds[] = {
        [OW_HINT_NONE] = "",          [OW_HINT_FILE] = "@file", [OW_HINT_FILES] = "@files",
        [OW_HINT_FOLDER] = "@folder", [OW_HINT_WORDS] = "",     [OW_HINT_PROGRAM] = "@program"};
    ow_text_printf(script, "'%s%s'", kinds[hint->kind], hint->words);
}

static void add_commands(struct ow_text *script)
{
    ow_text_add(script, "_onceward_command() {\n    case $1 in\n");
    for (const struct ow_command *command = ow_commands; command->name; command++) {
        if (!command->summary)
            continue;
        ow_text_printf(script, "    %s) options='", command->name);
        for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++)
            if (ow_describes_option(command, option))
                ow_text_printf(script, "%s ", ow_options[option].name);
        ow_text_add(script, "' operands=(");
        struct ow_hint hint;
        for (size_t i = 0; ow_hint_for_operand(command, i, &hint); i++) {
            ow_text_add(script, i ? " " : "");
            add_hint(script, &hint);
        }
        ow_text_add(script, ") ;;\n");
    }
    ow_text_add(script, "    *) options='' operands=() ;;\n    esac\n}\n\n");
}

static void add_options(struct ow_text *script)
{
    ow_text_add(script, "# Fails unless it takes a value.\n_onceward_option() {\n    case $1 in\n");
    for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++) {
        if (!ow_options[option].value)
            continue;
        struct ow_hint hint = ow_hint_for_value(ow_options[option].value);
        ow_text_printf(script, "    %s) value=", ow_options[option].name);
        add_hint(script, &hint);
        ow_text_add(script, " ;;\n");
    }
    ow_text_add(script, "    *) return 1 ;;\n    esac\n}\n\n");
}

void ow_describe_for_bash(struct ow_text *script)
{
    ow_text_add(script, "# shellcheck shell=bash disable=SC2034\n\n");
    ow_text_add(script, walk);
    add_commands(script);
    add_options(script);
    ow_text_add(script, "complete -F _onceward onceward\n");
}
