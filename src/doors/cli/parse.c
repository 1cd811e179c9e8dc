#include "doors/cli/parse.h"

#include <getopt.h>
#include <string.h>

#include "base/words.h"
#include "doors/cli/command.h"

enum { FOUND_OPERAND = 1, FOUND_OPTION = 256 }; /* What getopt_long() returns. */

/* Every command accepts the last few, so that a script can pass them to all alike. */
static bool accepts(const struct ow_command *command, enum ow_option option)
{
    return ow_command_uses(command, option) || option == OW_OPTION_HELP ||
           option == OW_OPTION_JSON || option == OW_OPTION_CONFIG || option == OW_OPTION_LEDGER;
}

/* OW_OPTION_COUNT if there is none. */
static enum ow_option option_named(const char *name)
{
    enum ow_option option = 0;
    while (option < OW_OPTION_COUNT && !ow_same(ow_options[option].name, name))
        option++;
    return option;
}

/* The accepted option that `name` is, or may be a slip for; or NULL. */
static const char *nearest_option(const struct ow_command *command, const char *name)
{
    const char *names[OW_OPTION_COUNT + 1] = {0};
    size_t count = 0;
    for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++)
        if (accepts(command, option))
            names[count++] = ow_options[option].name;
    return ow_word_nearest(names, name);
}

static enum ow_code refuse_option(const struct ow_command *command, const char *name,
                                  struct ow_error *err)
{
    const char *nearest = nearest_option(command, name);
    if (option_named(name) != OW_OPTION_COUNT)
        return ow_fail(err, OW_INVALID, "%s does not apply to %s; see: onceward help %s", name,
                       command->name, command->name);
    if (nearest)
        return ow_fail(err, OW_INVALID, "%s has no option %s; did you mean \"%s\"?", command->name,
                       name, nearest);
    return ow_fail(err, OW_INVALID, "%s has no option %.60s; see: onceward help %s", command->name,
                   name, command->name);
}

/* `word` is what getopt_long() read, and `found` what it made of it. The name must be whole: an
 * abbreviation would change its meaning with the next new option. */
static enum ow_code add_option(struct ow_cli *cli, const char *word, int found,
                               struct ow_error *err)
{
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    enum ow_option option = ow_same(word, "-h") ? OW_OPTION_HELP : option_named(name);
    if (option == OW_OPTION_COUNT || !accepts(cli->command, option))
        return refuse_option(cli->command, name, err);

    const struct ow_option_row *row = &ow_options[option];
    if (found == '?')
        return ow_fail(err, OW_INVALID, "%s takes no value", name);
    const char *value = row->value && found == FOUND_OPTION ? optarg : "";
    bool took_next_option = !strchr(word, '=') && option_named(value) != OW_OPTION_COUNT;
    if (found == ':' || took_next_option || (row->value && !*value && !row->may_be_empty))
        return ow_fail(err, OW_INVALID, "%s needs a value: %s %s", name, name, row->value);
    if (cli->options[option] && row->value && !row->repeats)
        return ow_fail(err, OW_INVALID, "%s is given twice; keep one", name);

    if (!cli->options[option])
        cli->options[option] = json_array();
    json_array_append_new(cli->options[option], json_string(value));
    return OW_OK;
}

/* For a word of a program that no "--" precedes. A wrong guess could change the id or the ledger,
 * and so repeat an effect. */
static enum ow_code check_not_ours(const struct ow_command *command, const char *word,
                                   struct ow_error *err)
{
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (ow_same(word, "--") || ow_same(word, "-h") ||
        (ow_starts_with(word, "--") && nearest_option(command, name)))
        return ow_fail(err, OW_INVALID,
                       "%s may be meant for onceward or for the command; write onceward's options "
                       "first, and then put -- before the command",
                       name);
    return OW_OK;
}

static enum ow_code read_words(struct ow_cli *cli, int count, struct ow_error *err)
{
    struct option known[OW_OPTION_COUNT + 1] = {{0}};
    for (size_t i = 0; i < OW_OPTION_COUNT; i++)
        known[i] = (struct option){.name = ow_options[i].name + strlen("--"),
                                   .has_arg = ow_options[i].value ? required_argument : no_argument,
                                   .val = FOUND_OPTION};
    bool is_in_program = false;
    while (!is_in_program) {
        const char *word = cli->words[optind];
        /* "-" keeps the words in their order, and ":" leaves the messages to us. */
        int found = getopt_long(count, cli->words, "-:h", known, NULL);
        if (found == -1)
            break;
        if (found == FOUND_OPERAND)
            json_array_append_new(cli->operands, json_string(word));
        else if (add_option(cli, word, found, err) != OW_OK)
            return err->code;
        is_in_program = found == FOUND_OPERAND && ow_command_runs_program(cli->command);
    }
    for (int i = optind; i < count; i++) {
        if (is_in_program && check_not_ours(cli->command, cli->words[i], err) != OW_OK)
            return err->code;
        json_array_append_new(cli->operands, json_string(cli->words[i]));
    }
    return OW_OK;
}

static enum ow_code check_whole(const struct ow_cli *cli, struct ow_error *err)
{
    const struct ow_command *command = cli->command;
    size_t count = json_array_size(cli->operands);
    enum ow_option lacking = 0;
    while (lacking < OW_OPTION_COUNT &&
           (cli->options[lacking] || !(command->needs & OW_OPTION_BIT(lacking))))
        lacking++;

    struct ow_text usage = {0};
    ow_text_add_usage(&usage, command);
    enum ow_code code = OW_OK;
    if (count < command->operands_min)
        code = ow_fail(err, OW_INVALID, "%s needs %s; usage: %s", command->name, command->operands,
                       usage.bytes);
    else if (count > command->operands_max)
        code = ow_fail(err, OW_INVALID, "\"%.60s\" is one word too many; usage: %s",
                       ow_cli_operand(cli, command->operands_max), usage.bytes);
    else if (lacking < OW_OPTION_COUNT)
        code = ow_fail(err, OW_INVALID, "%s needs %s; usage: %s", command->name,
                       ow_options[lacking].name, usage.bytes);
    ow_text_free(&usage);
    return code;
}

static enum ow_code find_command(struct ow_cli *cli, struct ow_error *err)
{
    const char *name = cli->words[0];
    if (ow_same(name, "--help") || ow_same(name, "-h"))
        name = "help";
    else if (ow_same(name, "--version"))
        name = "version";
    else if (name[0] == '-')
        return ow_fail(err, OW_INVALID,
                       "%.60s is no command, and options follow the command; see: onceward help",
                       name);
    return ow_command_find(name, &cli->command, err);
}

enum ow_code ow_cli_parse(struct ow_cli *cli, int count, struct ow_error *err)
{
    for (int i = 0; i < count && !ow_same(cli->words[i], "--"); i++)
        cli->wants_json |= ow_same(cli->words[i], ow_options[OW_OPTION_JSON].name);
    for (int i = 0; i < count; i++) {
        size_t length = strlen(cli->words[i]);
        if (ow_utf8_prefix(cli->words[i], length) < length)
            return ow_fail(err, OW_INVALID, "the argument \"%.60s\" is not UTF-8 text",
                           cli->words[i]);
    }
    if (find_command(cli, err) != OW_OK || read_words(cli, count, err) != OW_OK)
        return err->code;
    return cli->options[OW_OPTION_HELP] ? OW_OK : check_whole(cli, err);
}
