/* `onceward adopt --from` matches a folder's articles to a blog's posts, shows that, and asks. */
#include <string.h>

#include "article/source/folder.h"
#include "base/json.h"
#include "doors/cli/client/errands.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/publishing/destination.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/tally.h"
#include "doors/cli/values.h"

static const struct ow_tally_row outcomes[] = {
    {"ours", "already ours", OW_PLAIN, true},    {"same", "same", OW_GOOD, false},
    {"absent", "no such post", OW_FAINT, false}, {"differs", "different", OW_WARNING, false},
    {"left", "left alone", OW_WARNING, false},   {"unreadable", "unreadable", OW_BAD, false},
    {"failed", "failed", OW_BAD, false},         {0},
};

struct takeover {
    struct ow_cli *cli;
    json_t *destinations; /* The one, in a list. */
    const char *intent;
    json_t *rows;
    struct ow_errand *errands; /* One for each row. */
    enum ow_exit status;
};

static void settle(json_t *row, const char *outcome, const char *detail)
{
    ow_json_set_text(row, "outcome", outcome);
    ow_json_set_text(row, "detail", detail);
}

static json_t *add_row(struct takeover *it, const char *path)
{
    json_t *row = json_pack("{so sb}", "file", ow_json_excerpt(path), "adopted", false);
    json_array_append_new(it->rows, row);
    return row;
}

static void add_unreadable(struct takeover *it, const char *path, const char *reason)
{
    json_t *row = add_row(it, path);
    ow_json_set_text(row, "outcome", "unreadable");
    json_object_set_new(row, "detail", ow_json_excerpt(reason));
    it->status = OW_EXIT_INVALID;
}

static json_t *request_about(const struct takeover *it, const char *slug)
{
    return json_pack("{sO ss ss}", "destination", json_array_get(it->destinations, 0), "intent",
                     it->intent, "subject", slug);
}

static void add_file(struct takeover *it, const char *path, const struct ow_limits *limits)
{
    struct ow_article article;
    struct ow_error err;
    if (ow_article_read(path, NULL, NULL, limits, &article, &err) != OW_OK) {
        if (ow_file_is_draft(path, limits, &(struct ow_error){0}))
            settle(add_row(it, path), "left", "the file is an unfinished draft");
        else
            add_unreadable(it, path, err.message);
        return;
    }
    struct ow_ask *ask = &it->errands[json_array_size(it->rows)].ask;
    *ask = (struct ow_ask){.kind = OW_ASK_FIND, .body = request_about(it, article.slug)};
    json_object_set(ask->body, "content", article.content);
    json_object_set(ask->body, "source", article.source);
    add_row(it, path);
    ow_article_free(&article);
}

static enum ow_code read_folder(struct takeover *it, struct ow_error *err)
{
    struct ow_limits limits;
    enum ow_code code = ow_cli_limits(it->cli, &limits, err);
    if (code != OW_OK)
        return code;
    struct ow_article_paths paths = ow_articles_find(it->cli->options[OW_OPTION_FROM]);
    size_t count = json_array_size(paths.articles) + json_array_size(paths.unreadable);
    it->errands = ow_alloc(count + 1, sizeof *it->errands);
    for (size_t i = 0; i < json_array_size(paths.articles); i++)
        add_file(it, json_string_value(json_array_get(paths.articles, i)), &limits);
    for (size_t i = 0; i < json_array_size(paths.unreadable); i++) {
        const json_t *folder = json_array_get(paths.unreadable, i);
        add_unreadable(it, ow_shown(folder, "path"), ow_shown(folder, "detail"));
    }
    ow_article_paths_free(&paths);
    return count > 0 ? OW_OK
                     : ow_fail(err, OW_INVALID, "%.300s has no article",
                               ow_cli_option(it->cli, OW_OPTION_FROM));
}

/* Puts each answer into its row, and leaves the errands empty. */
static enum ow_code run(struct takeover *it, const char *activity, struct ow_error *err)
{
    size_t count = json_array_size(it->rows);
    if (ow_errands_run(it->cli, it->destinations, activity, it->errands, count, err) != OW_OK)
        return err->code;
    for (size_t i = 0; i < count; i++) {
        struct ow_errand *errand = &it->errands[i];
        json_t *row = json_array_get(it->rows, i);
        json_t *answer = errand->answer.body;
        if (answer && !errand->answer.ok) {
            settle(row, "failed", ow_shown(answer, "detail"));
            it->status = ow_exit_of_problem(answer);
        } else if (answer && errand->ask.kind == OW_ASK_ADOPT) {
            json_object_set_new(row, "adopted", json_true());
        } else if (answer) {
            json_object_update_missing(row, answer);
            settle(row, ow_shown(answer, "match"), NULL);
            json_object_del(row, "match");
        }
        json_decref(errand->ask.body);
        json_decref(answer);
        *errand = (struct ow_errand){0};
    }
    return OW_OK;
}

static bool is_to_adopt(const json_t *row)
{
    const char *outcome = ow_json_text(row, "outcome");
    return ow_same(outcome, "same") || ow_same(outcome, "differs");
}

/* Which of two files with one slug is the post's, only their writer knows. */
static void leave_namesakes(const json_t *rows)
{
    json_t *firsts = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_t *first = json_object_get(firsts, ow_shown(row, "subject"));
        if (!is_to_adopt(row))
            continue;
        json_object_set(firsts, ow_shown(row, "subject"), row);
        if (first) {
            settle(first, "left", "another file has the same slug");
            settle(row, "left", "another file has the same slug");
        }
    }
    json_decref(firsts);
}

static size_t plan_adoptions(struct takeover *it)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(it->rows); i++) {
        const json_t *row = json_array_get(it->rows, i);
        if (!is_to_adopt(row))
            continue;
        json_t *body = request_about(it, ow_shown(row, "subject"));
        json_object_set(body, "result", json_object_get(row, "result"));
        json_object_set_new(body, "if_new", json_true());
        it->errands[i].ask = (struct ow_ask){.kind = OW_ASK_ADOPT, .body = body};
        count++;
    }
    return count;
}

static void show(const struct takeover *it)
{
    json_t *tally = ow_tally_of(outcomes, it->rows);
    if (it->cli->wants_json)
        ow_print_json(&it->cli->out, tally);
    else
        ow_show_tally(&it->cli->out, outcomes, tally);
    json_decref(tally);
}

static bool is_agreed(const struct ow_cli *cli, size_t count)
{
    if (cli->options[OW_OPTION_YES] || cli->wants_json)
        return cli->options[OW_OPTION_YES] != NULL;
    if (!ow_terminal_can_ask(&cli->out)) {
        ow_print_marked(&cli->out, OW_COMMAND,
                        "Nothing was adopted. To adopt the same and the different, add --yes.");
        return false;
    }
    ow_print(&cli->out, OW_STRONG, "Adopt %zu post%s, for the next publish to overwrite?", count,
             count == 1 ? "" : "s");
    return ow_terminal_agrees(&cli->out);
}

static void show_adoptions(const struct takeover *it)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(it->rows); i++) {
        const json_t *row = json_array_get(it->rows, i);
        count += json_is_true(json_object_get(row, "adopted"));
        if (json_object_get(row, "result") && ow_same(ow_json_text(row, "outcome"), "failed"))
            ow_print_line(&it->cli->out, OW_BAD, "%s: %s", ow_shown(row, "file"),
                          ow_shown(row, "detail"));
    }
    ow_print_mark(&it->cli->out, count > 0 ? OW_GOOD : OW_BAD);
    ow_print_line(&it->cli->out, OW_PLAIN,
                  "Adopted %zu. The blog is unchanged, until `onceward publish` overwrites them.",
                  count);
}

static enum ow_code take_over(struct takeover *it, struct ow_error *err)
{
    if (read_folder(it, err) != OW_OK || run(it, "comparing", err) != OW_OK)
        return err->code;
    if (it->cli->was_interrupted)
        return ow_fail(err, OW_UNAVAILABLE, "onceward was interrupted; nothing was adopted");
    leave_namesakes(it->rows);
    if (!it->cli->wants_json)
        show(it);
    size_t count = plan_adoptions(it);
    bool adopts = count > 0 && is_agreed(it->cli, count);
    if (adopts && run(it, "adopting", err) != OW_OK)
        return err->code;
    if (it->cli->wants_json)
        show(it);
    else if (adopts)
        show_adoptions(it);
    return OW_OK;
}

enum ow_exit ow_run_takeover(struct ow_cli *cli)
{
    struct ow_error err;
    bool has_subject = ow_cli_operand(cli, 1) != NULL;
    if (has_subject != (cli->options[OW_OPTION_RESULT] != NULL) ||
        has_subject == (cli->options[OW_OPTION_FROM] != NULL)) {
        ow_fail(&err, OW_INVALID, "adopt needs --result and a SUBJECT, or else --from FOLDER");
        return ow_show_error(cli, &err);
    }
    if (has_subject)
        return ow_run_adopt(cli);
    const char *name = ow_cli_operand(cli, 0);
    const char *dot = strchrnul(name, '.');
    struct takeover it = {.cli = cli,
                          .destinations = json_pack("[s%]", name, (size_t)(dot - name)),
                          .intent = *dot ? dot + 1 : OW_PUBLISH_INTENT,
                          .rows = json_array()};
    enum ow_exit status = take_over(&it, &err) == OW_OK ? it.status : ow_show_error(cli, &err);
    ow_errands_free(it.errands, json_array_size(it.rows));
    json_decref(it.rows);
    json_decref(it.destinations);
    return status;
}
