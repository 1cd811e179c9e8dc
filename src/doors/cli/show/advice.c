#include "doors/cli/show/advice.h"

#include <string.h>

#include "base/json.h"
#include "config/credentials.h"
#include "doors/cli/command.h"

#define LEAD_IN ": "
#define PROGRAM "onceward "

enum { INDENT = 2 };

static const enum ow_option carried[] = {OW_OPTION_SERVER, OW_OPTION_CA_FILE, OW_OPTION_CONFIG,
                                         OW_OPTION_LEDGER};

/* The command that ends `line`, or NULL. `*start` is where its words begin. */
static const struct ow_command *command_in(const char *line, const char **start)
{
    const char *found = strstr(line, LEAD_IN PROGRAM);
    if (!found)
        return NULL;
    *start = found + strlen(LEAD_IN);
    const char *word = *start + strlen(PROGRAM);
    char *name = ow_must(strndup(word, strcspn(word, " ")));
    const struct ow_command *command = ow_command_named(name);
    free(name);
    return command;
}

static void add_carried_options(struct ow_text *text, const struct ow_cli *cli,
                                const struct ow_command *command)
{
    for (size_t i = 0; i < OW_COUNT(carried); i++) {
        const char *value = ow_cli_option(cli, carried[i]);
        if (value && ow_command_uses(command, carried[i])) {
            ow_text_printf(text, " %s ", ow_options[carried[i]].name);
            char *shown = ow_without_url_password(value);
            ow_text_add_shell_word(text, shown);
            free(shown);
        }
    }
}

static void add_adapted_line(struct ow_text *text, const struct ow_cli *cli, const char *line)
{
    const char *start = NULL;
    const struct ow_command *command = command_in(line, &start);
    if (!command) {
        ow_text_add(text, line);
        return;
    }
    const char *rest = start + strlen(PROGRAM) + strlen(command->name);
    /* An id may start with a dash. Then it and the other operands go last, after "--". */
    size_t count = ow_same(command->operands, "[ID]") ? 1 : command->operands_min;
    bool hides_operands = count > 0 && ow_starts_with(rest, " -");
    size_t operands = 0;
    for (size_t i = 0; hides_operands && i < count && rest[operands]; i++)
        operands += 1 + strcspn(rest + operands + 1, " ");

    ow_text_add_bytes(text, line, (size_t)(rest - line));
    ow_text_add(text, rest + operands);
    add_carried_options(text, cli, command);
    if (hides_operands)
        ow_text_printf(text, " --%.*s", (int)operands, rest);
}

char *ow_advice_adapt(const struct ow_cli *cli, const char *advice)
{
    struct ow_text adapted = {0};
    char *lines = ow_copy(advice);
    for (char *rest = lines; rest;) {
        add_adapted_line(&adapted, cli, strsep(&rest, "\n"));
        ow_text_add(&adapted, rest ? "\n" : "");
    }
    free(lines);
    return ow_text_take(&adapted);
}

void ow_advice_adapt_member(const struct ow_cli *cli, json_t *document, const char *key)
{
    const char *advice = ow_json_text(document, key);
    if (!advice)
        return;
    char *adapted = ow_advice_adapt(cli, advice);
    ow_json_set_text(document, key, adapted);
    free(adapted);
}

void ow_show_advice(const struct ow_terminal *terminal, size_t indent, const char *advice)
{
    char *lines = ow_copy(advice);
    for (char *rest = lines; rest;) {
        char *line = strsep(&rest, "\n");
        const char *start = NULL;
        bool has_command = command_in(line, &start) != NULL;
        if (has_command)
            line[start - line - 1] = '\0';
        ow_print_wrapped(terminal, OW_PLAIN, indent, line);
        if (has_command)
            ow_print_line(terminal, OW_COMMAND, "%*s%s", (int)indent + INDENT, "", start);
        if (rest)
            ow_print_padded(terminal, OW_PLAIN, indent, "");
    }
    free(lines);
}

void ow_show_next(const struct ow_cli *cli, const struct ow_terminal *terminal, const char *advice)
{
    char *adapted = ow_advice_adapt(cli, advice);
    ow_print_mark(terminal, OW_COMMAND);
    ow_show_advice(terminal, INDENT, adapted);
    free(adapted);
}
