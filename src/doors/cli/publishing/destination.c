#include "doors/cli/publishing/destination.h"

#include "base/json.h"
#include "doors/cli/values.h"

static enum ow_code find_only_publisher(struct ow_cli *cli, const char **out, struct ow_error *err)
{
    if (ow_cli_configure(cli, err) != OW_OK)
        return err->code;
    if (cli->options[OW_OPTION_SERVER] && !cli->config->path)
        return ow_fail(err, OW_INVALID,
                       "no configuration here says where the server publishes; add --to "
                       "DESTINATION (a server with no configuration has \"site\")");
    struct ow_text names = {0};
    size_t count = 0;
    for (size_t i = 0; i < cli->config->destination_count; i++) {
        const char *name = cli->config->destinations[i].name;
        const struct ow_intent *intent = NULL;
        if (ow_config_intent(cli->config, name, OW_PUBLISH_INTENT, &intent, err) != OW_OK)
            continue;
        ow_text_printf(&names, "%s%s", count++ ? ", " : "", name);
        *out = name;
    }
    if (count == 0)
        ow_fail(err, OW_INVALID,
                "no destination in %s has the intent \"publish\"; add one, or use `onceward send`",
                cli->config->path);
    else if (count > 1)
        ow_fail(err, OW_INVALID, "several destinations can publish; choose one with --to: %s",
                names.bytes);
    ow_text_free(&names);
    return count == 1 ? OW_OK : OW_INVALID;
}

enum ow_code ow_choose_destination(struct ow_cli *cli, const char **name, struct ow_error *err)
{
    if (json_array_size(cli->options[OW_OPTION_TO]) > 1)
        return ow_fail(err, OW_INVALID, "--to is given twice; keep one");
    *name = ow_cli_option(cli, OW_OPTION_TO);
    return *name ? OW_OK : find_only_publisher(cli, name, err);
}

enum ow_code ow_choose_destinations(struct ow_cli *cli, json_t **out, struct ow_error *err)
{
    const char *only = NULL;
    if (!cli->options[OW_OPTION_TO] && find_only_publisher(cli, &only, err) != OW_OK)
        return err->code;
    json_t *words = only ? json_pack("[s]", only) : ow_cli_words(cli, OW_OPTION_TO);
    *out = json_array();
    for (size_t i = 0; i < json_array_size(words); i++)
        if (!ow_json_lists(*out, json_string_value(json_array_get(words, i))))
            json_array_append(*out, json_array_get(words, i));
    json_decref(words);
    return json_array_size(*out) > 0 ? OW_OK
                                     : ow_fail(err, OW_INVALID, "--to needs a destination's name");
}

json_t *ow_request_to_publish(const struct ow_article *article, const char *destination)
{
    return json_pack("{ss ss ss sO sO}", "destination", destination, "intent", OW_PUBLISH_INTENT,
                     "subject", article->slug, "content", article->content, "source",
                     article->source);
}
