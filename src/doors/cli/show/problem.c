#include "doors/cli/show/problem.h"

#include <string.h>

#include "base/json.h"
#include "config/credentials.h"
#include "doors/cli/command.h"
#include "doors/cli/show/advice.h"
#include "doors/problem.h"

enum { INDENT = 2 };

static const struct ow_problem_kind outcome_unknown = {"outcome_unknown", 504,
                                                       "The outcome is unknown"};

enum ow_exit ow_exit_of_code(enum ow_code code)
{
    switch (code) {
    case OW_OK: return OW_EXIT_OK;
    case OW_INVALID:
    case OW_NOT_FOUND:
    case OW_TOO_LARGE: return OW_EXIT_INVALID;
    case OW_HELD:
    case OW_WRONG_STATE:
    case OW_ID_REUSED:
    case OW_VERSION_MISMATCH: return OW_EXIT_CONFLICT;
    case OW_UNAUTHENTICATED:
    case OW_FORBIDDEN: return OW_EXIT_DENIED;
    case OW_UNAVAILABLE: break;
    }
    return OW_EXIT_INTERNAL;
}

/* What only this door can add to a refusal. The caller frees it; NULL if there is nothing. */
static char *hint_for(const struct ow_cli *cli, enum ow_code code, const json_t *problem)
{
    if (code == OW_HELD && ow_json_text(problem, "held_by"))
        return ow_format("See the earlier operation: onceward status %s",
                         ow_json_text(problem, "held_by"));
    if (code == OW_NOT_FOUND)
        return ow_copy("See the operations that there are: onceward list");
    bool lacks_token =
        code == OW_UNAUTHENTICATED || (code == OW_FORBIDDEN && !getenv("ONCEWARD_TOKEN"));
    if (lacks_token && ow_cli_option(cli, OW_OPTION_SERVER))
        return ow_copy("Put the token in $ONCEWARD_TOKEN. A server with no callers keeps it beside "
                       "its ledger, in LEDGER.token.");
    return NULL;
}

enum ow_exit ow_exit_of_problem(const json_t *problem)
{
    const char *code = ow_shown(problem, "code");
    return ow_same(code, outcome_unknown.code) ? OW_EXIT_UNKNOWN
                                               : ow_exit_of_code(ow_code_named(code));
}

enum ow_exit ow_show_problem(const struct ow_cli *cli, const json_t *problem)
{
    bool is_unknown = ow_same(ow_shown(problem, "code"), outcome_unknown.code);
    enum ow_code code = ow_code_named(ow_shown(problem, "code"));
    enum ow_exit status = ow_exit_of_problem(problem);
    if (cli->wants_json) {
        ow_print_json(&cli->out, problem);
        return status;
    }
    bool is_refusal = status == OW_EXIT_CONFLICT || status == OW_EXIT_DENIED || is_unknown;
    const char *label = is_refusal ? ow_shown(problem, "code") : "error";
    const char *detail = ow_shown(problem, "detail");
    bool says_label = code == OW_HELD && ow_starts_with(detail, label);
    ow_print(&cli->notes, is_unknown ? OW_WARNING : OW_BAD, "%s%s", label, says_label ? "" : ": ");
    ow_print_line(&cli->notes, OW_PLAIN, "%s", detail + (says_label ? strlen(label) : 0));
    char *hint = hint_for(cli, code, problem);
    if (is_unknown) {
        ow_print_mark(&cli->notes, OW_COMMAND);
        ow_show_advice(&cli->notes, INDENT, ow_shown(problem, "next"));
    } else if (hint) {
        ow_show_next(cli, &cli->notes, hint);
    }
    free(hint);
    return status;
}

enum ow_exit ow_show_error(const struct ow_cli *cli, const struct ow_error *err)
{
    json_t *problem = ow_problem_from_error(err);
    enum ow_exit status = ow_show_problem(cli, problem);
    json_decref(problem);
    return status;
}

/* This run's own words, with the id that makes them a repeat. */
static void add_repeat(struct ow_text *next, const struct ow_cli *cli, const char *id)
{
    ow_text_printf(next, "\nWith the same input, this is safe to repeat: onceward %s",
                   cli->command->name);
    if (id && ow_command_uses(cli->command, OW_OPTION_ID) && !cli->options[OW_OPTION_ID])
        ow_text_printf(next, " --id %s", id);
    const char *ledger = ow_cli_option(cli, OW_OPTION_LEDGER);
    for (char **word = cli->words + 1; *word; word++) {
        char *shown =
            ledger && ow_ends_with(*word, ledger) ? ow_without_url_password(*word) : ow_copy(*word);
        ow_text_add(next, " ");
        ow_text_add_shell_word(next, shown);
        free(shown);
    }
}

json_t *ow_problem_outcome_unknown(const struct ow_cli *cli, const char *cause, const char *id)
{
    const char *caller = ow_cli_option(cli, OW_OPTION_CALLER);
    struct ow_text next = {0};
    ow_text_printf(&next, "Do not try another id or way. Ask what happened: onceward %s",
                   id ? "status " : "list");
    if (id)
        ow_text_add_shell_word(&next, id);
    if (caller) {
        ow_text_add(&next, " --caller ");
        ow_text_add_shell_word(&next, caller);
    }
    char *asking = ow_advice_adapt(cli, next.bytes);
    ow_text_free(&next);
    ow_text_add(&next, asking);
    add_repeat(&next, cli, id);

    char *detail = ow_format("%s. The outcome is unknown: the request may have been carried out. "
                             "Nothing was sent again.",
                             cause);
    json_t *problem = ow_problem_new(&outcome_unknown, detail);
    ow_json_set_text(problem, "id", id);
    ow_json_set_text(problem, "next", next.bytes);
    free(detail);
    free(asking);
    ow_text_free(&next);
    return problem;
}
