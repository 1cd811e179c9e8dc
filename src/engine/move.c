#include "engine/move.h"

#include <string.h>

#include "article/task.h"
#include "base/date.h"
#include "base/json.h"
#include "config/template.h"
#include "engine/news.h"
#include "engine/prelude.h"

#define RETRY_AFTER_MS_MAX OW_DAY_MS

/* Room for Markdown that grows as HTML, and again as JSON. */
enum { TASK_OUTPUT_PER_CONTENT_BYTE = 8 };

struct ow_move_in_progress {
    LIST_ENTRY(ow_move_in_progress) link;
    struct ow_driver *driver;
    enum ow_move kind;
    const struct ow_step *step;
    const struct ow_route *route;
    size_t attempts; /* So far; a send is the last of them. */
    int64_t began_at;
    int64_t deadline_at;
    struct ow_hex key;
    json_t *result;
    json_t *last_result;
    json_t *previous_markdown;
    struct ow_prelude *prelude;
    bool withheld;
    int64_t due_at; /* Checks cannot pass before it; or 0. */
};

static void move_free(struct ow_move_in_progress *move)
{
    LIST_REMOVE(move, link);
    ow_prelude_free(move->prelude);
    json_decref(move->result);
    json_decref(move->last_result);
    json_decref(move->previous_markdown);
    free(move);
}

void ow_moves_drop(struct ow_driver *driver)
{
    for (struct ow_move_in_progress *move = LIST_FIRST(&driver->moves), *next; move; move = next) {
        next = LIST_NEXT(move, link);
        move_free(move);
    }
}

static void report(struct ow_move_in_progress *move, struct ow_entry entry)
{
    entry.at = ow_now();
    ow_driver_turn(move->driver, ow_news_new(&entry, move->began_at));
    move_free(move);
}

static int64_t quiet_until(int64_t retry_after_ms)
{
    return retry_after_ms > 0 ? ow_now() + ow_earlier(retry_after_ms, RETRY_AFTER_MS_MAX) : 0;
}

static void sent(void *context, const struct ow_outcome *outcome)
{
    struct ow_move_in_progress *move = context;
    move->driver->engine->counts.verdicts[outcome->verdict]++;
    report(move, (struct ow_entry){.kind = OW_ENTRY_VERDICT,
                                   .until_at = quiet_until(outcome->retry_after_ms),
                                   .attempt = move->attempts,
                                   .step = move->step->name,
                                   .route = move->route->name,
                                   .withheld = move->withheld,
                                   .verdict = outcome->verdict,
                                   .detail = outcome->detail,
                                   .result = outcome->result});
}

static void looked(void *context, const struct ow_sighting *sighting)
{
    struct ow_move_in_progress *move = context;
    move->driver->engine->counts.lookups[sighting->finding]++;
    report(move, (struct ow_entry){.kind = OW_ENTRY_LOOKUP,
                                   .until_at = quiet_until(sighting->retry_after_ms),
                                   .attempt = move->attempts,
                                   .step = move->step->name,
                                   .finding = sighting->finding,
                                   .detail = sighting->detail,
                                   .values = sighting->matches});
}

static void report_checks(struct ow_move_in_progress *move, json_t *checks)
{
    ow_secrets_hide_in(&move->driver->engine->config->secrets, checks);
    report(move,
           (struct ow_entry){.kind = OW_ENTRY_CHECKS,
                             .until_at = move->due_at,
                             .reaches = ow_checks_prove(move->driver->intent->check.kind, checks),
                             .values = checks});
}

static void report_one_check(struct ow_move_in_progress *move, bool ok, const char *detail)
{
    bool is_article = move->driver->intent->check.kind == OW_CHECK_ARTICLE;
    json_t *checks = json_pack("[{sssbss}]", "name", is_article ? "status" : "readback", "ok", ok,
                               "detail", detail ? detail : "");
    report_checks(move, checks);
    json_decref(checks);
}

static void read_back(void *context, bool ok, const char *detail, int64_t retry_after_ms)
{
    struct ow_move_in_progress *move = context;
    move->due_at = quiet_until(retry_after_ms);
    report_one_check(move, ok, detail);
}

/* The move could not be made: no request has left. */
static void give_up(struct ow_move_in_progress *move, const char *reason)
{
    char *detail = ow_secrets_excerpt(&move->driver->engine->config->secrets, reason,
                                      strlen(reason), OW_DETAIL_BYTES_MAX);
    if (move->kind == OW_MOVE_SEND)
        sent(move, &(struct ow_outcome){.verdict = OW_VERDICT_NOT_SENT, .detail = detail});
    else if (move->kind == OW_MOVE_LOOK)
        looked(move, &(struct ow_sighting){.finding = OW_LOOKUP_FAILED, .detail = detail});
    else
        report_one_check(move, false, detail);
    free(detail);
}

/* They last only until the driver's next turn, which replaces its operation. */
static struct ow_values values_of(const void *context)
{
    const struct ow_move_in_progress *move = context;
    const struct ow_driver *driver = move->driver;
    return (struct ow_values){.identity = &driver->operation->identity,
                              .created_at = driver->operation->facts.created_at,
                              .key = move->key.text,
                              .content = driver->content,
                              .result = move->result,
                              .last = move->last_result,
                              .article_html = driver->article_html};
}

static void run_task(struct ow_move_in_progress *move, const json_t *task, ow_errand_done *done)
{
    const struct ow_engine *engine = move->driver->engine;
    const char *const argv[] = {engine->program, OW_TASK_COMMAND, NULL};
    const struct ow_errand errand = {
        .argv = argv,
        .input = task,
        .timeout_ms = OW_TASK_TIMEOUT_MS,
        .output_bytes_max = engine->config->limits.content_bytes * TASK_OUTPUT_PER_CONTENT_BYTE,
    };
    ow_routes_run_errand(engine->routes, &errand, done, move);
}

static void give_up_task(struct ow_move_in_progress *move, const char *what, const json_t *output,
                         const char *detail)
{
    const char *why = output ? ow_json_text(output, "error") : detail;
    char *reason = ow_format("%s: %s", what, why ? why : "no answer");
    give_up(move, reason);
    free(reason);
}

static void article_checked(void *context, json_t *output, const char *detail)
{
    json_t *checks = json_object_get(output, "checks");
    if (json_array_size(checks) > 0)
        report_checks(context, checks);
    else
        give_up_task(context, "could not verify", output, detail);
}

/* Asking for a page before its date would only put a 404 into caches. */
static bool report_if_early(struct ow_move_in_progress *move, const char *not_before)
{
    struct ow_date date;
    if (!not_before || ow_date_read(not_before, &date, &(struct ow_error){0}) != OW_OK ||
        date.at <= ow_now())
        return false;
    move->due_at = ow_earlier(date.at, OW_LAST_AT);
    char *detail = ow_format("the article's date is in the future, so it is scheduled: readers do "
                             "not get it before %s",
                             ow_time_format(date.at).text);
    report_one_check(move, false, detail);
    free(detail);
    return true;
}

/* `task` is the rendered `article`. */
static void check_article(struct ow_move_in_progress *move, json_t *task)
{
    if (report_if_early(move, ow_json_text(task, "not_before")))
        return;
    const struct ow_driver *driver = move->driver;
    const struct ow_call *call = &driver->intent->check.call;
    const struct ow_limits *limits = &driver->engine->config->limits;
    json_t *whole = json_pack(
        "{ss sO* sO* sO* ss* sI sI sI}", "task", "check", "title",
        json_object_get(driver->content, "title"), "markdown",
        json_object_get(driver->content, "markdown"), "previous", move->previous_markdown,
        "ca_file", call->ca_file, "timeout_ms", (json_int_t)call->timeout_ms, "answer_bytes",
        (json_int_t)limits->answer_bytes, "header_bytes", (json_int_t)limits->header_bytes);
    json_object_update(whole, task);
    run_task(move, whole, article_checked);
    json_decref(whole);
}

static void dispatch(struct ow_move_in_progress *move, json_t *request, const json_t *conditions)
{
    struct ow_routes *routes = move->driver->engine->routes;
    const struct ow_check *check = &move->driver->intent->check;
    const struct ow_question question = {request, conditions, move->key.text,
                                         move->driver->operation->facts.created_at};
    const struct ow_sending sending = {move->route, request, move->key.text, move->deadline_at};
    const struct ow_detour *detour = move->driver->engine->detour;
    if (move->kind == OW_MOVE_SEND && detour)
        detour->send(detour->context, routes, move->step, &sending, sent, move);
    else if (move->kind == OW_MOVE_SEND)
        ow_routes_send(routes, &sending, sent, move);
    else if (move->kind == OW_MOVE_LOOK)
        ow_routes_look(routes, move->step->lookup, &question, looked, move);
    else if (check->kind == OW_CHECK_READBACK)
        ow_routes_read_back(routes, &check->call, &question, read_back, move);
    else
        check_article(move, request);
}

/* `read` is what the preliminaries gave; it may be NULL. */
static void make(struct ow_move_in_progress *move, const json_t *read)
{
    const struct ow_check *check = &move->driver->intent->check;
    const struct ow_template *request_template =
        check->kind == OW_CHECK_ARTICLE ? check->article : check->call.request;
    const struct ow_template *conditions_template = check->expect;
    if (move->kind == OW_MOVE_SEND) {
        request_template = move->route->call.request;
        conditions_template = NULL;
    } else if (move->kind == OW_MOVE_LOOK) {
        request_template = move->step->lookup->call.request;
        conditions_template = move->step->lookup->match;
    }

    struct ow_error err = {0};
    json_t *request = NULL;
    json_t *conditions = NULL;
    struct ow_values values = values_of(move);
    values.read = read;
    if (ow_template_render(request_template, &values, &request, &err) == OW_OK &&
        ow_template_render_conditions(conditions_template, &values, &conditions, &err) == OW_OK)
        dispatch(move, request, conditions);
    else
        give_up(move, err.message);
    json_decref(conditions);
    json_decref(request);
}

static void prelude_ended(void *context, const struct ow_outcome *outcome)
{
    struct ow_move_in_progress *move = context;
    move->withheld = outcome->verdict != OW_VERDICT_APPLIED;
    if (move->withheld)
        sent(move, outcome);
    else
        make(move, outcome->result);
}

static void prepare(struct ow_move_in_progress *move)
{
    if (move->kind != OW_MOVE_SEND || move->route->before.count == 0) {
        make(move, NULL);
        return;
    }
    const struct ow_engine *engine = move->driver->engine;
    move->prelude = ow_prelude_new(&(struct ow_prelude_terms){
        .routes = engine->routes,
        .secrets = &engine->config->secrets,
        .preliminaries = &move->route->before,
        .deadline_at = move->deadline_at,
        .values = values_of,
        .done = prelude_ended,
        .context = move,
    });
    ow_prelude_run(move->prelude);
}

static void html_made(void *context, json_t *output, const char *detail)
{
    struct ow_move_in_progress *move = context;
    if (!ow_json_text(output, "html")) {
        give_up_task(move, "could not turn the article into HTML", output, detail);
        return;
    }
    free(move->driver->article_html);
    move->driver->article_html = ow_copy(ow_json_text(output, "html"));
    prepare(move);
}

void ow_move_start(struct ow_driver *driver, const struct ow_job *job)
{
    const struct ow_intent *intent = driver->intent;
    const struct ow_decision *decision = &job->decision;
    /* The final check speaks with the last step's key. */
    const struct ow_step *step =
        decision->step ? decision->step : &intent->steps[intent->step_count - 1];
    struct ow_move_in_progress *move = ow_alloc(1, sizeof *move);
    *move = (struct ow_move_in_progress){
        .driver = driver,
        .kind = decision->move,
        .step = step,
        .route = decision->route,
        .attempts = driver->operation->facts.attempt_count,
        .began_at = ow_now(),
        .deadline_at = decision->entry.until_at,
        .key = ow_key_of(&driver->operation->identity, step->name),
        .result = ow_facts_result(&driver->operation->facts),
        .last_result = json_incref(job->last_result),
        .previous_markdown = json_incref(job->previous_markdown),
    };
    LIST_INSERT_HEAD(&driver->moves, move, link);
    if (!intent->uses_article_html || driver->article_html) {
        prepare(move);
        return;
    }
    json_t *task = json_pack("{sssO*}", "task", "html", "markdown",
                             json_object_get(driver->content, "markdown"));
    run_task(move, task, html_made);
    json_decref(task);
}
