/* The commands whose work lies wholly in another part of the program. */
#include <fcntl.h>
#include <unistd.h>

#include "article/site/render.h"
#include "article/task.h"
#include "core/relay.h"
#include "doors/api/serve.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/help.h"
#include "doors/cli/show/problem.h"
#include "drill/demo.h"

/* The answer of a command that has nothing else to tell a program. */
static enum ow_exit finish(const struct ow_cli *cli, bool ok)
{
    if (cli->wants_json)
        ow_print_line(&cli->out, OW_PLAIN, "{\"ok\":%s}", ok ? "true" : "false");
    return ok ? OW_EXIT_OK : OW_EXIT_INTERNAL;
}

enum ow_exit ow_run_serve(struct ow_cli *cli)
{
    struct ow_error err;
    bool is_attached = cli->options[OW_OPTION_ATTACHED] != NULL;
    const char *listen = ow_cli_option(cli, OW_OPTION_LISTEN);
    if ((is_attached && ow_cli_configure_steadily(cli, OW_FUNCTIONS, &err) != OW_OK) ||
        ow_cli_configure(cli, &err) != OW_OK)
        return ow_show_error(cli, &err);
    /* By the path that was found, so that a file which has gone is an error. */
    const struct ow_config_source source = {.path = cli->config->path,
                                            .ledger = ow_cli_option(cli, OW_OPTION_LEDGER),
                                            .program = cli->program};
    const struct ow_serve_options options = {cli->program,
                                             is_attached && !listen ? "127.0.0.1:0" : listen,
                                             is_attached, is_attached ? NULL : &source};
    if (ow_serve(NULL, cli->config, &options, &err) != OW_OK)
        return ow_show_error(cli, &err);
    return finish(cli, true);
}

/* Any free port by default, so that the demo gets in no real server's way. */
static enum ow_code serve_demo(void *context, struct event_base *loop,
                               const struct ow_config *config, struct ow_error *err)
{
    const struct ow_cli *cli = context;
    const char *listen = ow_cli_option(cli, OW_OPTION_LISTEN);
    const struct ow_serve_options options = {.program = cli->program,
                                             .listen = listen ? listen : "127.0.0.1:0"};
    return ow_serve(loop, config, &options, err);
}

enum ow_exit ow_run_demo(struct ow_cli *cli)
{
    struct ow_error err;
    if (cli->options[OW_OPTION_LISTEN] && !cli->options[OW_OPTION_CONSOLE]) {
        ow_fail(&err, OW_INVALID, "--listen says where the console listens; add --console");
        return ow_show_error(cli, &err);
    }
    /* With --json, the story goes to standard error. */
    int output = cli->wants_json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (output >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    const struct ow_demo_host host = {serve_demo, cli};
    bool all_right = false;
    enum ow_code code =
        ow_demo(cli->program, ow_cli_operand(cli, 0), ow_terminal_of(stdout).has_colour,
                cli->options[OW_OPTION_CONSOLE] ? &host : NULL, &all_right, &err);
    fflush(stdout);
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        close(output);
    }
    return code == OW_OK ? finish(cli, all_right) : ow_show_error(cli, &err);
}

enum ow_exit ow_run_render(struct ow_cli *cli)
{
    struct ow_error err;
    if (ow_site_render(ow_cli_option(cli, OW_OPTION_CONTENT), ow_cli_option(cli, OW_OPTION_PUBLIC),
                       ow_cli_option(cli, OW_OPTION_URL), ow_cli_option(cli, OW_OPTION_SLUG),
                       &err) != OW_OK)
        return ow_show_error(cli, &err);
    return finish(cli, true);
}

enum ow_exit ow_run_task(struct ow_cli *cli)
{
    (void)cli;
    return ow_task_main() == 0 ? OW_EXIT_OK : OW_EXIT_INTERNAL;
}

enum ow_exit ow_run_help(struct ow_cli *cli)
{
    const struct ow_command *command = NULL;
    struct ow_error err;
    if (!ow_cli_operand(cli, 0))
        ow_help_overview(&cli->out);
    else if (ow_command_find(ow_cli_operand(cli, 0), &command, &err) == OW_OK)
        ow_help_command(&cli->out, command);
    else
        return ow_show_error(cli, &err);
    return OW_EXIT_OK;
}

enum ow_exit ow_run_version(struct ow_cli *cli)
{
    if (cli->wants_json)
        ow_print_line(&cli->out, OW_PLAIN, "{\"version\":\"%s\"}", ONCEWARD_VERSION);
    else
        ow_print_line(&cli->out, OW_PLAIN, "onceward %s", ONCEWARD_VERSION);
    return OW_EXIT_OK;
}
