/* The commands that keep the ledger. */
#include "ledger/upkeep.h"

#include "base/clock.h"
#include "base/json.h"
#include "config/witness.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/advice.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/values.h"
#include "engine/transactions/restoration.h"

#define USUAL_AGE "30d"
#define USUAL_AGE_MS (30 * OW_DAY_MS)

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Takes over `report` and `summary`. `next` may be NULL. */
static enum ow_exit show(struct ow_cli *cli, json_t *report, char *summary, const char *next)
{
    if (cli->wants_json) {
        json_object_set_new(report, "summary", ow_json_excerpt(summary));
        ow_print_json(&cli->out, report);
    } else {
        ow_print_marked(&cli->out, next ? OW_WARNING : OW_GOOD, summary);
        if (next)
            ow_show_next(cli, &cli->out, next);
    }
    json_decref(report);
    free(summary);
    return OW_EXIT_OK;
}

static json_t *report_of(const struct ow_inventory *held)
{
    return json_pack("{sI sI ss?}", "operations", (json_int_t)held->operations, "open",
                     (json_int_t)held->open, "last_accepted_at",
                     held->operations ? ow_time_format(held->last_accepted_at).text : NULL);
}

enum ow_exit ow_run_backup(struct ow_cli *cli)
{
    const char *path = ow_cli_operand(cli, 0);
    struct ow_inventory held;
    struct ow_error err;
    if (ow_cli_configure(cli, &err) != OW_OK ||
        ow_ledger_back_up(cli->config->ledger, path, &held, &err) != OW_OK)
        return ow_show_error(cli, &err);
    return show(cli, report_of(&held),
                ow_format("Copied %zu operation%s (%zu open) from %s to %s.", held.operations,
                          plural(held.operations), held.open, cli->config->ledger_name, path),
                NULL);
}

static const struct ow_intent *intent_of(const void *config, const struct ow_operation *operation)
{
    return ow_intent_of(config, operation);
}

static char *describe_restored(const char *ledger, const struct ow_inventory *held)
{
    struct ow_text text = {0};
    ow_text_printf(&text, "The ledger %s holds %zu operation%s. It cannot know of ", ledger,
                   held->operations, plural(held->operations));
    if (held->operations > 0)
        ow_text_printf(&text, "any that was accepted after %s",
                       ow_time_format(held->last_accepted_at).text);
    else
        ow_text_add(&text, "any that came after the backup");
    ow_text_add(&text, ", or of a failed or denied one that was tried again since. So it answers "
                       "repeats, but starts nothing new.");
    if (held->open > 0)
        ow_text_printf(&text,
                       " Of the %zu open, any may have been sent since; nothing is sent for one "
                       "until a lookup or an operator has settled that.",
                       held->open);
    return ow_text_take(&text);
}

static enum ow_code close_gap(struct ow_store *store, void *config, struct ow_error *err)
{
    return ow_gap_close(&(struct ow_transaction){.store = store, .now = ow_now(), .config = config},
                        err);
}

static enum ow_exit confirm(struct ow_cli *cli)
{
    struct ow_error err;
    if (ow_ledger_change(cli->config->ledger, close_gap, cli->config, &err) != OW_OK)
        return ow_show_error(cli, &err);
    return show(cli, json_object(),
                ow_format("The ledger %s takes new operations again.", cli->config->ledger_name),
                NULL);
}

static enum ow_exit start_afresh(struct ow_cli *cli)
{
    struct ow_error err;
    if (ow_ledger_make_empty(cli->config->ledger, &err) != OW_OK)
        return ow_show_error(cli, &err);
    ow_witness_forget(cli->config);
    return show(cli, json_object(),
                ow_format("The ledger %s is new. An old id is sent again, unless its step asks the "
                          "destination first.",
                          cli->config->ledger_name),
                NULL);
}

enum ow_exit ow_run_restore(struct ow_cli *cli)
{
    const char *path = ow_cli_operand(cli, 0);
    struct ow_inventory held;
    struct ow_error err;
    if (!path + !cli->options[OW_OPTION_IN_PLACE] + !cli->options[OW_OPTION_CONFIRM] +
            !cli->options[OW_OPTION_EMPTY] !=
        3) {
        ow_fail(&err, OW_INVALID,
                "name a backup's file, or say one of --in-place, --confirm and --empty");
        return ow_show_error(cli, &err);
    }
    if (ow_cli_configure(cli, &err) != OW_OK)
        return ow_show_error(cli, &err);
    if (cli->options[OW_OPTION_CONFIRM])
        return confirm(cli);
    if (cli->options[OW_OPTION_EMPTY])
        return start_afresh(cli);
    if (ow_ledger_restore(cli->config->ledger, path, &(struct ow_intents){intent_of, cli->config},
                          &held, &err) != OW_OK)
        return ow_show_error(cli, &err);
    return show(cli, report_of(&held), describe_restored(cli->config->ledger_name, &held),
                "See what is in doubt: onceward list --state unknown\n"
                "Look at what the destinations got since. Adopt those subjects, and see that "
                "nobody repeats "
                "those ids. Then: onceward restore --confirm");
}

enum ow_exit ow_run_move(struct ow_cli *cli)
{
    const char *path = ow_cli_operand(cli, 0);
    struct ow_inventory held;
    struct ow_error err;
    if (ow_cli_configure(cli, &err) != OW_OK ||
        ow_ledger_move(cli->config->ledger, path, &held, &err) != OW_OK)
        return ow_show_error(cli, &err);
    return show(cli, report_of(&held),
                ow_format("Moved %zu operation%s (%zu open) to %s. The file %s is retired.",
                          held.operations, plural(held.operations), held.open,
                          cli->config->ledger_name, path),
                NULL);
}

enum ow_exit ow_run_prune(struct ow_cli *cli)
{
    const char *given = ow_cli_option(cli, OW_OPTION_OLDER_THAN);
    int64_t age_ms = USUAL_AGE_MS;
    size_t count = 0;
    struct ow_error err;
    if (ow_cli_duration(cli, OW_OPTION_OLDER_THAN, 0, &age_ms, &err) != OW_OK ||
        ow_cli_configure(cli, &err) != OW_OK ||
        ow_ledger_prune(cli->config->ledger, age_ms, &count, &err) != OW_OK)
        return ow_show_error(cli, &err);
    return show(cli, json_pack("{sI}", "pruned", (json_int_t)count),
                ow_format("Pruned %zu operation%s that finished more than %s ago. Ids and outcomes "
                          "are kept for good.",
                          count, plural(count), given ? given : USUAL_AGE),
                NULL);
}
