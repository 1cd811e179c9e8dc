/* `onceward audit` rechecks the current version of every article. */
#include "base/json.h"
#include "doors/cli/client/errands.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/tally.h"
#include "doors/cli/values.h"

static const struct ow_tally_row outcomes[] = {
    {"intact", "intact", OW_GOOD, true},
    {"gone", "unpublished and gone", OW_GOOD, true},
    {"scheduled", "scheduled", OW_FAINT, false},
    {"unfinished", "unfinished", OW_WARNING, false},
    {"unchecked", "not checked", OW_WARNING, false},
    {"lost", "lost", OW_BAD, false},
    {"back", "back online", OW_BAD, false},
    {0},
};

/* `destination` is NULL for all. It returns a new problem, or NULL. */
static json_t *list_articles(struct ow_cli *cli, const char *destination, json_t *articles)
{
    size_t before = json_array_size(articles);
    json_t *problem = ow_client_list_all(cli, OW_ASK_ARTICLES,
                                         json_pack("{ss*}", "destination", destination), articles);
    if (problem || !destination || json_array_size(articles) > before)
        return problem;
    struct ow_error err; /* A mistyped name must not pass for good news. */
    ow_fail(&err, OW_NOT_FOUND, "the ledger has no article at \"%.100s\"", destination);
    return ow_response_of_error(&err).body;
}

static const char *outcome_of(json_t *article, const struct ow_errand *errand)
{
    const json_t *answer = errand->answer.body;
    if (!errand->ask.body && json_is_true(json_object_get(article, "scheduled")))
        return "scheduled";
    if (!errand->ask.body) {
        json_object_set_new(
            article, "detail",
            json_sprintf("%s is %s", ow_shown(article, "id"), ow_shown(article, "state")));
        return "unfinished";
    }
    if (!errand->answer.ok) {
        json_object_set(article, "detail", json_object_get(answer, "detail"));
        return "unchecked";
    }
    bool is_withdrawn = json_is_true(json_object_get(article, "unpublished"));
    if (json_is_true(json_object_get(answer, "complete")))
        return is_withdrawn ? "gone" : "intact";
    json_object_set(article, "checks", json_object_get(answer, "checks"));
    return is_withdrawn ? "back" : "lost";
}

static enum ow_exit report(const struct ow_cli *cli, const json_t *articles,
                           const struct ow_errand *errands)
{
    static const char *const members[] = {"destination", "subject", "title",  "url",
                                          "id",          "caller",  "detail", "checks"};
    enum ow_exit status = OW_EXIT_OK;
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(articles); i++) {
        json_t *article = json_array_get(articles, i);
        const json_t *answer = errands[i].answer.body;
        json_t *row = json_pack("{ss}", "outcome", outcome_of(article, &errands[i]));
        for (size_t j = 0; j < OW_COUNT(members); j++)
            json_object_set(row, members[j], json_object_get(article, members[j]));
        json_array_append_new(rows, row);
        /* One that was pruned, or has just been replaced, is no fault of this audit. */
        bool has_failed = answer && !errands[i].answer.ok &&
                          ow_code_named(ow_shown(answer, "code")) != OW_WRONG_STATE;
        if (json_object_get(row, "checks"))
            status = OW_EXIT_OPEN;
        else if (has_failed && status == OW_EXIT_OK)
            status = ow_exit_of_problem(answer);
    }
    json_t *tally = ow_tally_of(outcomes, rows);
    if (cli->wants_json)
        ow_print_json(&cli->out, tally);
    else
        ow_show_tally(&cli->out, outcomes, tally);
    json_decref(tally);
    json_decref(rows);
    return status;
}

static enum ow_exit audit(struct ow_cli *cli, const json_t *articles)
{
    size_t count = json_array_size(articles);
    struct ow_errand *errands = ow_alloc(count + 1, sizeof *errands);
    json_t *destinations = json_array();
    for (size_t i = 0; i < count; i++) {
        const json_t *article = json_array_get(articles, i);
        if (!ow_article_is_auditable(article))
            continue;
        errands[i].ask =
            (struct ow_ask){.kind = OW_ASK_ACT,
                            .reference = {ow_shown(article, "caller"), ow_shown(article, "id")},
                            .action = "recheck",
                            .body = json_pack("{sb}", "audit", true)};
        if (!ow_json_lists(destinations, ow_shown(article, "destination")))
            json_array_append(destinations, json_object_get(article, "destination"));
    }
    struct ow_error err;
    enum ow_exit status =
        ow_errands_run(cli, destinations, "checking", errands, count, &err) == OW_OK
            ? report(cli, articles, errands)
            : ow_show_error(cli, &err);
    json_decref(destinations);
    ow_errands_free(errands, count);
    return status;
}

enum ow_exit ow_run_audit(struct ow_cli *cli)
{
    json_t *names = ow_cli_words(cli, OW_OPTION_TO);
    json_t *articles = json_array();
    json_t *problem = json_array_size(names) == 0 ? list_articles(cli, NULL, articles) : NULL;
    for (size_t i = 0; !problem && i < json_array_size(names); i++)
        problem = list_articles(cli, json_string_value(json_array_get(names, i)), articles);
    enum ow_exit status = problem ? ow_show_problem(cli, problem) : audit(cli, articles);
    json_decref(problem);
    json_decref(articles);
    json_decref(names);
    return status;
}
