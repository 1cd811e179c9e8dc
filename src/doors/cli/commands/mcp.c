/* The options of `mcp` and `wrap`. */
#include "base/clock.h"
#include "base/url.h"
#include "config/callers.h"
#include "config/credentials.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/headers.h"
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

static enum ow_code read_rules(const struct ow_cli *cli, struct ow_server *server,
                               struct ow_error *err)
{
    struct ow_hearing_rules *rules = &server->rules;
    rules->is_strict |= cli->options[OW_OPTION_STRICT] != NULL;
    server->passed = cli->options[OW_OPTION_PASS] ? cli->options[OW_OPTION_PASS] : server->passed;
    server->guarded =
        cli->options[OW_OPTION_GUARD] ? cli->options[OW_OPTION_GUARD] : server->guarded;
    if (ow_cli_duration(cli, OW_OPTION_ANSWER_WITHIN, 1, &server->answer_within_ms, err) != OW_OK ||
        ow_cli_duration(cli, OW_OPTION_TIMEOUT, 1, &server->timeout_ms, err) != OW_OK ||
        ow_cli_duration(cli, OW_OPTION_HOLD_WINDOW, 0, &rules->hold_window_ms, err) != OW_OK)
        return err->code;
    return ow_cli_duration(cli, OW_OPTION_REPEAT_WINDOW, 0, &rules->repeat_window_ms, err);
}

static enum ow_code check_way(const struct ow_cli *cli, const struct ow_server *server,
                              struct ow_error *err)
{
    if (server->url && server->argv)
        return ow_fail(err, OW_INVALID, "give the server's command or its --url, not both");
    if (!server->url && !server->argv && !cli->options[OW_OPTION_NAME])
        return ow_fail(err, OW_INVALID,
                       "wrap needs -- COMMAND..., or --url; see: onceward help wrap");
    if (!server->url && (cli->options[OW_OPTION_HEADER] || server->ca_file))
        return ow_fail(err, OW_INVALID, "--header and --ca-file go only with --url");
    if (server->url && !ow_is_web_address(server->url))
        return ow_fail(err, OW_INVALID, "--url must start with http:// or https://");
    return ow_cli_check_name(cli, err);
}

/* With neither a command nor a URL, it is one of the configuration's `servers`. */
static enum ow_code complete(struct ow_cli *cli, struct ow_server *server, json_t *headers,
                             struct ow_error *err)
{
    const struct ow_server *configured = ow_server_named(cli->config, server->name);
    if (server->url) {
        free(ow_without_url_credentials(server->url, &cli->config->secrets));
        server->headers = headers;
        return ow_cli_headers(cli, headers, &cli->config->secrets, err);
    }
    if (!server->argv && !configured)
        return ow_fail(err, OW_INVALID,
                       "wrap needs -- COMMAND..., or --url, since the configuration's `servers` "
                       "has no \"%.100s\"",
                       server->name);
    if (!server->argv)
        *server = *configured;
    return OW_OK;
}

enum ow_exit ow_run_wrap(struct ow_cli *cli)
{
    const char *named = ow_cli_option(cli, OW_OPTION_NAME);
    const char *caller = ow_cli_option(cli, OW_OPTION_CALLER);
    struct ow_server server = ow_server_defaults;
    server.argv = json_array_size(cli->operands) > 0 ? cli->operands : NULL;
    server.url = ow_cli_option(cli, OW_OPTION_URL);
    server.ca_file = ow_cli_option(cli, OW_OPTION_CA_FILE);
    struct ow_error err;
    if (check_way(cli, &server, &err) != OW_OK)
        return finish(cli, false, &err);

    const struct ow_wrap_options options = {&server, named != NULL,
                                            caller ? caller : OW_LOCAL_CALLER};
    char *name = named ? ow_copy(named) : ow_wrap_default_name(&server);
    json_t *headers = json_object();
    cli->guard = server.name = name;
    bool has_run = ow_cli_configure(cli, &err) == OW_OK &&
                   complete(cli, &server, headers, &err) == OW_OK &&
                   read_rules(cli, &server, &err) == OW_OK &&
                   check_caller(cli->config, options.caller, &err) == OW_OK &&
                   ow_wrap(cli->config, cli->program, &options, &err) == OW_OK;
    json_decref(headers);
    free(name);
    return finish(cli, has_run, &err);
}
