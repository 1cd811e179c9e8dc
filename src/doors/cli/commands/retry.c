/* `onceward retry`, of one operation or of all that a destination denied. */
#include "base/json.h"
#include "doors/cli/client/errands.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/record.h"

/* If this many in a row are denied again, the credential is still wrong, and more tries could lock
 * its account. */
enum { PROBES = 4 };

static const struct {
    const char *name;
    enum ow_style style;
} outcomes[] = {{"complete", OW_GOOD}, {"open", OW_WARNING}, {"ended", OW_BAD}, {"left", OW_FAINT}};

enum outcome { COMPLETE, OPEN, ENDED, LEFT };

static enum outcome outcome_of(const struct ow_errand *errand)
{
    if (!errand->answer.ok)
        return LEFT;
    enum ow_exit status = ow_exit_of_record(errand->answer.body);
    return status == OW_EXIT_OK ? COMPLETE : status >= OW_EXIT_OPEN ? OPEN : ENDED;
}

static enum ow_code run(struct ow_cli *cli, struct ow_errand *errands, size_t count,
                        struct ow_error *err)
{
    json_t *destinations = cli->options[OW_OPTION_DENIED];
    size_t done = 0;
    size_t denied = 0;
    bool was_accepted = false;
    for (; done < count && !was_accepted && denied < PROBES && !cli->was_interrupted; done++) {
        if (ow_errands_run(cli, destinations, "retrying", &errands[done], 1, err) != OW_OK)
            return err->code;
        bool is_denied = ow_same(ow_json_text(errands[done].answer.body, "state"), "denied");
        denied += is_denied;
        was_accepted = errands[done].answer.ok && !is_denied;
    }
    return was_accepted || cli->was_interrupted
               ? ow_errands_run(cli, destinations, "retrying", errands + done, count - done, err)
               : OW_OK;
}

static json_t *row_of(const struct ow_errand *errand)
{
    const json_t *answer = errand->answer.body;
    return json_pack("{ss ss ss ss}", "id", errand->ask.reference.id, "caller",
                     errand->ask.reference.caller, "outcome", outcomes[outcome_of(errand)].name,
                     "detail",
                     answer ? ow_shown(answer, errand->answer.ok ? "summary" : "detail")
                            : "not tried, since the first were denied again");
}

static enum ow_exit status_of(const struct ow_errand *errand)
{
    const json_t *answer = errand->answer.body;
    if (errand->answer.ok)
        return ow_exit_of_record(answer);
    return !answer || ow_same(ow_json_text(answer, "code"), "wrong_state")
               ? OW_EXIT_OK
               : ow_exit_of_problem(answer);
}

static enum ow_exit report(const struct ow_cli *cli, const struct ow_errand *errands, size_t count)
{
    enum ow_exit status = OW_EXIT_OK;
    json_t *rows = json_array();
    size_t complete = 0;
    for (const struct ow_errand *it = errands; it < errands + count; it++) {
        json_t *row = row_of(it);
        json_array_append_new(rows, row);
        status = status_of(it) > status ? status_of(it) : status;
        complete += outcome_of(it) == COMPLETE;
        if (cli->wants_json)
            continue;
        ow_print_mark(&cli->out, outcomes[outcome_of(it)].style);
        ow_print_line(&cli->out, OW_PLAIN, "%s: %s", it->ask.reference.id, ow_shown(row, "detail"));
    }
    json_t *document = json_pack("{so}", "operations", rows);
    if (cli->wants_json)
        ow_print_json(&cli->out, document);
    else
        ow_print_line(&cli->out, OW_STRONG, "%zu denied, of which %zu now complete", count,
                      complete);
    json_decref(document);
    return status;
}

static enum ow_exit retry_all(struct ow_cli *cli, const json_t *records)
{
    size_t count = json_array_size(records);
    struct ow_errand *errands = ow_alloc(count + 1, sizeof *errands);
    for (size_t i = 0; i < count; i++) {
        const json_t *record = json_array_get(records, count - 1 - i);
        errands[i].ask =
            (struct ow_ask){.kind = OW_ASK_ACT,
                            .reference = {ow_shown(record, "caller"), ow_shown(record, "id")},
                            .action = "retry",
                            .body = json_pack("{sb}", "in_bulk", true)};
    }
    struct ow_error err;
    enum ow_exit status = run(cli, errands, count, &err) == OW_OK ? report(cli, errands, count)
                                                                  : ow_show_error(cli, &err);
    ow_errands_free(errands, count);
    return status;
}

/* A mistyped name must not pass for good news. It returns a new problem, or NULL. */
static json_t *check_known(struct ow_cli *cli, const char *destination)
{
    json_t *filter = json_pack("{ss ss}", "destination", destination, "limit", "1");
    json_t *page = ow_client_ask(cli, &(struct ow_ask){.kind = OW_ASK_LIST, .body = filter}).body;
    bool is_known = json_array_size(json_object_get(page, "operations")) > 0;
    json_decref(page);
    json_decref(filter);
    struct ow_error err;
    ow_fail(&err, OW_NOT_FOUND, "the ledger has no operation of \"%.100s\"", destination);
    return is_known ? NULL : ow_response_of_error(&err).body;
}

enum ow_exit ow_run_retry(struct ow_cli *cli)
{
    const char *destination = ow_cli_option(cli, OW_OPTION_DENIED);
    if (!destination == !ow_cli_operand(cli, 0)) {
        struct ow_error err;
        ow_fail(&err, OW_INVALID, "retry needs an ID, or else --denied DESTINATION");
        return ow_show_error(cli, &err);
    }
    if (!destination)
        return ow_run_action(cli);
    json_t *records = json_array();
    json_t *problem =
        ow_client_list_all(cli, OW_ASK_LIST,
                           json_pack("{ss ss ss*}", "state", "denied", "destination", destination,
                                     "caller", ow_cli_option(cli, OW_OPTION_CALLER)),
                           records);
    if (!problem && json_array_size(records) == 0)
        problem = check_known(cli, destination);
    enum ow_exit status = problem ? ow_show_problem(cli, problem) : retry_all(cli, records);
    json_decref(problem);
    json_decref(records);
    return status;
}
