/* The options of `proxy`. */
#include "doors/proxy/proxy.h"

#include <string.h>

#include "base/clock.h"
#include "config/credentials.h"
#include "config/proxied.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/values.h"
#include "http/message.h"

static enum ow_code check_names(const json_t *names, enum ow_option option, struct ow_error *err)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!ow_header_name_is_valid(name, strlen(name)))
            return ow_fail(err, OW_INVALID, "%s takes a name alone, with no colon and no value",
                           ow_options[option].name);
    }
    return OW_OK;
}

static enum ow_code check_keys(const struct ow_proxy_options *options, struct ow_error *err)
{
    for (size_t i = 0; i < json_array_size(options->key_fields); i++)
        if (*json_string_value(json_array_get(options->key_fields, i)) != '/')
            return ow_fail(err, OW_INVALID, "--key-field takes a JSON pointer, such as /requestId");
    for (size_t i = 0; i < json_array_size(options->by_content); i++)
        if (!ow_is_request_pattern(json_string_value(json_array_get(options->by_content, i))))
            return ow_fail(err, OW_INVALID,
                           "--by-content takes a path with no query, such as /mail or "
                           "'POST /users/*/mail'");
    return check_names(options->key_headers, OW_OPTION_KEY_HEADER, err);
}

static enum ow_code check_options(const struct ow_cli *cli, struct ow_proxy_options *options,
                                  struct ow_error *err)
{
    if (ow_cli_duration(cli, OW_OPTION_TIMEOUT, 1, &options->timeout_ms, err) != OW_OK ||
        ow_cli_duration(cli, OW_OPTION_REPEAT_WINDOW, 1, &options->repeat_window_ms, err) !=
            OW_OK ||
        ow_cli_check_name(cli, err) != OW_OK || check_keys(options, err) != OW_OK ||
        check_names(options->credential_headers, OW_OPTION_CREDENTIAL_HEADER, err) != OW_OK ||
        check_names(options->credential_cookies, OW_OPTION_CREDENTIAL_COOKIE, err) != OW_OK)
        return err->code;
    return check_names(cli->options[OW_OPTION_SCOPE_HEADER], OW_OPTION_SCOPE_HEADER, err);
}

enum ow_exit ow_run_proxy(struct ow_cli *cli)
{
    json_t *statuses = ow_cli_words(cli, OW_OPTION_NOT_APPLIED);
    json_t *headers = ow_cli_words(cli, OW_OPTION_CREDENTIAL_HEADER);
    json_t *cookies = ow_cli_words(cli, OW_OPTION_CREDENTIAL_COOKIE);
    json_t *key_headers = ow_cli_words(cli, OW_OPTION_KEY_HEADER);
    struct ow_proxy_options options = {
        .upstream = ow_cli_option(cli, OW_OPTION_UPSTREAM),
        .listen = ow_cli_option(cli, OW_OPTION_LISTEN),
        .name = ow_cli_option(cli, OW_OPTION_NAME),
        .ca_file = ow_cli_option(cli, OW_OPTION_CA_FILE),
        .timeout_ms = 5 * OW_MINUTE_MS,
        .requires_key = ow_cli_option(cli, OW_OPTION_REQUIRE_KEY) != NULL,
        .metrics = ow_cli_option(cli, OW_OPTION_METRICS),
        .key_headers = key_headers,
        .key_fields = cli->options[OW_OPTION_KEY_FIELD],
        .by_content = cli->options[OW_OPTION_BY_CONTENT],
        .repeat_window_ms = 10 * OW_MINUTE_MS,
        .not_applied = statuses,
        .scope_header = ow_cli_option(cli, OW_OPTION_SCOPE_HEADER),
        .credential_headers = headers,
        .credential_cookies = cookies,
    };
    struct ow_error err;
    char *origin = ow_url_origin(options.upstream);
    cli->guard = options.name ? options.name : origin;
    bool has_run = check_options(cli, &options, &err) == OW_OK &&
                   ow_cli_statuses(statuses, 300, 599, &err) == OW_OK &&
                   ow_cli_configure(cli, &err) == OW_OK &&
                   ow_proxy(cli->config, cli->program, &options, &err) == OW_OK;
    free(origin);
    json_decref(statuses);
    json_decref(headers);
    json_decref(cookies);
    json_decref(key_headers);
    return has_run ? OW_EXIT_OK : ow_show_error(cli, &err);
}
