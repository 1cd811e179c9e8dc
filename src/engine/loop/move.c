#include "engine/loop/move.h"

#include <string.h>

#include "article/objection.h"
#include "config/hiding.h"
#include "engine/loop/article/rendering.h"
#include "engine/loop/article/task.h"
#include "engine/loop/checks/checker.h"
#include "engine/loop/preliminaries.h"
#include "engine/transactions/article/files.h"
#include "engine/transactions/article/succession.h"

#define SECOND_LOOK_MS (5 * OW_SECOND_MS)

struct ow_move_in_progress {
    LIST_ENTRY(ow_move_in_progress) link;
    struct ow_driver *driver;
    enum ow_move kind;
    const struct ow_step *step;
    const struct ow_route *route;
    const struct ow_lookup *lookup;
    const struct ow_poll *poll; /* In place of `lookup`. */
    size_t attempts;            /* So far; a send is the last of them. */
    int64_t began_at;
    struct ow_clock clock;
    int64_t deadline_at;
    struct ow_hex key;
    struct ow_bindings bindings;
    json_t *last_result;
    json_t *previous;
    struct ow_spool *spool;
    struct ow_preliminary_run *preliminaries;
    struct ow_checking checking;
    bool withheld;
    bool is_recheck;
    bool is_audit;
    struct event *second_look; /* Of an audit whose first has failed; else NULL. */
    bool is_first;
};

static void move_free(struct ow_move_in_progress *move)
{
    LIST_REMOVE(move, link);
    ow_preliminaries_free(move->preliminaries);
    ow_bindings_free(&move->bindings);
    ow_spool_free(move->spool);
    json_decref(move->last_result);
    json_decref(move->previous);
    if (move->second_look)
        event_free(move->second_look);
    free(move);
}

void ow_moves_drop(struct ow_driver *driver)
{
    for (struct ow_move_in_progress *move = LIST_FIRST(&driver->moves), *next; move; move = next) {
        next = LIST_NEXT(move, link);
        move_free(move);
    }
}

/* It takes the entry's `about`. */
static void report(struct ow_move_in_progress *move, struct ow_entry entry)
{
    entry.at = ow_now();
    ow_driver_turn(move->driver,
                   &(struct ow_news){.entry = entry,
                                     .began_at = move->began_at,
                                     .clock = move->clock,
                                     .is_audit = move->is_audit},
                   NULL);
    json_decref(entry.about);
    move_free(move);
}

static json_t *about_send(const struct ow_move_in_progress *move, const struct ow_outcome *outcome)
{
    const struct ow_driver *driver = move->driver;
    json_t *remarks = move->preliminaries && !move->withheld
                          ? ow_preliminaries_remarks(move->preliminaries)
                          : NULL;
    json_t *about = json_object();
    if (json_array_size(remarks) > 0)
        json_object_set_new(about, "remarks", json_deep_copy(remarks));
    if (outcome->has_warning)
        json_object_set_new(about, "warning", json_string(outcome->detail));
    if (outcome->overwritten)
        json_object_set_new(
            about, "change",
            ow_succession_overwrote(&driver->operation->facts, outcome->overwritten));
    if (json_object_size(about) > 0)
        return about;
    json_decref(about);
    return NULL;
}

static void sent(void *context, const struct ow_outcome *outcome)
{
    struct ow_move_in_progress *move = context;
    report(move, (struct ow_entry){.kind = OW_ENTRY_VERDICT,
                                   .until_at = ow_quiet_until(outcome->retry_after_ms),
                                   .attempt = move->attempts,
                                   .step = move->step->name,
                                   .route = move->route->name,
                                   .withheld = move->withheld,
                                   .verdict = outcome->verdict,
                                   .detail = outcome->detail,
                                   .result = outcome->result,
                                   .about = about_send(move, outcome)});
}

static void looked(void *context, const struct ow_sighting *sighting)
{
    struct ow_move_in_progress *move = context;
    const struct ow_config *config = move->driver->engine->config;
    const struct ow_intent *intent = move->driver->intent;
    /* A wrapped server inherits the environment, and so may echo its credentials. */
    for (size_t i = 0; intent->is_relayed && i < json_array_size(sighting->matches); i++)
        if (move->lookup->call.transport == OW_TRANSPORT_MCP)
            ow_credentials_hide_in_result(config, intent->used_results,
                                          json_array_get(sighting->matches, i));
    report(move, (struct ow_entry){.kind = OW_ENTRY_LOOKUP,
                                   .until_at = ow_quiet_until(sighting->retry_after_ms),
                                   .attempt = move->attempts,
                                   .step = move->step->name,
                                   .is_first = move->is_first,
                                   .finding = sighting->finding,
                                   .detail = sighting->detail,
                                   .values = sighting->matches});
}

static void polled(void *context, const struct ow_job_news *news)
{
    struct ow_move_in_progress *move = context;
    report(move, (struct ow_entry){.kind = OW_ENTRY_POLLED,
                                   .until_at = ow_quiet_until(news->retry_after_ms),
                                   .step = move->step->name,
                                   .creates = move->step->creates,
                                   .job = news->state,
                                   .detail = news->detail,
                                   .result = news->result});
}

static char *detail_of(const struct ow_move_in_progress *move, const char *reason)
{
    return ow_secrets_excerpt(&move->driver->engine->config->secrets, reason, strlen(reason),
                              OW_DETAIL_BYTES_MAX);
}

static void make(struct ow_move_in_progress *move, const json_t *read);

static void look_again(evutil_socket_t unused, short events, void *move)
{
    (void)unused, (void)events;
    make(move, NULL);
}

static void checked(void *context, const struct ow_checked *outcome)
{
    struct ow_move_in_progress *move = context;
    const struct ow_intent *intent = move->driver->intent;
    /* One failed request is not yet a loss. */
    if (move->is_audit && !move->second_look && !move->driver->operation->facts.has_lapsed &&
        ow_checks_prove(intent->check.kind, outcome->checks) == OW_REACHED_NOTHING) {
        struct timeval pause = ow_timeval(ow_earlier(intent->retry.max_delay_ms, SECOND_LOOK_MS));
        move->second_look = ow_must(evtimer_new(move->driver->engine->loop, look_again, move));
        evtimer_add(move->second_look, &pause);
        return;
    }
    char *detail = outcome->checks ? NULL : detail_of(move, outcome->fault);
    json_t *checks = detail ? json_pack("[{ss sb ss}]", "name", ow_checker_of(intent)->first_check,
                                        "ok", false, "detail", detail)
                            : json_incref(outcome->checks);
    ow_secrets_hide_in(&move->driver->engine->config->secrets, checks);
    ow_secrets_hide_in(&move->driver->engine->config->secrets, outcome->result);
    report(move, (struct ow_entry){.kind = OW_ENTRY_CHECKS,
                                   .until_at = outcome->due_at,
                                   .is_recheck = move->is_recheck,
                                   .reaches = ow_checks_prove(intent->check.kind, checks),
                                   .values = checks,
                                   .result = outcome->result});
    json_decref(checks);
    free(detail);
}

/* The move could not be made: no request has left. */
static void give_up(struct ow_move_in_progress *move, const char *reason)
{
    char *detail = detail_of(move, reason);
    if (move->kind == OW_MOVE_SEND)
        sent(move, &(struct ow_outcome){.verdict = move->withheld ? OW_VERDICT_REJECTED
                                                                  : OW_VERDICT_NOT_SENT,
                                        .detail = detail});
    else if (move->poll)
        polled(move, &(struct ow_job_news){.detail = detail});
    else if (move->kind == OW_MOVE_LOOK)
        looked(move, &(struct ow_sighting){.finding = OW_LOOKUP_FAILED, .detail = detail});
    else
        checked(move, &(struct ow_checked){.fault = detail});
    free(detail);
}

/* They last only until the driver's next turn, which replaces its operation. */
static struct ow_values values_of(const void *context)
{
    const struct ow_move_in_progress *move = context;
    struct ow_values values =
        ow_bindings_values(&move->bindings, move->driver->operation, move->step);
    values.key = move->key.text;
    values.last = move->last_result;
    return values;
}

static void check(struct ow_move_in_progress *move, const struct ow_question *question)
{
    const struct ow_driver *driver = move->driver;
    move->checking = (struct ow_checking){.engine = driver->engine,
                                          .call = &driver->intent->check.call,
                                          .bindings = &move->bindings,
                                          .previous = move->previous,
                                          .done = checked,
                                          .context = move};
    ow_checker_of(driver->intent)->run(&move->checking, question);
}

static void poll_job(struct ow_move_in_progress *move, const struct ow_question *question)
{
    const struct ow_values values = values_of(move);
    struct ow_error err;
    json_t *failed = NULL;
    if (move->poll->failed &&
        ow_template_render_conditions(move->poll->failed, &values, &failed, &err) != OW_OK)
        give_up(move, err.message);
    else
        ow_routes_poll(move->driver->engine->routes, move->poll, question, failed, polled, move);
    json_decref(failed);
}

static void dispatch(struct ow_move_in_progress *move, json_t *request, const json_t *conditions)
{
    struct ow_routes *routes = move->driver->engine->routes;
    const struct ow_question question = {request, conditions, move->key.text,
                                         move->driver->operation->facts.created_at};
    const struct ow_sending sending = {move->route, request, move->key.text, move->deadline_at,
                                       move->spool ? move->spool->folder : NULL};
    const struct ow_detour *detour = move->driver->engine->detour;
    if (move->kind == OW_MOVE_SEND && detour)
        detour->send(detour->context, routes, move->step, &sending, sent, move);
    else if (move->kind == OW_MOVE_SEND)
        ow_routes_send(routes, &sending, sent, move);
    else if (move->poll)
        poll_job(move, &question);
    else if (move->kind == OW_MOVE_LOOK)
        ow_routes_look(routes, move->lookup, &question, looked, move);
    else
        check(move, &question);
}

/* `read` is what the preliminaries gave; it may be NULL. */
static void make(struct ow_move_in_progress *move, const json_t *read)
{
    const struct ow_template *request_template = move->driver->intent->check.call.request;
    const struct ow_template *conditions_template = move->driver->intent->check.expect;
    if (move->kind == OW_MOVE_SEND) {
        request_template = move->route->call.request;
        conditions_template = NULL;
    } else if (move->poll) {
        request_template = move->poll->call.request;
        conditions_template = move->poll->done;
    } else if (move->kind == OW_MOVE_LOOK) {
        request_template = move->lookup->call.request;
        conditions_template = move->lookup->match;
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

static void preliminaries_ended(void *context, const struct ow_outcome *outcome)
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
    move->preliminaries = ow_preliminaries_new(&(struct ow_preliminary_terms){
        .routes = engine->routes,
        .secrets = &engine->config->secrets,
        .preliminaries = &move->route->before,
        .deadline_at = move->deadline_at,
        .values = values_of,
        .done = preliminaries_ended,
        .context = move,
    });
    ow_preliminaries_run(move->preliminaries);
}

/* False if the move was given up. */
static bool bind_values(struct ow_move_in_progress *move)
{
    const struct ow_driver *driver = move->driver;
    struct ow_error err;
    ow_bindings_free(&move->bindings);
    if (ow_bindings_make(driver->intent, driver->operation, driver->content, driver->rendering,
                         &move->bindings, &err) == OW_OK)
        return true;
    give_up(move, err.message);
    return false;
}

static void rendered(void *context, json_t *output, const char *detail)
{
    struct ow_move_in_progress *move = context;
    json_decref(move->driver->rendering);
    move->driver->rendering = ow_rendering_from(output, &move->bindings);
    if (!move->driver->rendering) {
        char *fault = ow_task_fault("could not render the article", output, detail);
        give_up(move, fault);
        free(fault);
    } else if (bind_values(move)) {
        prepare(move);
    }
}

/* It may have been accepted under other rules, or for a destination that could schedule it. */
static bool withhold_if_unfit(struct ow_move_in_progress *move)
{
    const struct ow_article_view view = {.terms = move->driver->intent->article,
                                         .content = move->bindings.content,
                                         .slug = move->driver->operation->identity.subject};
    struct ow_error err;
    move->withheld = view.terms && ow_article_check_release(&view, NULL, &err) != OW_OK;
    if (!move->withheld && !(move->spool && move->spool->fault.code != OW_OK))
        return false;
    give_up(move, move->withheld ? err.message : move->spool->fault.message);
    return true;
}

static bool give_up_if_blind(struct ow_move_in_progress *move)
{
    const struct ow_driver *driver = move->driver;
    const struct ow_identity *identity = &driver->operation->identity;
    bool needs_server = move->kind == OW_MOVE_LOOK ? move->lookup->needs_wrapped_server
                                                   : driver->intent->check.needs_wrapped_server;
    if (needs_server && !ow_same(driver->engine->wrapped_server, identity->destination))
        give_up(move, "only a running `onceward wrap` of its name can ask that server");
    else if (ow_lookup_needs_hidden(driver->intent, identity, driver->content))
        give_up(move, "it asks with an argument that was hidden when the call was recorded");
    else
        return false;
    return true;
}

void ow_move_start(struct ow_driver *driver, struct ow_turn *turn)
{
    const struct ow_intent *intent = driver->intent;
    const struct ow_decision *decision = &turn->decision;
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
        .lookup = decision->entry.is_first ? step->first_lookup : step->lookup,
        .poll = decision->step ? step->poll : NULL,
        .is_first = decision->entry.is_first,
        .began_at = ow_now(),
        .clock = ow_clock_now(),
        .deadline_at = decision->entry.until_at,
        .key = ow_key_of(&driver->operation->identity, ow_step_key_name(step)),
        .last_result = json_incref(turn->last_result),
        .previous = json_incref(turn->previous),
        .spool = turn->spool,
        .is_audit = turn->is_audit,
        .is_recheck = turn->is_recheck || decision->entry.is_recheck,
    };
    turn->spool = NULL;
    LIST_INSERT_HEAD(&driver->moves, move, link);
    if (!bind_values(move) || (move->kind == OW_MOVE_SEND && withhold_if_unfit(move)) ||
        (move->kind != OW_MOVE_SEND && !move->poll && give_up_if_blind(move)))
        return;
    json_t *task = ow_rendering_task(intent, step, &move->bindings, driver->rendering);
    if (task)
        ow_task_run(driver->engine, task, rendered, move);
    else
        prepare(move);
    json_decref(task);
}
