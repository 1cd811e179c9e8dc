/* What a batch consists of. Its run is in run.c. */
#include "doors/cli/publishing/batch.h"

#include "article/meta.h"
#include "base/json.h"
#include "doors/cli/publishing/destination.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/values.h"
#include "doors/problem.h"

const char *ow_item_url(const struct ow_item *item)
{
    return ow_json_text(item->record ? json_object_get(item->record, "result") : item->dry_run,
                        "url");
}

void ow_item_refuse(struct ow_item *item, json_t *problem)
{
    bool is_held_back = json_is_true(json_object_get(problem, "held_back"));
    item->problem = problem;
    item->status = is_held_back ? OW_EXIT_OK : ow_exit_of_problem(problem);
    item->outcome = is_held_back                      ? OW_FATE_HELD_BACK
                    : item->status == OW_EXIT_UNKNOWN ? OW_FATE_UNFINISHED
                                                      : OW_FATE_FAILED;
}

/* A new problem, or NULL. A draft need not have a title or a text yet. */
static json_t *read_article(const char *path, const struct ow_limits *limits,
                            struct ow_article *out)
{
    struct ow_error err;
    struct ow_error why;
    if (ow_article_read(path, NULL, NULL, limits, out, &err) == OW_OK)
        return NULL;
    if (!ow_file_is_draft(path, limits, &why))
        return ow_problem_from_error(&err);
    json_t *problem = ow_problem_from_error(&why);
    json_object_set_new(problem, "held_back", json_true());
    return problem;
}

/* Takes `problem`, which is NULL if the file was read. */
static void add_items(struct ow_batch *batch, size_t index, const char *path, json_t *problem)
{
    const struct ow_article *article = &batch->articles[index];
    json_t *meta = json_object_get(article->content, "meta");
    bool names_first =
        batch->cli->options[OW_OPTION_CANONICAL] && !ow_meta_facet(meta, OW_FACET_CANONICAL).value;
    for (size_t i = 0; i < batch->lane_count; i++) {
        struct ow_lane *lane = &batch->lanes[i];
        struct ow_item *item = &lane->items[index];
        *item = (struct ow_item){.lane = lane,
                                 .path = path,
                                 .article = article,
                                 .original =
                                     names_first && i > 0 ? &batch->lanes[0].items[index] : NULL,
                                 .outcome = OW_FATE_PENDING};
        if (problem)
            ow_item_refuse(item, json_incref(problem));
        else
            item->request = ow_request_to_publish(article, lane->destination);
    }
    json_decref(problem);
}

static enum ow_code check_destinations(struct ow_cli *cli, const json_t *names,
                                       struct ow_error *err)
{
    for (size_t i = 0; !cli->options[OW_OPTION_SERVER] && i < json_array_size(names); i++)
        if (ow_config_intent(cli->config, json_string_value(json_array_get(names, i)),
                             OW_PUBLISH_INTENT, &(const struct ow_intent *){NULL}, err) != OW_OK)
            return err->code;
    return OW_OK;
}

enum ow_code ow_batch_read(struct ow_cli *cli, json_t *destinations, struct ow_batch *batch,
                           struct ow_error *err)
{
    struct ow_limits limits;
    *batch = (struct ow_batch){.cli = cli,
                               .is_dry = cli->options[OW_OPTION_DRY_RUN] != NULL,
                               .paths = ow_articles_find(cli->operands),
                               .destinations = destinations};
    size_t count = json_array_size(batch->paths.articles);
    size_t unreadable = json_array_size(batch->paths.unreadable);
    if (ow_cli_limits(cli, &limits, err) != OW_OK ||
        check_destinations(cli, destinations, err) != OW_OK)
        return err->code;
    if (count + unreadable == 0)
        return ow_fail(err, OW_INVALID, "%.300s has no article: no .md, .markdown or .mdx file%s",
                       ow_cli_operand(cli, 0),
                       json_array_size(batch->paths.passed_over) > 0
                           ? " but such as README.md and _index.md, which count only if named"
                           : "");
    batch->file_count = count + unreadable;
    batch->articles = ow_alloc(batch->file_count, sizeof *batch->articles);
    batch->lane_count = json_array_size(destinations);
    batch->lanes = ow_alloc(batch->lane_count, sizeof *batch->lanes);
    for (size_t i = 0; i < batch->lane_count; i++)
        batch->lanes[i] =
            (struct ow_lane){.batch = batch,
                             .destination = json_string_value(json_array_get(destinations, i)),
                             .items = ow_alloc(batch->file_count, sizeof(struct ow_item))};
    for (size_t i = 0; i < count; i++) {
        const char *path = json_string_value(json_array_get(batch->paths.articles, i));
        add_items(batch, i, path, read_article(path, &limits, &batch->articles[i]));
    }
    for (size_t i = 0; i < unreadable; i++) {
        const json_t *folder = json_array_get(batch->paths.unreadable, i);
        struct ow_error fault;
        ow_fail(&fault, OW_INVALID, "cannot read the folder %s: %s", ow_json_text(folder, "path"),
                ow_json_text(folder, "detail"));
        add_items(batch, count + i, ow_json_text(folder, "path"), ow_problem_from_error(&fault));
    }
    return OW_OK;
}

/* Refuses each item that has another's `key`, but for one that is out already. Which of the two is
 * meant, only their writer knows. */
static void refuse_alike(struct ow_lane *lane, const char *key, const char *words)
{
    json_t *firsts = json_object();
    for (size_t i = 0; i < lane->batch->file_count; i++) {
        struct ow_item *item = &lane->items[i];
        const char *value = item->problem ? NULL : ow_json_text(item->dry_run, key);
        const json_t *first = value ? json_object_get(firsts, value) : NULL;
        if (value && !first)
            json_object_set_new(firsts, value, json_integer((json_int_t)i));
        struct ow_item *pair[] = {item, &lane->items[json_integer_value(first)]};
        for (size_t j = 0; first && j < OW_COUNT(pair); j++) {
            bool is_meant = ow_same(key, "version") &&
                            !ow_same(ow_json_text(pair[j]->dry_run, "change"), "create");
            if (pair[j]->outcome != OW_FATE_PENDING || is_meant)
                continue;
            struct ow_error err;
            ow_fail(&err, OW_HELD, "%.300s: held, and nothing was sent: %.300s %s", pair[j]->path,
                    pair[1 - j]->path, words);
            ow_item_refuse(pair[j], ow_problem_from_error(&err));
        }
    }
    json_decref(firsts);
}

void ow_lane_refuse_clashes(struct ow_lane *lane)
{
    refuse_alike(lane, "subject", "has the same slug. Give one of them another `slug`");
    refuse_alike(lane, "version", "is the same article. Remove one, or publish each by itself");
}

void ow_batch_free(struct ow_batch *batch)
{
    for (size_t i = 0; i < batch->lane_count; i++) {
        for (size_t j = 0; j < batch->file_count; j++) {
            struct ow_item *item = &batch->lanes[i].items[j];
            free(item->id);
            json_decref(item->request);
            json_decref(item->dry_run);
            json_decref(item->record);
            json_decref(item->problem);
        }
        free(batch->lanes[i].items);
    }
    for (size_t i = 0; i < batch->file_count; i++)
        ow_article_free(&batch->articles[i]);
    free(batch->lanes);
    free(batch->articles);
    ow_article_paths_free(&batch->paths);
}
