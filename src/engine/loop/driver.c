#include "engine/loop/driver.h"

#include <search.h>

#include "engine/loop/counts.h"
#include "engine/loop/move.h"
#include "engine/loop/slots.h"
#include "engine/loop/waiter.h"
#include "engine/transactions/locks.h"

enum {
    /* How soon a waiter hears of what another process has done: while that one drives the
     * operation, and while this one sleeps between tries. */
    WATCH_MS = 50,
    SLEEP_WATCHED_MS_MAX = 1000,
    LEDGER_RETRY_MS = 1000,
    COPIED_ENTRIES_MAX = 16, /* For longer evidence, the ledger keeps a spare. */
};

struct ow_unrecorded {
    STAILQ_ENTRY(ow_unrecorded) link;
    struct ow_news news;
};

struct turn_job {
    struct ow_job job;
    struct ow_driver *driver;         /* Only for the loop. */
    struct ow_unrecorded *unrecorded; /* May be NULL. */
};

static void unrecorded_free(struct ow_unrecorded *unrecorded)
{
    if (!unrecorded)
        return;
    ow_entry_free(&unrecorded->news.entry);
    ow_text_free(&unrecorded->news.answer);
    free(unrecorded);
}

static int compare_serials(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left;
    int64_t other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

struct ow_driver *ow_driver_of(struct ow_engine *engine, int64_t serial)
{
    struct ow_driver **node =
        ow_must(tsearch(&serial, &engine->drivers_by_serial, compare_serials));
    if ((void *)*node != &serial)
        return *node;
    struct ow_driver *driver = *node = ow_alloc(1, sizeof *driver);
    driver->serial = serial;
    driver->engine = engine;
    STAILQ_INIT(&driver->unrecorded);
    LIST_INSERT_HEAD(&engine->drivers, driver, link);
    return driver;
}

void ow_driver_free(struct ow_driver *driver)
{
    if (driver->engine->hand_over)
        driver->engine->hand_over(driver->engine->hand_over_context, driver->serial);
    tdelete(driver, &driver->engine->drivers_by_serial, compare_serials);
    LIST_REMOVE(driver, link);
    ow_slot_stop_seeking(driver);
    ow_slot_give_back(driver->engine, driver->slot);
    ow_waiters_drop(driver);
    ow_moves_drop(driver);
    if (driver->timer)
        event_free(driver->timer);
    ow_ledger_recycle(driver->engine->ledger, &driver->operation);
    json_decref(driver->content);
    json_decref(driver->credentials);
    json_decref(driver->rendering);
    for (struct ow_unrecorded *each; (each = STAILQ_FIRST(&driver->unrecorded));
         unrecorded_free(each))
        STAILQ_REMOVE_HEAD(&driver->unrecorded, link);
    free(driver);
}

static bool may_go_on(const struct ow_driver *driver)
{
    return !driver->engine->stopping &&
           (driver->engine->keeps_running || ow_waiters_have_time(driver));
}

static void wake(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_driver *driver = context;
    if (STAILQ_EMPTY(&driver->unrecorded))
        ow_driver_turn(driver, NULL, NULL);
    ow_driver_flush(driver);
}

static void wake_in(struct ow_driver *driver, int64_t delay_ms)
{
    struct timeval delay = ow_timeval(delay_ms);
    if (!driver->timer)
        driver->timer = ow_must(evtimer_new(driver->engine->loop, wake, driver));
    evtimer_add(driver->timer, &delay);
}

static bool is_idle(const struct ow_driver *driver)
{
    return LIST_EMPTY(&driver->moves) && driver->turns == 0 && driver->sends == 0;
}

static void settle_slot(struct ow_driver *driver)
{
    if (driver->needs_slot && may_go_on(driver) && is_idle(driver)) {
        json_decref(driver->content); /* A queue may be long, and the next turn reads it again. */
        driver->content = NULL;
        ow_slot_seek(driver);
        return;
    }
    ow_slot_stop_seeking(driver);
    if (is_idle(driver) && !driver->is_paced) {
        ow_slot_give_back(driver->engine, driver->slot);
        driver->slot = NULL;
    }
}

void ow_driver_settle(struct ow_driver *driver)
{
    ow_waiters_answer(driver);
    settle_slot(driver);
    bool sleeps = driver->sought ||
                  (driver->timer && evtimer_pending(driver->timer, NULL) && may_go_on(driver));
    if (LIST_EMPTY(&driver->waiters) && is_idle(driver) && !sleeps)
        ow_driver_free(driver);
}

static void make_move(struct ow_driver *driver, struct ow_turn *turn)
{
    const struct ow_decision *decision = &turn->decision;
    bool is_awaited = !driver->at_rest && !LIST_EMPTY(&driver->waiters);
    if (driver->timer && STAILQ_EMPTY(&driver->unrecorded))
        evtimer_del(driver->timer);
    switch (decision->move) {
    case OW_MOVE_STOP:
    case OW_MOVE_RECORD: break;
    case OW_MOVE_SEND: /* Whatever has happened since: the attempt is in the ledger. */
        driver->sends++;
        if (!turn->client_route)
            ow_move_start(driver, turn);
        break;
    case OW_MOVE_LOOK:
    case OW_MOVE_CHECK:
        if (!driver->asking) {
            driver->asking = true;
            ow_move_start(driver, turn);
        }
        break;
    case OW_MOVE_WAIT:
        if (!turn->needs_slot)
            wake_in(driver, ow_earlier(decision->until_at - ow_now(),
                                       is_awaited ? SLEEP_WATCHED_MS_MAX : INT64_MAX));
        break;
    case OW_MOVE_AWAIT_VERDICT:
        if (is_awaited && driver->sends == 0)
            wake_in(driver, WATCH_MS);
        break;
    }
}

void ow_driver_take_over(struct ow_engine *engine, struct ow_turn *turn,
                         const struct ow_listener *waiting)
{
    struct ow_driver *driver = ow_driver_of(engine, turn->operation->serial);
    if (waiting && waiting->reply)
        ow_waiter_add(driver, waiting, turn);
    ow_ledger_recycle(engine->ledger, &driver->operation);
    driver->operation = turn->operation;
    turn->operation = NULL;
    driver->intent = turn->intent;
    driver->locks = ow_locks_of(engine->config, turn->intent, driver->operation);
    if (driver->credentials)
        json_object_update(driver->credentials, turn->credentials);
    else
        driver->credentials = json_incref(turn->credentials);
    if (!driver->content && !turn->client_route)
        driver->content = json_incref(turn->content);
    if (driver->slot)
        ow_slot_give_back(engine, turn->slot);
    else
        driver->slot = turn->slot;
    turn->slot = NULL;
    driver->needs_slot = turn->needs_slot;
    driver->is_paced = turn->is_paced;
    /* One that is only watched keeps nobody waiting, but for a check that is due. */
    driver->at_rest = turn->decision.move == OW_MOVE_STOP ||
                      (driver->operation->facts.complete && turn->decision.move != OW_MOVE_CHECK);
    make_move(driver, turn);
    ow_driver_settle(driver);
}

static enum ow_code take_turn(struct ow_job *job, struct ow_error *err)
{
    const struct ow_unrecorded *unrecorded = ((struct turn_job *)job)->unrecorded;
    return ow_news_record(&job->tx, &job->turn, job->hint.serial,
                          unrecorded ? &unrecorded->news : NULL, err);
}

static void report_failure(struct ow_driver *driver, struct ow_job *job, const struct ow_error *err)
{
    struct ow_error problem = *err;
    if (driver->operation)
        ow_fail(&problem, err->code,
                "%s. The operation %s is recorded, but its latest outcome may not be: do not start "
                "it anew; resume it once the ledger works",
                err->message, driver->operation->identity.id);
    wake_in(driver, LEDGER_RETRY_MS);
    ow_job_reply(job, &problem);
    ow_waiters_refuse(driver, &problem);
    ow_driver_settle(driver);
}

static void count_news(const struct ow_job *job, const struct ow_entry *news)
{
    const char *destination = job->turn.operation->identity.destination;
    if (news->kind == OW_ENTRY_VERDICT)
        ow_count(job->engine, destination, "verdicts", ow_verdict_names[news->verdict]);
    else if (news->kind == OW_ENTRY_LOOKUP)
        ow_count(job->engine, destination, "lookups", ow_finding_names[news->finding]);
}

static void finish_turn(struct ow_job *job, const struct ow_error *err)
{
    struct turn_job *own = (struct turn_job *)job;
    struct ow_driver *driver = own->driver;
    driver->turns--;
    if (own->unrecorded && err->code == OW_OK)
        count_news(job, &own->unrecorded->news.entry);
    /* If the engine stops first, the attempt will be found lost, which is safe. */
    if (own->unrecorded && err->code != OW_OK && !job->engine->stopping) {
        STAILQ_INSERT_TAIL(&driver->unrecorded, own->unrecorded, link);
        own->unrecorded = NULL;
    } else if (own->unrecorded && own->unrecorded->news.entry.kind == OW_ENTRY_VERDICT) {
        driver->sends--;
    } else if (own->unrecorded) {
        driver->asking = false;
    }
    if (err->code == OW_OK)
        ow_driver_take_over(job->engine, &job->turn, &job->listener);
    else
        report_failure(driver, job, err);
}

static void free_turn(struct ow_job *job)
{
    unrecorded_free(((struct turn_job *)job)->unrecorded);
}

static void queue_turn(struct ow_driver *driver, struct ow_unrecorded *unrecorded,
                       const struct ow_listener *waiting)
{
    static const struct ow_job_kind kind = {sizeof(struct turn_job), take_turn, finish_turn,
                                            free_turn};
    struct turn_job *own = ow_job_new(driver->engine, &kind, waiting);
    struct ow_turn *turn = &own->job.turn;
    own->driver = driver;
    own->unrecorded = unrecorded;
    own->job.hint = (struct ow_hint){.serial = driver->serial, .locks = driver->locks};
    if (unrecorded)
        ow_lock_for_news(&own->job.hint.locks, driver->intent, &unrecorded->news.entry);
    turn->may_start = waiting || may_go_on(driver);
    turn->has_slot = driver->slot != NULL;
    turn->content = json_incref(driver->content);
    if (LIST_EMPTY(&driver->waiters) &&
        LIST_EMPTY(&driver->moves)) { /* The turn need not load it. */
        turn->operation = driver->operation;
        driver->operation = NULL;
    } else if (driver->operation && driver->operation->facts.length < COPIED_ENTRIES_MAX) {
        turn->operation = ow_operation_copy(driver->operation);
    }
    ow_slot_stop_seeking(driver);
    driver->needs_slot = false;
    driver->turns++;
    ow_job_run(&own->job, OW_WRITES);
}

void ow_driver_turn(struct ow_driver *driver, const struct ow_news *news,
                    const struct ow_listener *waiting)
{
    struct ow_unrecorded *copy = news ? ow_alloc(1, sizeof *copy) : NULL;
    if (copy)
        copy->news = (struct ow_news){.entry = ow_entry_copy(&news->entry),
                                      .began_at = news->began_at,
                                      .clock = news->clock,
                                      .is_audit = news->is_audit};
    if (copy && news->entry.kind == OW_ENTRY_VERDICT && news->entry.verdict == OW_VERDICT_UNKNOWN)
        copy->news.entry.clock = ow_clock_now();
    if (copy && news->answer.bytes)
        ow_text_add_bytes(&copy->news.answer, news->answer.bytes, news->answer.length);
    queue_turn(driver, copy, waiting);
}

void ow_driver_flush(struct ow_driver *driver)
{
    for (struct ow_unrecorded *each; (each = STAILQ_FIRST(&driver->unrecorded));) {
        STAILQ_REMOVE_HEAD(&driver->unrecorded, link);
        queue_turn(driver, each, NULL);
    }
}
