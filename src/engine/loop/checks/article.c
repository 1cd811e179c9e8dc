/* Gets the article as an anonymous reader would, in a task. */
#include "article/meta.h"
#include "article/task.h"
#include "base/date.h"
#include "base/json.h"
#include "engine/loop/article/task.h"
#include "engine/loop/checks/checker.h"

static void checked(void *context, json_t *output, const char *detail)
{
    const struct ow_checking *checking = context;
    json_t *checks = json_object_get(output, "checks");
    json_t *result = ow_json_text(output, "url")
                         ? json_pack("{sO}", "url", json_object_get(output, "url"))
                         : NULL;
    char *fault = ow_task_fault("could not verify", output, detail);
    checking->done(checking->context,
                   &(struct ow_checked){.checks = json_array_size(checks) > 0 ? checks : NULL,
                                        .fault = fault,
                                        .result = result,
                                        .difference = json_object_get(output, "difference")});
    free(fault);
    json_decref(result);
}

/* Asking for a page before its date would only put a 404 into caches. */
static bool report_if_early(const struct ow_checking *checking, const char *not_before)
{
    struct ow_date date;
    if (!not_before || ow_date_read(not_before, &date, &(struct ow_error){0}) != OW_OK ||
        date.at <= ow_now())
        return false;
    json_t *checks = json_pack("[{ss sb sb so}]", "name", ow_article_checker.first_check, "ok",
                               false, "scheduled", true, "detail",
                               json_sprintf("the article's date is in the future, so it is "
                                            "scheduled: readers do not get it before %s",
                                            ow_time_format(date.at).text));
    checking->done(
        checking->context,
        &(struct ow_checked){.checks = checks, .due_at = ow_earlier(date.at, OW_LAST_AT)});
    json_decref(checks);
    return true;
}

static void add_previous(json_t *task, const json_t *contents)
{
    json_t *texts = json_array();
    json_t *files = json_array();
    for (size_t i = 0; i < json_array_size(contents); i++) {
        json_t *content = NULL;
        if (ow_article_content(json_array_get(contents, i), NULL, &content,
                               &(struct ow_error){0}) == OW_OK &&
            ow_json_text(content, "markdown")) {
            json_array_append(texts, json_object_get(content, "markdown"));
            json_array_append(files, json_object_get(content, "files"));
        }
        json_decref(content);
    }
    json_object_update_new(task, json_pack("{so so}", "previous", texts, "previous_files", files));
}

static void run(struct ow_checking *checking, const struct ow_question *question)
{
    if (report_if_early(checking, ow_json_text(question->request, "not_before")))
        return;
    json_t *content = checking->bindings->content;
    json_t *meta = json_object_get(content, "meta");
    json_t *task = json_pack(
        "{ss sO* sO* sO* sO* sO*}", "task", "check", "title", json_object_get(content, "title"),
        "markdown", json_object_get(content, "markdown"), "files",
        json_object_get(content, "files"), "cover", ow_meta_facet(meta, OW_FACET_COVER).value,
        "canonical", ow_meta_facet(meta, OW_FACET_CANONICAL).value);
    add_previous(task, checking->previous);
    json_object_update(task, (json_t *)question->request);
    ow_task_add_reader(task, checking->call, &checking->engine->config->limits);
    ow_task_run(checking->engine, task, checked, checking);
    json_decref(task);
}

static void run_gone(struct ow_checking *checking, const struct ow_question *question)
{
    const char *title = ow_json_text(checking->bindings->result, "title");
    json_t *task = json_copy((json_t *)question->request);
    json_object_update_new(task, json_pack("{ss sb ss ss}", "task", "check", "is_gone", true,
                                           "title", title ? title : "", "markdown", ""));
    ow_task_add_reader(task, checking->call, &checking->engine->config->limits);
    ow_task_run(checking->engine, task, checked, checking);
    json_decref(task);
}

const struct ow_checker ow_gone_checker = {.first_check = "status", .run = run_gone};
const struct ow_checker ow_article_checker = {.first_check = "status", .run = run};
