#include "doors/cli/cli.h"

#include <errno.h>
#include <string.h>

#include "base/descriptors.h"
#include "base/platform.h"
#include "config/locate.h"
#include "doors/cli/command.h"
#include "doors/cli/help.h"
#include "doors/cli/parse.h"
#include "doors/cli/show/problem.h"

const char *ow_cli_option(const struct ow_cli *cli, enum ow_option option)
{
    return json_string_value(json_array_get(cli->options[option], 0));
}

const char *ow_cli_operand(const struct ow_cli *cli, size_t index)
{
    return json_string_value(json_array_get(cli->operands, index));
}

static enum ow_code configure(struct ow_cli *cli, bool is_one_off, struct ow_error *err)
{
    const struct ow_config_source source = {.path = ow_cli_option(cli, OW_OPTION_CONFIG),
                                            .ledger = ow_cli_option(cli, OW_OPTION_LEDGER),
                                            .program = cli->program,
                                            .guard = cli->guard,
                                            .is_one_off = is_one_off};
    return cli->config ? OW_OK : ow_config_load(&source, &cli->config, err);
}

enum ow_code ow_cli_configure(struct ow_cli *cli, struct ow_error *err)
{
    return configure(cli, false, err);
}

enum ow_code ow_cli_configure_steadily(struct ow_cli *cli, const char *name, struct ow_error *err)
{
    bool is_named =
        cli->options[OW_OPTION_LEDGER] || ow_named_config(ow_cli_option(cli, OW_OPTION_CONFIG));
    cli->guard = name;
    if (configure(cli, is_named, err) != OW_OK)
        return err->code;
    /* Advice must lead to this ledger, and not to the one that this folder would give. */
    const struct ow_config *config = cli->config;
    if (!is_named && !ow_same(config->ledger_chosen_by, config->path ? config->path : ""))
        cli->options[OW_OPTION_LEDGER] = json_pack("[s]", config->ledger_name);
    return OW_OK;
}

static enum ow_exit run(struct ow_cli *cli, int count)
{
    struct ow_error err;
    if (count <= 0) {
        ow_help_overview(&cli->notes);
        return OW_EXIT_INVALID;
    }
    if (ow_cli_parse(cli, count, &err) != OW_OK)
        return ow_show_error(cli, &err);
    if (cli->options[OW_OPTION_HELP]) {
        ow_help_command(&cli->out, cli->command);
        return OW_EXIT_OK;
    }
    if (!ow_has_descriptors_needed())
        ow_raise_descriptor_limit();
    if (!ow_has_descriptors_needed()) {
        ow_fail(&err, OW_UNAVAILABLE,
                "too many open files: onceward needs %d descriptors to spare; raise `ulimit -n`",
                OW_DESCRIPTORS_NEEDED);
        return ow_show_error(cli, &err);
    }
    cli->program = ow_own_path();
    if (!cli->program) {
        ow_fail(&err, OW_UNAVAILABLE, "cannot find this program's own file: %s", strerror(errno));
        return ow_show_error(cli, &err);
    }
    return cli->command->run(cli);
}

enum ow_exit ow_cli_main(int count, char **words)
{
    struct ow_cli cli = {.words = words + 1,
                         .operands = json_array(),
                         .out = ow_terminal_of(stdout),
                         .notes = ow_terminal_of(stderr)};
    enum ow_exit status = run(&cli, count - 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        ow_print(&cli.notes, OW_BAD, "error: ");
        ow_print_line(
            &cli.notes, OW_PLAIN,
            "cannot write to standard output: %s. The command itself ran, with status %d.",
            strerror(errno), (int)status);
        status = OW_EXIT_INTERNAL;
    }
    for (size_t i = 0; i < OW_OPTION_COUNT; i++)
        json_decref(cli.options[i]);
    json_decref(cli.operands);
    ow_config_free(cli.config);
    free(cli.program);
    return status;
}
