/* `onceward publish`: one file to one destination, or else a batch. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "doors/cli/client/client.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/publishing/destination.h"
#include "doors/cli/publishing/preview.h"
#include "doors/cli/show/batch.h"
#include "doors/cli/show/dry_run.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/record.h"
#include "doors/cli/values.h"

static bool names_one_file(const struct ow_cli *cli)
{
    struct stat file;
    return json_array_size(cli->operands) == 1 &&
           !(stat(ow_cli_operand(cli, 0), &file) == 0 && S_ISDIR(file.st_mode));
}

static enum ow_code read_the_file(struct ow_cli *cli, struct ow_article *article,
                                  struct ow_error *err)
{
    struct ow_limits limits;
    if (ow_cli_limits(cli, &limits, err) != OW_OK)
        return err->code;
    return ow_article_read(ow_cli_operand(cli, 0), ow_cli_option(cli, OW_OPTION_SLUG),
                           ow_cli_option(cli, OW_OPTION_TITLE), &limits, article, err);
}

static enum ow_exit publish_one(struct ow_cli *cli, const char *destination)
{
    struct ow_error err;
    struct ow_article article = {0};
    if (read_the_file(cli, &article, &err) != OW_OK)
        return ow_show_error(cli, &err);
    bool is_dry = cli->options[OW_OPTION_DRY_RUN] != NULL;
    const struct ow_ask ask = {.kind = is_dry ? OW_ASK_DRY_RUN : OW_ASK_SUBMIT,
                               .reference.id = ow_cli_option(cli, OW_OPTION_ID),
                               .body = ow_request_to_publish(&article, destination),
                               .parts = article.parts};
    ow_copy_submit_options(cli, ask.body);
    struct ow_response answer = ow_client_ask(cli, &ask);
    enum ow_exit status = OW_EXIT_OK;
    if (!answer.ok) {
        status = ow_show_problem(cli, answer.body);
    } else if (is_dry) {
        ow_show_dry_run(cli, answer.body);
    } else {
        ow_show_record(cli, answer.body);
        status = ow_exit_of_record(answer.body);
    }
    json_decref(answer.body);
    json_decref(ask.body);
    ow_article_free(&article);
    return status;
}

static enum ow_exit preview(struct ow_cli *cli)
{
    struct ow_error err;
    struct ow_article article = {0};
    enum ow_code code = OW_OK;
    if (!names_one_file(cli))
        code = ow_fail(&err, OW_INVALID, "--preview shows one file");
    else if (cli->options[OW_OPTION_DRY_RUN])
        code = ow_fail(&err, OW_INVALID, "give --preview or --dry-run; neither publishes");
    if (code == OW_OK)
        code = read_the_file(cli, &article, &err);
    if (code == OW_OK)
        code = ow_open_preview(cli, &article, &err);
    ow_article_free(&article);
    return code == OW_OK ? OW_EXIT_OK : ow_show_error(cli, &err);
}

static enum ow_code check_batch_options(const struct ow_cli *cli, struct ow_error *err)
{
    static const enum ow_option for_one[] = {OW_OPTION_ID, OW_OPTION_SLUG, OW_OPTION_TITLE,
                                             OW_OPTION_VERSION, OW_OPTION_DISTINCT_FROM};
    for (size_t i = 0; i < OW_COUNT(for_one); i++)
        if (cli->options[for_one[i]])
            return ow_fail(err, OW_INVALID,
                           "%s is for one file and one destination; publish that one by itself",
                           ow_options[for_one[i]].name);
    if (ow_json_lists(cli->operands, "-"))
        return ow_fail(err, OW_INVALID, "standard input goes alone, and to one destination");
    return OW_OK;
}

static enum ow_exit publish_many(struct ow_cli *cli, json_t *destinations)
{
    struct ow_error err;
    struct ow_batch batch = {0};
    bool has_run = check_batch_options(cli, &err) == OW_OK &&
                   ow_batch_read(cli, destinations, &batch, &err) == OW_OK &&
                   ow_batch_run(&batch, &err) == OW_OK;
    enum ow_exit status = has_run ? ow_show_batch(&batch) : ow_show_error(cli, &err);
    if (batch.line) { /* To the ledger this is a crash, which it is made for. */
        fflush(stdout);
        _exit((int)status);
    }
    ow_batch_free(&batch);
    return status;
}

enum ow_exit ow_run_publish(struct ow_cli *cli)
{
    if (cli->options[OW_OPTION_PREVIEW])
        return preview(cli);
    struct ow_error err;
    json_t *destinations = NULL;
    enum ow_code code = ow_choose_destinations(cli, &destinations, &err);
    bool has_one = json_array_size(destinations) == 1;
    if (code == OW_OK && has_one && cli->options[OW_OPTION_CANONICAL])
        code = ow_fail(&err, OW_INVALID,
                       "--canonical needs the original's destination and then the others, as in "
                       "--to blog --to devto");
    enum ow_exit status = code != OW_OK ? ow_show_error(cli, &err)
                          : has_one && names_one_file(cli)
                              ? publish_one(cli, json_string_value(json_array_get(destinations, 0)))
                              : publish_many(cli, destinations);
    json_decref(destinations);
    return status;
}
