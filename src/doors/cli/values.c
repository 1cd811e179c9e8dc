#include "doors/cli/values.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "core/identity.h"

#define DEFAULT_WAIT_MS (60 * OW_SECOND_MS)

enum ow_code ow_cli_duration(const struct ow_cli *cli, enum ow_option option, int64_t least_ms,
                             int64_t *duration_ms, struct ow_error *err)
{
    const char *text = ow_cli_option(cli, option);
    if (text && (!ow_duration_parse(text, duration_ms) || *duration_ms < least_ms))
        return ow_fail(
            err, OW_INVALID,
            "%s takes a number%s with a unit, such as 500ms, 30s, 5m or 7d, not \"%.40s\"",
            ow_options[option].name, least_ms > 0 ? " above zero" : "", text);
    return OW_OK;
}

enum ow_code ow_cli_wait(const struct ow_cli *cli, int64_t *wait_ms, struct ow_error *err)
{
    *wait_ms = DEFAULT_WAIT_MS;
    return ow_cli_duration(cli, OW_OPTION_WAIT, 0, wait_ms, err);
}

enum ow_code ow_cli_check_name(const struct ow_cli *cli, struct ow_error *err)
{
    const char *name = ow_cli_option(cli, OW_OPTION_NAME);
    if (name && ow_id_check(name, err) != OW_OK)
        return ow_fail(err, OW_INVALID, "--name takes letters, digits and . _ : -");
    return OW_OK;
}

enum ow_code ow_cli_limits(struct ow_cli *cli, struct ow_limits *limits, struct ow_error *err)
{
    *limits = OW_DEFAULT_LIMITS;
    if (cli->options[OW_OPTION_SERVER] && !cli->options[OW_OPTION_CONFIG])
        return OW_OK;
    if (ow_cli_configure(cli, err) != OW_OK)
        return err->code;
    *limits = cli->config->limits;
    return OW_OK;
}

enum ow_code ow_cli_json(struct ow_cli *cli, enum ow_option option, json_t **out,
                         struct ow_error *err)
{
    const char *given = ow_cli_option(cli, option);
    struct ow_limits limits;
    struct ow_text text = {0};
    *out = NULL;
    if (!given)
        return OW_OK;
    if (given[0] != '@')
        ow_text_add(&text, given);
    else if (ow_cli_limits(cli, &limits, err) != OW_OK ||
             ow_file_read_text(given + 1, limits.content_bytes, &text, err) != OW_OK)
        return err->code;

    enum ow_code code = ow_json_parse(ow_text_string(&text), text.length, out, err);
    ow_text_free(&text);
    if (code != OW_OK)
        return ow_fail(err, code, "%s %s: %s%s", ow_options[option].name,
                       given[0] == '@' ? given : "(JSON, @FILE or @-)", err->message,
                       code == OW_INVALID
                           ? "; JSON allows no comment, final comma, single quote or code fence"
                           : "");
    return OW_OK;
}

json_t *ow_cli_words(const struct ow_cli *cli, enum ow_option option)
{
    json_t *words = cli->options[option] ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(cli->options[option]); i++) {
        char *list = ow_copy(json_string_value(json_array_get(cli->options[option], i)));
        for (char *rest = list, *word; (word = strsep(&rest, ", "));)
            if (*word)
                json_array_append_new(words, json_string(word));
        free(list);
    }
    return words;
}

enum ow_code ow_cli_statuses(json_t *words, int lowest, int highest, struct ow_error *err)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        char *end = NULL;
        long status = strtol(word, &end, 10);
        if (*end || status < lowest || status > highest)
            return ow_fail(err, OW_INVALID,
                           "--not-applied takes statuses from %d to %d, and \"%.20s\" is none",
                           lowest, highest, word);
        json_array_set_new(words, i, json_integer(status));
    }
    return OW_OK;
}
