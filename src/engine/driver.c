#include "engine/driver.h"

#include <search.h>

#include "engine/lane.h"
#include "engine/move.h"
#include "engine/waiter.h"

/* How soon a waiter hears of what another process has done: while that one drives the operation,
 * and while this one sleeps between tries. */
enum { WATCH_MS = 50, SLEEP_WATCHED_MS_MAX = 1000 };

static int compare_serials(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left;
    int64_t other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

static struct ow_driver *find(const struct ow_engine *engine, int64_t serial)
{
    struct ow_driver **node = tfind(&serial, &engine->drivers_by_serial, compare_serials);
    return node ? *node : NULL;
}

static struct ow_news *pop_unrecorded(struct ow_driver *driver)
{
    struct ow_news *news = STAILQ_FIRST(&driver->unrecorded);
    if (news)
        STAILQ_REMOVE_HEAD(&driver->unrecorded, link);
    return news;
}

static void forget_unrecorded(struct ow_driver *driver)
{
    for (struct ow_news *news; (news = pop_unrecorded(driver)); ow_news_free(news))
        driver->sends -= news->entry.kind == OW_ENTRY_VERDICT;
}

static void wake(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
    struct ow_driver *driver = context;
    do
        ow_driver_turn(driver, pop_unrecorded(driver));
    while (!STAILQ_EMPTY(&driver->unrecorded));
}

static struct ow_driver *driver_new(struct ow_engine *engine, int64_t serial)
{
    struct ow_driver *driver = ow_alloc(1, sizeof *driver);
    driver->serial = serial;
    driver->engine = engine;
    STAILQ_INIT(&driver->unrecorded);
    driver->timer = ow_must(evtimer_new(engine->loop, wake, driver));
    LIST_INSERT_HEAD(&engine->drivers, driver, link);
    ow_must(tsearch(driver, &engine->drivers_by_serial, compare_serials));
    return driver;
}

void ow_driver_free(struct ow_driver *driver)
{
    tdelete(driver, &driver->engine->drivers_by_serial, compare_serials);
    LIST_REMOVE(driver, link);
    ow_lane_leave_line(driver);
    ow_lane_leave(driver->place);
    ow_waiters_drop(driver);
    ow_moves_drop(driver);
    event_free(driver->timer);
    ow_operation_free(driver->operation);
    json_decref(driver->content);
    forget_unrecorded(driver);
    json_decref(driver->rendering);
    free(driver);
}

static bool may_go_on(const struct ow_driver *driver)
{
    return !driver->engine->stopping &&
           (driver->engine->keeps_running || ow_waiters_have_time(driver));
}

static void wake_in(struct ow_driver *driver, int64_t delay_ms)
{
    struct timeval delay = ow_timeval(delay_ms);
    evtimer_add(driver->timer, &delay);
}

static void seek_place(struct ow_driver *driver)
{
    struct ow_lane *lane = ow_lane_of(driver->engine, driver->intent);
    if (driver->place || ow_lane_enter(lane)) {
        driver->place = lane;
        ow_driver_turn(driver, NULL);
        return;
    }
    ow_lane_join_line(lane, driver);
    json_decref(driver->content); /* A line may be long, and the next turn reads it again. */
    driver->content = NULL;
}

static bool is_idle(const struct ow_driver *driver)
{
    return LIST_EMPTY(&driver->moves) && driver->turns == 0;
}

static void settle_place(struct ow_driver *driver)
{
    if (driver->needs_place && may_go_on(driver) && is_idle(driver)) {
        seek_place(driver);
        return;
    }
    ow_lane_leave_line(driver);
    if (is_idle(driver)) {
        ow_lane_leave(driver->place);
        driver->place = NULL;
    }
}

void ow_driver_settle(struct ow_driver *driver)
{
    if (driver->engine->stopping) /* Its attempt will be found lost, which is safe. */
        forget_unrecorded(driver);
    ow_waiters_answer(driver);
    settle_place(driver);
    bool sleeps = driver->line || (evtimer_pending(driver->timer, NULL) && may_go_on(driver));
    if (LIST_EMPTY(&driver->waiters) && is_idle(driver) && driver->sends == 0 && !sleeps)
        ow_driver_free(driver);
}

static void make_move(struct ow_driver *driver, struct ow_job *job)
{
    const struct ow_decision *decision = &job->decision;
    bool is_watched = !LIST_EMPTY(&driver->waiters);
    int64_t sleep_ms = decision->until_at - ow_now();
    if (STAILQ_EMPTY(&driver->unrecorded))
        evtimer_del(driver->timer);
    switch (decision->move) {
    case OW_MOVE_STOP:
    case OW_MOVE_RECORD: break;
    case OW_MOVE_SEND: /* Whatever has happened since: the attempt is in the ledger. */
        driver->sends++;
        ow_move_start(driver, job);
        break;
    case OW_MOVE_LOOK:
    case OW_MOVE_CHECK:
        if (!driver->asking) {
            driver->asking = true;
            ow_move_start(driver, job);
        }
        break;
    case OW_MOVE_WAIT:
        if (!job->needs_place)
            wake_in(driver, is_watched ? ow_earlier(sleep_ms, SLEEP_WATCHED_MS_MAX) : sleep_ms);
        break;
    case OW_MOVE_AWAIT_VERDICT:
        if (is_watched && driver->sends == 0)
            wake_in(driver, WATCH_MS);
        break;
    }
}

static void learn(struct ow_driver *driver, struct ow_job *job)
{
    ow_operation_free(driver->operation);
    driver->operation = job->operation;
    job->operation = NULL;
    driver->intent = job->intent;
    if (!driver->content)
        driver->content = json_incref(job->content);
    if (!driver->place) {
        driver->place = job->place;
        job->place = NULL;
    }
    driver->needs_place = job->needs_place;
    driver->at_rest = job->decision.move == OW_MOVE_STOP;
    make_move(driver, job);
}

void ow_driver_take_request(struct ow_job *job, const struct ow_error *err)
{
    struct ow_engine *engine = job->engine;
    if (err->code != OW_OK) {
        ow_job_reply(job, err);
        return;
    }
    engine->counts.accepted += job->accepted;
    bool is_submission = job->version.text[0] != '\0'; /* An action names no content. */
    engine->counts.replayed += job->replayed && is_submission;
    struct ow_driver *driver = find(engine, job->operation->serial);
    if (!driver)
        driver = driver_new(engine, job->operation->serial);
    ow_waiter_add(driver, job);
    learn(driver, job);
    ow_driver_settle(driver);
}

static void keep_for_later(struct ow_driver *driver, struct ow_job *job, const struct ow_error *err)
{
    struct ow_error problem = *err;
    if (job->news)
        STAILQ_INSERT_TAIL(&driver->unrecorded, job->news, link);
    job->news = NULL;
    if (driver->operation)
        ow_fail(&problem, err->code,
                "%s. The operation %s is recorded, but its latest outcome may not be: do not start "
                "it anew; resume it once the ledger works",
                err->message, driver->operation->identity.id);
    wake_in(driver, OW_LEDGER_RETRY_MS);
    ow_waiters_refuse(driver, &problem);
}

static void finish_turn(struct ow_job *job, const struct ow_error *err)
{
    struct ow_driver *driver = job->driver;
    driver->turns--;
    if (err->code != OW_OK) {
        keep_for_later(driver, job, err);
    } else {
        if (job->news && job->news->entry.kind == OW_ENTRY_VERDICT)
            driver->sends--;
        else if (job->news)
            driver->asking = false;
        learn(driver, job);
    }
    ow_driver_settle(driver);
}

void ow_driver_turn(struct ow_driver *driver, struct ow_news *news)
{
    struct ow_job *job = ow_job_new(driver->engine, NULL, NULL, ow_news_record);
    job->finish = finish_turn;
    job->driver = driver;
    job->serial = driver->serial;
    job->news = news;
    job->may_start = may_go_on(driver);
    job->has_place = driver->place != NULL;
    job->content = json_incref(driver->content);
    ow_lane_leave_line(driver);
    driver->needs_place = false;
    driver->turns++;
    ow_job_run(job, OW_WRITES);
}

bool ow_driver_take_up(struct ow_engine *engine, int64_t serial)
{
    if (find(engine, serial))
        return false;
    ow_driver_turn(driver_new(engine, serial), NULL);
    return true;
}
