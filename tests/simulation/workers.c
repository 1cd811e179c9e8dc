#include "workers.h"

#include <inttypes.h>

#include "base/words.h"
#include "destination.h"
#include "engine/transactions/news.h"
#include "engine/transactions/tool_calls.h"
#include "ledger.h"
#include "referee.h"

void worker_start(struct world *world, struct worker *worker)
{
    *worker = (struct worker){.id = ++world->last_worker_id, .plan = world->current_plan};
    note(world, "worker %" PRId64 " starts with plan %s", worker->id,
         worker->plan->intent.plan.text);
}

static void task_remove(struct world *world, struct task *task)
{
    *task = world->tasks[--world->task_count];
}

void worker_crash(struct world *world, struct worker *worker)
{
    note(world, "worker %" PRId64 " dies", worker->id);
    for (size_t i = world->task_count; i-- > 0;) {
        struct task *task = &world->tasks[i];
        if (task->worker != worker)
            continue;
        destination_hang_up(world, task);
        json_decref(task->matches);
        task_remove(world, task);
    }
    worker_start(world, worker);
    worker_sweep(world, worker);
}

void workers_stop(struct world *world)
{
    for (size_t i = 0; i < world->task_count; i++)
        json_decref(world->tasks[i].matches);
}

struct worker *worker_pick(struct world *world)
{
    struct worker *worker = &world->workers[pick(world, WORKERS)];
    return worker->paused_until_at <= world->now ? worker : NULL;
}

static bool comes_in_numbers(enum task_kind kind)
{
    return kind == TASK_WRITE || kind == TASK_VERDICT || kind == TASK_CLIENT || kind == TASK_NOTE;
}

/* For one operation, a worker has one timer and asks one question at a time. */
static void task_add(struct world *world, struct task task)
{
    for (size_t i = 0; i < world->task_count && !comes_in_numbers(task.kind); i++) {
        struct task *other = &world->tasks[i];
        if (other->worker != task.worker || other->deed != task.deed ||
            comes_in_numbers(other->kind) || (other->kind == TASK_WAKE) != (task.kind == TASK_WAKE))
            continue;
        if (task.kind == TASK_WAKE)
            other->due_at = task.due_at;
        return;
    }
    require(world, world->task_count < TASKS_MAX, task.deed, "sending comes to an end");
    if (!world->broken)
        world->tasks[world->task_count++] = task;
}

void worker_sweep(struct world *world, struct worker *worker)
{
    for (size_t i = 0; i < world->store.deed_count; i++)
        if (world->store.deeds[i].standing.marks & OW_MARK_RUNNING)
            task_add(world, (struct task){.kind = TASK_WAKE,
                                          .due_at = world->now + pick_ms(world, OW_SECOND_MS),
                                          .worker = worker,
                                          .deed = &world->store.deeds[i]});
}

void worker_keep_client(struct world *world, struct worker *worker, int64_t serial)
{
    if (serial)
        task_add(world, (struct task){.kind = TASK_CLIENT,
                                      .due_at = world->now + pick_ms(world, 3 * OW_SECOND_MS),
                                      .worker = worker,
                                      .deed = &world->store.deeds[serial - 1]});
}

static void start_move(struct world *world, struct worker *worker, struct deed *deed,
                       const struct ow_decision *decision)
{
    const struct ow_facts *facts = &deed->operation->facts;
    struct task task = {
        .worker = worker,
        .deed = deed,
        .due_at = world->now + pick_ms(world, 500),
        .step = decision->step ? (size_t)ow_word_index(step_names, decision->step->name) : 0,
        .attempt = facts->attempt_count};
    switch (decision->move) {
    case OW_MOVE_STOP:
    case OW_MOVE_RECORD: return;
    case OW_MOVE_SEND:
        task.kind = TASK_WRITE;
        task.route = (size_t)(decision->route - worker->plan->routes[task.step]);
        task.deadline_at = facts->attempts[task.attempt - 1].deadline_at;
        referee_send(world, &task);
        break;
    case OW_MOVE_LOOK:
        task.kind = TASK_LOOK;
        task.look = (struct ow_look){decision->step, world->now, task.attempt, OW_LOOKUP_FAILED,
                                     world->clock};
        task.is_first = decision->entry.is_first;
        break;
    case OW_MOVE_CHECK:
        task.kind = TASK_CHECK;
        task.is_recheck = decision->entry.is_recheck;
        referee_check(world, deed);
        break;
    case OW_MOVE_WAIT: task.due_at = decision->until_at; break;
    case OW_MOVE_AWAIT_VERDICT:
        task.due_at = ow_later(facts->attempts[task.attempt - 1].deadline_at + OW_VERDICT_GRACE_MS,
                               world->now + OW_SECOND_MS);
        break;
    }
    task_add(world, task);
}

void worker_move(struct world *world, struct worker *worker, struct ow_turn *turn)
{
    ledger_show(world);
    start_move(world, worker, deed_of(world, turn->operation), &turn->decision);
    ow_turn_free(turn);
}

static void record(struct world *world, struct worker *worker, struct deed *deed,
                   const struct ow_news *news)
{
    struct ow_transaction tx = ledger_begin(world, worker);
    struct ow_turn turn = {.may_start = true};
    struct ow_error err;
    enum ow_code code = ow_news_record(&tx, &turn, deed->operation->serial, news, &err);
    require(world, ledger_end(world, &tx, code, &err), deed, "5. what has happened is recorded");
    worker_move(world, worker, &turn);
}

void worker_take_turn(struct world *world, struct worker *worker, struct deed *deed)
{
    record(world, worker, deed, NULL);
}

static void record_verdict(struct world *world, const struct task *task)
{
    struct ow_news news = {
        .entry = {.kind = OW_ENTRY_VERDICT,
                  .at = world->now,
                  .until_at = task->retry_after_ms ? world->now + task->retry_after_ms : 0,
                  .attempt = task->attempt,
                  .step = step_names[task->step],
                  .route = task->worker->plan->route_names[task->route],
                  .verdict = task->verdict,
                  .clock = world->clock,
                  .result = task->verdict == OW_VERDICT_APPLIED ? result_for(task->request->effect)
                                                                : NULL}};
    /* An outcome may be unknown although an answer came: a 500, or a tool's error. */
    if (world->relays && (task->verdict != OW_VERDICT_UNKNOWN || chance(world, 40)))
        news.answer = (struct ow_text){.bytes = "an answer", .length = 1};
    referee_verdict(world, task);
    record(world, task->worker, task->deed, &news);
    json_decref(news.entry.result);
}

static void record_finding(struct world *world, const struct task *task)
{
    referee_finding(task);
    record(world, task->worker, task->deed,
           &(struct ow_news){.entry = {.kind = OW_ENTRY_LOOKUP,
                                       .at = world->now,
                                       .attempt = task->look.attempts_before,
                                       .step = step_names[task->step],
                                       .finding = task->look.finding,
                                       .is_first = task->is_first,
                                       .values = task->matches},
                             .began_at = task->look.began_at,
                             .clock = task->look.clock});
    json_decref(task->matches);
}

static void record_note(struct world *world, const struct task *task)
{
    struct ow_transaction tx = ledger_begin(world, task->worker);
    struct ow_error err;
    note(world, "a client of %s %s", name_of(task->deed),
         task->kind == TASK_NOTE ? "was told" : "gave up");
    ledger_end(world, &tx,
               ow_tool_call_note(&tx, task->deed->operation->serial,
                                 task->kind == TASK_NOTE ? &task->told : NULL, &err),
               &err);
    ledger_show(world);
}

static void record_checks(struct world *world, const struct task *task)
{
    enum ow_check_kind kind = task->worker->plan->intent.check.kind;
    /* What a recheck finds is left to the end-to-end tests: here it only has to be made. */
    bool passes = task->is_recheck || !strikes(world, FAULT_CHECK_FAILS);
    bool skips = task->is_recheck ? task->deed->final_state == OW_STATE_CONFIRMED
                                  : kind == OW_CHECK_ARTICLE && strikes(world, FAULT_CHECK_SKIPPED);
    task->deed->checked_at = world->now;
    json_t *checks = json_pack("[{sssbsbss}]", "name", "body", "ok", passes, "skipped", skips,
                               "detail", "as seen");
    enum ow_level seen =
        kind == OW_CHECK_ARTICLE && !skips ? OW_REACHED_PUBLICLY_VERIFIED : OW_REACHED_CONFIRMED;
    if (passes && seen > task->deed->checked)
        task->deed->checked = seen;
    record(world, task->worker, task->deed,
           &(struct ow_news){.entry = {.kind = OW_ENTRY_CHECKS,
                                       .at = world->now,
                                       .values = checks,
                                       .is_recheck = task->is_recheck,
                                       .reaches = ow_checks_prove(kind, checks)}});
    json_decref(checks);
}

struct task *task_next(struct world *world, int64_t *due_at)
{
    struct task *next = NULL;
    for (size_t i = 0; i < world->task_count; i++) {
        struct task *task = &world->tasks[i];
        int64_t at = ow_later(task->due_at, task->worker->paused_until_at);
        if (!next || at < *due_at || (at == *due_at && chance(world, 50))) {
            next = task;
            *due_at = at;
        }
    }
    return next;
}

void task_run(struct world *world, struct task *task)
{
    if (task->kind == TASK_WRITE) {
        task->kind = TASK_VERDICT;
        task->verdict = OW_VERDICT_NOT_SENT;
        note(world, "worker %" PRId64 " %s %s's attempt %zu", task->worker->id,
             world->now < task->deadline_at ? "writes" : "is too late for", name_of(task->deed),
             task->attempt);
        if (world->now < task->deadline_at)
            destination_receive(world, task);
        return;
    }
    if (task->kind == TASK_LOOK) {
        note(world, "worker %" PRId64 " looks for %s", task->worker->id, name_of(task->deed));
        task->kind = TASK_FINDING;
        task->due_at = world->now + pick_ms(world, 3 * OW_SECOND_MS);
        destination_look(world, task);
        return;
    }
    if (task->kind == TASK_CLIENT && chance(world, 60)) {
        task->kind = TASK_NOTE;
        task->due_at = world->now + pick_ms(world, OW_SECOND_MS);
        task->told = ow_told_of(&task->deed->operation->facts);
        task->deed->told |= 1U << task->told.state;
        return;
    }
    const struct task done = *task;
    task_remove(world, task);
    note(world, "worker %" PRId64 " turns to %s", done.worker->id, name_of(done.deed));
    if (done.kind == TASK_VERDICT)
        record_verdict(world, &done);
    else if (done.kind == TASK_FINDING)
        record_finding(world, &done);
    else if (done.kind == TASK_CHECK)
        record_checks(world, &done);
    else if (done.kind == TASK_CLIENT || done.kind == TASK_NOTE)
        record_note(world, &done);
    else
        worker_take_turn(world, done.worker, done.deed);
}

/* A timer runs on the machine's uptime, and so is not set with the clock. */
void workers_set_clock(struct world *world, int64_t jump_ms)
{
    world->now += jump_ms;
    world->clock.booted_at += jump_ms;
    destination_keep_time(world, jump_ms);
    for (struct task *task = world->tasks; task < world->tasks + world->task_count; task++) {
        task->due_at += jump_ms;
        task->deadline_at += jump_ms;
    }
    for (size_t i = 0; i < WORKERS; i++)
        world->workers[i].paused_until_at += jump_ms;
    for (struct deed *deed = world->store.deeds;
         deed < world->store.deeds + world->store.deed_count; deed++) {
        deed->checked_at += jump_ms;
        for (size_t step = 0; step < STEPS; step++)
            deed->steps[step].first_send_at += jump_ms;
    }
}
