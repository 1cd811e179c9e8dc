#include "doors/cli/show/batch.h"

#include <string.h>

#include "base/json.h"
#include "doors/cli/show/advice.h"
#include "doors/cli/show/dry_run.h"

enum { BAR_COLUMNS = 24, OUTCOME_COLUMNS = 12, INDENT = 4 };

static const struct {
    const char *name;
    const char *word;
    const char *dry_word;
    enum ow_style style;
} outcomes[OW_FATE_PENDING] = {
    {"created", "created", "to create", OW_GOOD},
    {"replaced", "replaced", "to replace", OW_GOOD},
    {"unchanged", "unchanged", "unchanged", OW_PLAIN},
    {"held_back", "held back", "held back", OW_FAINT},
    {"failed", "failed", "refused", OW_BAD},
    {"unfinished", "unfinished", "unfinished", OW_WARNING},
};

void ow_show_batch_progress(const struct ow_batch *batch, struct ow_progress *progress)
{
    char bar[BAR_COLUMNS + 1] = {0};
    memset(bar, ' ', BAR_COLUMNS);
    memset(bar, '=',
           batch->done < batch->to_do ? BAR_COLUMNS * batch->done / batch->to_do : BAR_COLUMNS);
    char *line = ow_format("%s [%s] %zu of %zu", batch->is_sending ? "publishing" : "comparing",
                           bar, batch->done, batch->to_do);
    ow_progress_await(progress, line);
    free(line);
}

static const char *word_for(const struct ow_batch *batch, size_t outcome)
{
    return batch->is_dry ? outcomes[outcome].dry_word : outcomes[outcome].word;
}

static size_t count_of(const struct ow_lane *lane, size_t outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < lane->batch->file_count; i++)
        count += lane->items[i].outcome == outcome;
    return count;
}

/* NULL if all went well. */
static const char *detail_of(const struct ow_item *item)
{
    if (item->problem || item->excuse)
        return item->problem ? ow_shown(item->problem, "detail") : item->excuse;
    if (item->status == OW_EXIT_OK)
        return NULL;
    return item->record ? ow_shown(item->record, "summary")
                        : "onceward was interrupted before it had its answer";
}

static json_t *document_of(const struct ow_batch *batch)
{
    json_t *counts = json_object();
    json_t *articles = json_array();
    json_t *passed_over = json_array();
    for (size_t outcome = 0; outcome < OW_COUNT(outcomes); outcome++) {
        size_t count = 0;
        for (size_t i = 0; i < batch->lane_count; i++)
            count += count_of(&batch->lanes[i], outcome);
        json_object_set_new(counts, outcomes[outcome].name, json_integer((json_int_t)count));
    }
    for (size_t i = 0; i < batch->file_count * batch->lane_count; i++) {
        const struct ow_item *item =
            &batch->lanes[i % batch->lane_count].items[i / batch->lane_count];
        ow_advice_adapt_member(batch->cli, item->record, "next");
        json_array_append_new(
            articles, json_pack("{so ss ss ss* ss* sO* sO* sO*}", "file",
                                ow_json_excerpt(item->path), "destination", item->lane->destination,
                                "outcome", outcomes[item->outcome].name, "url", ow_item_url(item),
                                "detail", detail_of(item), "operation", item->record, "problem",
                                item->problem, "dry_run", batch->is_dry ? item->dry_run : NULL));
    }
    for (size_t i = 0; i < json_array_size(batch->paths.passed_over); i++)
        json_array_append_new(passed_over, ow_json_excerpt(json_string_value(
                                               json_array_get(batch->paths.passed_over, i))));
    return json_pack("{sb so so so}", "dry_run", batch->is_dry, "counts", counts, "articles",
                     articles, "passed_over", passed_over);
}

static void show_item(const struct ow_item *item)
{
    const struct ow_batch *batch = item->lane->batch;
    const struct ow_terminal *out = &batch->cli->out;
    enum ow_style style = outcomes[item->outcome].style;
    const char *detail = detail_of(item);
    ow_print_mark(out, style);
    ow_print_padded(out, style, OUTCOME_COLUMNS, word_for(batch, item->outcome));
    ow_print(out, OW_PLAIN, "%s", item->path);
    if (batch->lane_count > 1)
        ow_print(out, OW_PLAIN, " → %s", item->lane->destination);
    if (detail ? item->record != NULL : ow_item_url(item) != NULL)
        ow_print(out, OW_FAINT, "  %s", detail ? ow_shown(item->record, "id") : ow_item_url(item));
    ow_print_break(out);
    if (detail) {
        ow_print_padded(out, OW_PLAIN, INDENT, "");
        ow_print_wrapped(out, OW_PLAIN, INDENT, detail);
    } else if (batch->is_dry && item->dry_run && ow_show_dry_run_details(out, item->dry_run)) {
        ow_print_break(out);
    }
}

/* Those that were never started are many and alike, and get one line for each reason. */
static void show_lane(const struct ow_lane *lane)
{
    const struct ow_terminal *out = &lane->batch->cli->out;
    json_t *excuses = json_object();
    for (size_t i = 0; i < lane->batch->file_count; i++) {
        const struct ow_item *item = &lane->items[i];
        if (item->excuse)
            json_object_set_new(
                excuses, item->excuse,
                json_integer(json_integer_value(json_object_get(excuses, item->excuse)) + 1));
        else if (item->outcome != OW_FATE_UNCHANGED)
            show_item(item);
    }
    const char *excuse = NULL;
    const json_t *count = NULL;
    json_object_foreach (excuses, excuse, count) {
        ow_print_mark(out, OW_WARNING);
        ow_print_line(out, OW_PLAIN, "%" JSON_INTEGER_FORMAT " not started for %s: %s",
                      json_integer_value(count), lane->destination, excuse);
    }
    json_decref(excuses);
}

static void show_counts(const struct ow_batch *batch)
{
    const struct ow_terminal *out = &batch->cli->out;
    size_t columns = 0;
    size_t unchanged = 0;
    for (size_t i = 0; i < batch->lane_count; i++) {
        size_t own = ow_columns_of(batch->lanes[i].destination);
        columns = own > columns ? own : columns;
        unchanged += count_of(&batch->lanes[i], OW_FATE_UNCHANGED);
    }
    if (unchanged < batch->file_count * batch->lane_count)
        ow_print_break(out);
    ow_print_padded(out, OW_PLAIN, columns, "");
    for (size_t outcome = 0; outcome < OW_COUNT(outcomes); outcome++)
        ow_print(out, OW_FAINT, "  %s", word_for(batch, outcome));
    ow_print_break(out);
    for (size_t i = 0; i < batch->lane_count; i++) {
        ow_print_padded(out, OW_STRONG, columns, batch->lanes[i].destination);
        for (size_t outcome = 0; outcome < OW_COUNT(outcomes); outcome++) {
            size_t count = count_of(&batch->lanes[i], outcome);
            ow_print(out, count > 0 ? outcomes[outcome].style : OW_FAINT, "  %*zu",
                     (int)strlen(word_for(batch, outcome)), count);
        }
        ow_print_break(out);
    }
}

static void show_passed_over(const struct ow_terminal *out, const json_t *paths)
{
    enum { NAMED_MAX = 5 };
    size_t count = json_array_size(paths);
    for (size_t i = 0; i < count && i < NAMED_MAX; i++)
        ow_print(out, OW_FAINT, "%s%s", i ? ", " : "Not taken for articles: ",
                 json_string_value(json_array_get(paths, i)));
    if (count > NAMED_MAX)
        ow_print(out, OW_FAINT, " and %zu more", count - NAMED_MAX);
    if (count > 0)
        ow_print_break(out);
}

static enum ow_exit status_of(const struct ow_batch *batch)
{
    static const enum ow_exit worst_first[] = {OW_EXIT_UNKNOWN, OW_EXIT_INTERNAL, OW_EXIT_DENIED,
                                               OW_EXIT_ENDED,   OW_EXIT_CONFLICT, OW_EXIT_INVALID,
                                               OW_EXIT_OPEN};
    for (size_t rank = 0; rank < OW_COUNT(worst_first); rank++)
        for (size_t i = 0; i < batch->lane_count; i++)
            for (size_t j = 0; j < batch->file_count; j++)
                if (batch->lanes[i].items[j].status == worst_first[rank])
                    return worst_first[rank];
    return OW_EXIT_OK;
}

enum ow_exit ow_show_batch(const struct ow_batch *batch)
{
    const struct ow_cli *cli = batch->cli;
    if (cli->wants_json) {
        json_t *document = document_of(batch);
        ow_print_json(&cli->out, document);
        json_decref(document);
        return status_of(batch);
    }
    size_t unfinished = 0;
    for (size_t i = 0; i < batch->lane_count; i++) {
        show_lane(&batch->lanes[i]);
        unfinished += count_of(&batch->lanes[i], OW_FATE_UNFINISHED);
    }
    show_counts(batch);
    show_passed_over(&cli->out, batch->paths.passed_over);
    if (batch->is_dry)
        ow_print_line(&cli->out, OW_FAINT, OW_DRY_RUN_WORDS);
    else if (unfinished > 0)
        ow_show_next(cli, &cli->out,
                     "The same command goes on where this one stopped. To see what waits for a "
                     "person: onceward list");
    return status_of(batch);
}
