/* `onceward login`: the browser flow, for each grant of a destination or for an MCP server. */
#include "routes/oauth/login.h"
#include "base/clock.h"
#include "config/servers.h"
#include "doors/cli/browser.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/values.h"
#include "routes/oauth/discovery.h"

#define DEFAULT_WAIT_MS (5 * OW_MINUTE_MS)

static void invite(void *context, const char *url)
{
    const struct ow_cli *cli = context;
    ow_print_line(&cli->notes, OW_PLAIN, "Log in with a browser on this machine, at:");
    ow_print_line(&cli->notes, OW_COMMAND, "%s", url);
    ow_open_browser(url);
}

static enum ow_code log_in_to_server(struct ow_cli *cli, const char *url, const char *ca_file,
                                     int64_t wait_ms, struct ow_error *err)
{
    const struct ow_resource resource = {url, cli->config->token_folder, ca_file};
    char *redirect = NULL;
    json_t *terms = NULL;
    enum ow_code code = ow_login_choose_redirect(&redirect, err);
    if (code == OW_OK)
        code = ow_resource_discover(&resource, redirect, &terms, err);
    const struct ow_grant grant = ow_grant_of(terms);
    if (code == OW_OK)
        code = ow_login(&grant, wait_ms, invite, cli, err);
    if (code == OW_OK)
        code = ow_resource_keep_terms(&resource, terms, err);
    json_decref(terms);
    free(redirect);
    return code;
}

static enum ow_code log_in(struct ow_cli *cli, const char *name, struct ow_error *err)
{
    const char *url = ow_cli_option(cli, OW_OPTION_URL);
    int64_t wait_ms = DEFAULT_WAIT_MS;
    if (!name == !url)
        return ow_fail(err, OW_INVALID, "login needs a DESTINATION or a --url, and not both");
    if (ow_cli_duration(cli, OW_OPTION_WAIT, 1, &wait_ms, err) != OW_OK ||
        ow_cli_configure(cli, err) != OW_OK)
        return err->code;
    const struct ow_server *server = ow_server_named(cli->config, name);
    if (url)
        return log_in_to_server(cli, url, ow_cli_option(cli, OW_OPTION_CA_FILE), wait_ms, err);
    if (server && server->url)
        return log_in_to_server(cli, server->url, server->ca_file, wait_ms, err);
    const json_t *grants = json_object_get(cli->config->logins, name);
    if (!grants && !ow_config_destination(cli->config, name))
        return ow_config_intent(cli->config, name, NULL, &(const struct ow_intent *){NULL}, err);
    if (!grants)
        return ow_fail(err, OW_INVALID,
                       "%s needs no login, since it has no `oauth2` with an `authorize_url`", name);
    for (size_t i = 0; i < json_array_size(grants); i++) {
        const struct ow_grant grant = ow_grant_of(json_array_get(grants, i));
        if (ow_login(&grant, wait_ms, invite, cli, err) != OW_OK)
            return err->code;
    }
    return OW_OK;
}

enum ow_exit ow_run_login(struct ow_cli *cli)
{
    const char *name = ow_cli_operand(cli, 0);
    struct ow_error err;
    if (log_in(cli, name, &err) != OW_OK)
        return ow_show_error(cli, &err);
    if (cli->wants_json) {
        json_t *answer = json_pack("{s:s?}", "destination", name);
        ow_print_json(&cli->out, answer);
        json_decref(answer);
        return OW_EXIT_OK;
    }
    ow_print_mark(&cli->out, OW_GOOD);
    if (!ow_config_destination(cli->config, name))
        ow_print_line(&cli->out, OW_PLAIN, "Logged in. What was denied can be called again.");
    else
        ow_print_line(&cli->out, OW_PLAIN,
                      "Logged in to %s. What was denied needs `onceward retry ID`.", name);
    return OW_EXIT_OK;
}
