/* The options of `mcp` and `wrap`. */
#include "base/clock.h"
#include "config/callers.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/values.h"
#include "doors/mcp/server.h"
#include "doors/mcp/stdio.h"
#include "doors/mcp/wrap/wrap.h"

/* Standard output is the client's, whatever --json says. */
static enum ow_exit finish(struct ow_cli *cli, bool has_run, const struct ow_error *err)
{
    cli->wants_json = false;
    return has_run ? OW_EXIT_OK : ow_show_error(cli, err);
}

static enum ow_code check_caller(const struct ow_config *config, const char *caller,
                                 struct ow_error *err)
{
    if (ow_same(caller, OW_LOCAL_CALLER) || ow_caller_named(config, caller))
        return OW_OK;
    return ow_fail(err, OW_INVALID, "--caller: the configuration's `callers` has no \"%.100s\"",
                   caller);
}

enum ow_exit ow_run_mcp(struct ow_cli *cli)
{
    const char *named = ow_cli_option(cli, OW_OPTION_CALLER);
    const char *caller = named ? named : OW_LOCAL_CALLER;
    int64_t within_ms = OW_ANSWER_WITHIN_MS;
    struct ow_error err;
    return finish(cli,
                  ow_cli_duration(cli, OW_OPTION_ANSWER_WITHIN, 1, &within_ms, &err) == OW_OK &&
                      ow_cli_configure(cli, &err) == OW_OK &&
                      check_caller(cli->config, caller, &err) == OW_OK &&
                      ow_mcp_serve_stdio(cli->config, cli->program, caller, within_ms, &err) ==
                          OW_OK,
                  &err);
}

static enum ow_code check_wrap_options(const struct ow_cli *cli, struct ow_wrap_options *options,
                                       struct ow_error *err)
{
    struct ow_hearing_rules *rules = &options->rules;
    if (ow_cli_check_name(cli, err) != OW_OK ||
        ow_cli_duration(cli, OW_OPTION_ANSWER_WITHIN, 1, &options->answer_within_ms, err) !=
            OW_OK ||
        ow_cli_duration(cli, OW_OPTION_TIMEOUT, 1, &options->timeout_ms, err) != OW_OK ||
        ow_cli_duration(cli, OW_OPTION_HOLD_WINDOW, 0, &rules->hold_window_ms, err) != OW_OK)
        return err->code;
    return ow_cli_duration(cli, OW_OPTION_REPEAT_WINDOW, 0, &rules->repeat_window_ms, err);
}

enum ow_exit ow_run_wrap(struct ow_cli *cli)
{
    const char *named = ow_cli_option(cli, OW_OPTION_NAME);
    char *name = named ? ow_copy(named) : ow_wrap_default_name(cli->operands);
    struct ow_wrap_options options = {
        .argv = cli->operands,
        .name = name,
        .is_named = named != NULL,
        .answer_within_ms = OW_ANSWER_WITHIN_MS,
        .timeout_ms = 10 * OW_MINUTE_MS,
        .rules = {.hold_window_ms = OW_HOUR_MS,
                  .repeat_window_ms = -1,
                  .slow_ms = 4 * OW_SECOND_MS, /* OpenAI Agents gives up after 5 s. */
                  .is_strict = cli->options[OW_OPTION_STRICT] != NULL},
        .passed = cli->options[OW_OPTION_PASS],
        .guarded = cli->options[OW_OPTION_GUARD],
    };
    struct ow_error err;
    cli->guard = name;
    bool has_run = check_wrap_options(cli, &options, &err) == OW_OK &&
                   ow_cli_configure(cli, &err) == OW_OK &&
                   ow_wrap(cli->config, cli->program, &options, &err) == OW_OK;
    free(name);
    return finish(cli, has_run, &err);
}
