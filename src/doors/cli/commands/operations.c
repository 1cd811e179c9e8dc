/* The commands that make a request, and show its answer. */
#include <string.h>

#include "base/json.h"
#include "doors/cli/client/client.h"
#include "doors/cli/command.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/advice.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/record.h"
#include "doors/cli/show/review.h"
#include "doors/cli/show/table.h"
#include "doors/cli/values.h"

enum { NUMBER_DIGITS_MAX = 18 };

typedef enum ow_code fill_body(struct ow_cli *cli, json_t *body, struct ow_error *err);
typedef enum ow_exit show_answer(struct ow_cli *cli, json_t *document);

/* Shows the answer, and frees it. */
static enum ow_exit conclude(struct ow_cli *cli, struct ow_response answer, show_answer *show)
{
    enum ow_exit status = answer.ok ? show(cli, answer.body) : ow_show_problem(cli, answer.body);
    json_decref(answer.body);
    return status;
}

/* Makes the request with the body that `fill` makes, if there is one, and shows what comes back. */
static enum ow_exit carry_out(struct ow_cli *cli, struct ow_ask ask, fill_body *fill,
                              show_answer *show)
{
    struct ow_error err;
    ask.body = json_object();
    bool is_filled = !fill || fill(cli, ask.body, &err) == OW_OK;
    enum ow_exit status =
        conclude(cli, is_filled ? ow_client_ask(cli, &ask) : ow_response_of_error(&err), show);
    json_decref(ask.body);
    return status;
}

static void copy_option(const struct ow_cli *cli, enum ow_option option, json_t *body,
                        const char *key)
{
    ow_json_set_text(body, key, ow_cli_option(cli, option));
}

static enum ow_code copy_json_option(struct ow_cli *cli, enum ow_option option, json_t *body,
                                     const char *key, struct ow_error *err)
{
    json_t *value = NULL;
    enum ow_code code = ow_cli_json(cli, option, &value, err);
    if (value)
        json_object_set_new(body, key, value);
    return code;
}

/* Reads DESTINATION[.INTENT]. */
static void copy_action_name(const char *name, json_t *body)
{
    const char *dot = strchr(name, '.');
    json_object_set_new(body, "destination", json_stringn(name, strcspn(name, ".")));
    ow_json_set_text(body, "intent", dot ? dot + 1 : NULL);
}

void ow_copy_submit_options(const struct ow_cli *cli, json_t *body)
{
    copy_option(cli, OW_OPTION_VERSION, body, "version");
    if (cli->options[OW_OPTION_DISTINCT_FROM])
        json_object_set(body, "distinct_from", cli->options[OW_OPTION_DISTINCT_FROM]);
}

static enum ow_exit show_record(struct ow_cli *cli, json_t *record)
{
    ow_show_record(cli, record);
    return ow_exit_of_record(record);
}

static enum ow_code fill_content(struct ow_cli *cli, json_t *body, struct ow_error *err)
{
    copy_action_name(ow_cli_operand(cli, 0), body);
    copy_option(cli, OW_OPTION_SUBJECT, body, "subject");
    ow_copy_submit_options(cli, body);
    return copy_json_option(cli, OW_OPTION_CONTENT, body, "content", err);
}

enum ow_exit ow_run_send(struct ow_cli *cli)
{
    const struct ow_ask ask = {.kind = OW_ASK_SUBMIT,
                               .reference.id = ow_cli_option(cli, OW_OPTION_ID)};
    return carry_out(cli, ask, fill_content, show_record);
}

/* A request about the operation that the first operand names. */
static struct ow_ask about_operand(const struct ow_cli *cli, enum ow_ask_kind kind)
{
    return (struct ow_ask){
        .kind = kind, .reference.id = ow_cli_operand(cli, 0), .action = cli->command->name};
}

static enum ow_exit show_with_evidence(struct ow_cli *cli, json_t *record)
{
    const struct ow_ask ask = about_operand(cli, OW_ASK_EVIDENCE);
    struct ow_response answer = ow_client_ask(cli, &ask);
    if (answer.ok)
        json_object_set(record, "evidence", json_object_get(answer.body, "evidence"));
    enum ow_exit status = answer.ok ? show_record(cli, record) : ow_show_problem(cli, answer.body);
    json_decref(answer.body);
    return status;
}

enum ow_exit ow_run_status(struct ow_cli *cli)
{
    return carry_out(cli, about_operand(cli, OW_ASK_RECORD), NULL,
                     cli->options[OW_OPTION_EVIDENCE] ? show_with_evidence : show_record);
}

static enum ow_exit show_review(struct ow_cli *cli, json_t *review)
{
    ow_show_review(cli, review);
    return OW_EXIT_OK;
}

enum ow_exit ow_run_review(struct ow_cli *cli)
{
    return carry_out(cli, about_operand(cli, OW_ASK_REVIEW), NULL, show_review);
}

static enum ow_code copy_number(const struct ow_cli *cli, enum ow_option option, json_t *body,
                                const char *meaning, struct ow_error *err)
{
    const char *name = ow_options[option].name;
    const char *given = ow_cli_option(cli, option);
    size_t digits = given ? strspn(given, "0123456789") : 0;
    if (given && (given[digits] || digits > NUMBER_DIGITS_MAX))
        return ow_fail(err, OW_INVALID, "%s takes %s, not \"%.40s\"", name, meaning, given);
    if (given)
        json_object_set_new(body, name + strlen("--"), json_integer(strtoll(given, NULL, 10)));
    return OW_OK;
}

static enum ow_code fill_decision(struct ow_cli *cli, json_t *body, struct ow_error *err)
{
    copy_option(cli, OW_OPTION_VERSION, body, "version");
    copy_option(cli, OW_OPTION_NOTE, body, "note");
    return copy_number(cli, OW_OPTION_REVISION, body, "the number that the review shows", err);
}

enum ow_exit ow_run_action(struct ow_cli *cli)
{
    return carry_out(cli, about_operand(cli, OW_ASK_ACT), fill_decision, show_record);
}

static enum ow_code fill_result(struct ow_cli *cli, json_t *body, struct ow_error *err)
{
    if (cli->options[OW_OPTION_UNCHECKED])
        json_object_set_new(body, "unchecked", json_true());
    copy_option(cli, OW_OPTION_NOTE, body, "note");
    return copy_json_option(cli, OW_OPTION_RESULT, body, "result", err);
}

enum ow_exit ow_run_correct(struct ow_cli *cli)
{
    return carry_out(cli, about_operand(cli, OW_ASK_ACT), fill_result, show_record);
}

static enum ow_code fill_resolution(struct ow_cli *cli, json_t *body, struct ow_error *err)
{
    if (copy_number(cli, OW_OPTION_ATTEMPT, body, "the number of attempts that the status shows",
                    err) != OW_OK)
        return err->code;
    ow_json_set_text(body, "outcome", ow_cli_operand(cli, 1));
    return fill_result(cli, body, err);
}

enum ow_exit ow_run_resolve(struct ow_cli *cli)
{
    return carry_out(cli, about_operand(cli, OW_ASK_ACT), fill_resolution, show_record);
}

static enum ow_code fill_subject(struct ow_cli *cli, json_t *body, struct ow_error *err)
{
    copy_action_name(ow_cli_operand(cli, 0), body);
    ow_json_set_text(body, "subject", ow_cli_operand(cli, 1));
    return copy_json_option(cli, OW_OPTION_RESULT, body, "result", err);
}

static enum ow_exit show_subject(struct ow_cli *cli, json_t *document)
{
    if (cli->wants_json) {
        ow_print_json(&cli->out, document);
        return OW_EXIT_OK;
    }
    ow_print_marked(&cli->out, OW_GOOD, ow_shown(document, "summary"));
    return OW_EXIT_OK;
}

enum ow_exit ow_run_adopt(struct ow_cli *cli)
{
    return carry_out(cli, (struct ow_ask){.kind = OW_ASK_ADOPT}, fill_subject, show_subject);
}

enum ow_exit ow_run_release(struct ow_cli *cli)
{
    return carry_out(cli, (struct ow_ask){.kind = OW_ASK_RELEASE}, fill_subject, show_subject);
}

void ow_copy_filters(const struct ow_cli *cli, json_t *filter)
{
    static const enum ow_option filters[] = {OW_OPTION_STATE,   OW_OPTION_DESTINATION,
                                             OW_OPTION_SUBJECT, OW_OPTION_CALLER,
                                             OW_OPTION_LIMIT,   OW_OPTION_AFTER};
    for (size_t i = 0; i < OW_COUNT(filters); i++)
        copy_option(cli, filters[i], filter, ow_options[filters[i]].name + strlen("--"));
}

static enum ow_code fill_filter(struct ow_cli *cli, json_t *body, struct ow_error *err)
{
    (void)err;
    ow_copy_filters(cli, body);
    copy_option(cli, OW_OPTION_CHANGED_AFTER, body, "changed_after");
    return OW_OK;
}

static enum ow_exit show_list(struct ow_cli *cli, json_t *page)
{
    const json_t *records = json_object_get(page, "operations");
    const json_t *more = json_object_get(page, "more"); /* Only a page of changes has it. */
    if (cli->wants_json) {
        for (size_t i = 0; i < json_array_size(records); i++)
            ow_advice_adapt_member(cli, json_array_get(records, i), "next");
        ow_print_json(&cli->out, page);
    } else if (json_array_size(records) == 0) {
        ow_print_line(&cli->notes, OW_PLAIN, "No operations were found.");
    } else {
        ow_show_table(&cli->out, records);
        fflush(cli->out.file);
        if (!more && ow_json_text(page, "next"))
            ow_print_line(&cli->notes, OW_FAINT, "There are more. To see them, add --after %s",
                          ow_json_text(page, "next"));
    }
    if (more && !cli->wants_json)
        ow_print_line(&cli->notes, OW_FAINT, "%s, use --changed-after %s",
                      json_is_true(more) ? "There may be more. To go on" : "For later changes",
                      ow_json_text(page, "next"));
    return OW_EXIT_OK;
}

enum ow_exit ow_run_list(struct ow_cli *cli)
{
    return carry_out(cli, (struct ow_ask){.kind = OW_ASK_LIST}, fill_filter, show_list);
}
