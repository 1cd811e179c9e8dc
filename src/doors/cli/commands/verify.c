/* `onceward verify`: the reader's checks on any page, once, with no configuration or ledger. */
#include "article/meta.h"
#include "article/source/article.h"
#include "article/task.h"
#include "base/json.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/progress.h"
#include "doors/cli/show/record.h"
#include "routes/routes.h"

enum { OUTPUT_BYTES_MAX = 1 << 20 };

struct errand_end {
    json_t *output;
    char *detail; /* Why there is no output. */
};

/* The URL says where the article is, so the file need not yield a slug. */
static enum ow_code read_content(const struct ow_cli *cli, const char *path, json_t **content,
                                 struct ow_error *err)
{
    struct ow_article article;
    if (ow_article_read(path, "article", ow_cli_option(cli, OW_OPTION_TITLE), &OW_DEFAULT_LIMITS,
                        &article, err) != OW_OK)
        return err->code;
    *content = json_incref(article.content);
    ow_article_free(&article);
    return OW_OK;
}

static enum ow_code fill_task(const struct ow_cli *cli, json_t *task, struct ow_error *err)
{
    json_t *content = NULL;
    if (read_content(cli, ow_cli_operand(cli, 0), &content, err) != OW_OK)
        return err->code;
    json_object_set(task, "title", json_object_get(content, "title"));
    json_object_set(task, "markdown", json_object_get(content, "markdown"));
    json_object_set(task, "files", json_object_get(content, "files"));
    json_object_set(task, "canonical",
                    ow_meta_facet(json_object_get(content, "meta"), OW_FACET_CANONICAL).value);
    json_object_set(task, "cover",
                    ow_meta_facet(json_object_get(content, "meta"), OW_FACET_COVER).value);
    json_decref(content);

    json_t *previous = json_array();
    json_t *previous_files = json_array();
    json_object_update_new(
        task, json_pack("{so so}", "previous", previous, "previous_files", previous_files));
    size_t index = 0;
    json_t *path = NULL;
    json_array_foreach (cli->options[OW_OPTION_PREVIOUS], index, path) {
        if (read_content(cli, json_string_value(path), &content, err) != OW_OK)
            return err->code;
        json_array_append(previous, json_object_get(content, "markdown"));
        json_array_append(previous_files, json_object_get(content, "files"));
        json_decref(content);
    }
    ow_json_set_text(task, "url", ow_cli_option(cli, OW_OPTION_URL));
    ow_json_set_text(task, "listing", ow_cli_option(cli, OW_OPTION_LISTING));
    ow_json_set_text(task, "ca_file", ow_cli_option(cli, OW_OPTION_CA_FILE));
    if (cli->options[OW_OPTION_IGNORE])
        json_object_set(task, "ignore", cli->options[OW_OPTION_IGNORE]);
    if (cli->options[OW_OPTION_SKIP])
        json_object_set(task, "skip", cli->options[OW_OPTION_SKIP]);
    return OW_OK;
}

static void on_done(void *context, json_t *output, const char *detail)
{
    struct errand_end *end = context;
    end->output = json_incref(output);
    end->detail = ow_copy(output ? "its answer has no checks" : detail);
}

static struct errand_end run_task(const struct ow_cli *cli, const json_t *task)
{
    const struct ow_limits limits = OW_DEFAULT_LIMITS;
    const struct ow_secrets none = {0};
    const struct ow_subprocess subprocess = {
        .argv = (const char *[]){cli->program, OW_TASK_COMMAND, NULL},
        .input = task,
        .timeout_ms = OW_TASK_TIMEOUT_MS,
        .output_bytes_max = OUTPUT_BYTES_MAX};
    struct event_base *loop = ow_must(event_base_new());
    struct ow_routes *routes = ow_routes_new(loop, &limits, &none);
    struct ow_progress progress = {.terminal = &cli->notes};
    struct errand_end end = {0};
    ow_routes_run_subprocess(routes, &subprocess, on_done, &end);
    ow_progress_await(&progress, "reading the page and the listing, as a reader would");
    while (!end.detail)
        ow_progress_turn(&progress, loop);
    ow_progress_end(&progress);
    ow_routes_free(routes);
    event_base_free(loop);
    return end;
}

static void show_for_people(const struct ow_cli *cli, const json_t *report)
{
    const json_t *checks = json_object_get(report, "checks");
    const struct ow_terminal *out = &cli->out;
    bool is_verified = json_is_true(json_object_get(report, "verified"));
    enum ow_style style = is_verified ? OW_GOOD : OW_BAD;
    if (json_array_size(checks) == 0) {
        ow_print_marked(out, OW_WARNING, ow_shown(report, "detail"));
        return;
    }
    ow_print_mark(out, style);
    ow_print(out, style, "%s", is_verified ? "verified" : "not verified");
    ow_print_line(out, OW_STRONG, "  %s", ow_cli_option(cli, OW_OPTION_URL));
    for (size_t i = 0; i < json_array_size(checks); i++)
        ow_show_check(out, json_array_get(checks, i));
    if (is_verified)
        return;
    ow_print_break(out);
    ow_print_marked(out, OW_COMMAND,
                    "This was one look, and a cache or a build may lag, so look again before you "
                    "publish again. For what the site adds or lacks by design, see --ignore and "
                    "--skip.");
}

static enum ow_exit show(const struct ow_cli *cli, const struct errand_end *end)
{
    struct ow_error err;
    if (ow_json_text(end->output, "error")) {
        ow_fail(&err, OW_INVALID, "%s", ow_json_text(end->output, "error"));
        return ow_show_error(cli, &err);
    }
    json_t *checks = json_object_get(end->output, "checks");
    bool has_looked = json_array_size(checks) > 0;
    bool is_verified = has_looked && ow_checks_pass(checks);
    json_t *report = json_pack("{s:b, s:o}", "verified", is_verified, "checks",
                               has_looked ? json_incref(checks) : json_array());
    if (!has_looked)
        json_object_set_new(
            report, "detail",
            json_sprintf("could not verify: %s. Nothing is known of the page.", end->detail));
    if (cli->wants_json)
        ow_print_json(&cli->out, report);
    else
        show_for_people(cli, report);
    json_decref(report);
    return is_verified ? OW_EXIT_OK : OW_EXIT_OPEN;
}

enum ow_exit ow_run_verify(struct ow_cli *cli)
{
    json_t *task = json_pack("{s:s}", "task", "check");
    struct ow_error err;
    if (fill_task(cli, task, &err) != OW_OK) {
        json_decref(task);
        return ow_show_error(cli, &err);
    }
    struct errand_end end = run_task(cli, task);
    enum ow_exit status = show(cli, &end);
    json_decref(end.output);
    free(end.detail);
    json_decref(task);
    return status;
}
