/* `unpublish` and `rename`. Each command's name is its intent's. */
#include "base/json.h"
#include "doors/cli/client/client.h"
#include "doors/cli/command.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/publishing/destination.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/record.h"

enum ow_exit ow_run_revision(struct ow_cli *cli)
{
    struct ow_error err;
    const char *destination = NULL;
    if (ow_choose_destination(cli, &destination, &err) != OW_OK)
        return ow_show_error(cli, &err);
    const char *new_slug = ow_cli_operand(cli, 1);
    const char *slug = ow_cli_operand(cli, 0);
    json_t *body = json_pack("{ss ss s{ss*} ss* sO*}", "intent", cli->command->name, "subject",
                             new_slug ? new_slug : slug, "content", "from", new_slug ? slug : NULL,
                             "destination", destination, "distinct_from",
                             cli->options[OW_OPTION_DISTINCT_FROM]);
    const struct ow_ask ask = {
        .kind = OW_ASK_SUBMIT, .reference.id = ow_cli_option(cli, OW_OPTION_ID), .body = body};
    struct ow_response answer = ow_client_ask(cli, &ask);
    if (answer.ok)
        ow_show_record(cli, answer.body);
    enum ow_exit status =
        answer.ok ? ow_exit_of_record(answer.body) : ow_show_problem(cli, answer.body);
    json_decref(answer.body);
    json_decref(body);
    return status;
}
