/* The evidence of a selection, as one line of JSON for each entry. */
#include "base/date.h"
#include "base/json.h"
#include "doors/cli/client/client.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "ledger/upkeep.h"

#define PAGE_OPERATIONS "200"

static enum ow_code read_since(const char *text, int64_t *since_at, struct ow_error *err)
{
    struct ow_date date;
    int64_t ago_ms = 0;
    if (!text)
        *since_at = 0;
    else if (ow_duration_parse(text, &ago_ms))
        *since_at = ow_now() - ago_ms;
    else if (ow_date_read(text, &date, err) == OW_OK)
        *since_at = date.at;
    else
        return ow_fail(err, OW_INVALID, "--since takes a duration such as 7d, or a date: %s",
                       err->message);
    return OW_OK;
}

static void print_evidence(const struct ow_terminal *out, const json_t *record)
{
    static const char *const identity[] = {"id",     "caller",  "destination",
                                           "intent", "subject", "version"};
    const json_t *evidence = json_object_get(record, "evidence");
    for (size_t i = 0; i < json_array_size(evidence); i++) {
        json_t *line = json_object();
        for (size_t j = 0; j < OW_COUNT(identity); j++)
            json_object_set(line, identity[j], json_object_get(record, identity[j]));
        json_object_update(line, json_array_get(evidence, i));
        /* A title is kept there for lists, but it is content. */
        json_t *about = json_object_get(line, "about");
        json_object_del(about, "title");
        json_object_del(json_object_get(about, "known"), "title");
        ow_print_json(out, line);
        json_decref(line);
    }
}

/* False once it has come to an operation that is too old, or nobody reads on. */
static bool print_page(const struct ow_terminal *out, const json_t *page, int64_t since_at)
{
    const json_t *records = json_object_get(page, "operations");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        int64_t created_at = 0;
        if (ow_time_parse(ow_shown(record, "created_at"), &created_at) && created_at < since_at)
            return false;
        print_evidence(out, record);
    }
    return !ferror(out->file);
}

enum ow_exit ow_run_export(struct ow_cli *cli)
{
    struct ow_error err;
    int64_t since_at = 0;
    if (read_since(ow_cli_option(cli, OW_OPTION_SINCE), &since_at, &err) != OW_OK)
        return ow_show_error(cli, &err);
    if (!ow_cli_option(cli, OW_OPTION_SERVER) &&
        (ow_cli_configure(cli, &err) != OW_OK ||
         ow_ledger_check_exists(cli->config->ledger, &err) != OW_OK))
        return ow_show_error(cli, &err);
    const struct ow_ask ask = {
        .kind = OW_ASK_LIST,
        .body = json_pack("{ss ss}", "evidence", "true", "limit", PAGE_OPERATIONS)};
    ow_copy_filters(cli, ask.body);

    enum ow_exit status = OW_EXIT_OK;
    for (bool has_more = true; has_more;) {
        struct ow_response page = ow_client_ask(cli, &ask);
        const char *next = ow_json_text(page.body, "next");
        has_more = page.ok && print_page(&cli->out, page.body, since_at) && next;
        ow_json_set_text(ask.body, "after", next);
        if (!page.ok)
            status = ow_show_problem(cli, page.body);
        json_decref(page.body);
    }
    json_decref(ask.body);
    return status;
}
