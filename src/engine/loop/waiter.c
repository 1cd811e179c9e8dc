#include "engine/loop/waiter.h"

struct ow_waiter {
    LIST_ENTRY(ow_waiter) link;
    struct ow_driver *driver;
    struct ow_listener listener;
    struct event *timer; /* May be NULL. */
    int64_t until_at;
    size_t entries_told;
    bool replayed;
    bool is_recheck;
    bool time_is_up;
};

static void run_out(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_waiter *waiter = context;
    waiter->time_is_up = true;
    ow_driver_settle(waiter->driver);
}

void ow_waiter_add(struct ow_driver *driver, const struct ow_listener *listener,
                   const struct ow_turn *turn)
{
    struct ow_waiter *waiter = ow_alloc(1, sizeof *waiter);
    *waiter = (struct ow_waiter){
        .driver = driver,
        .listener = *listener,
        .until_at = ow_now() + listener->wait_ms,
        .entries_told = turn->length_before,
        .replayed = turn->is_replay,
        .is_recheck = turn->is_recheck,
        .time_is_up = listener->wait_ms <= 0,
    };
    LIST_INSERT_HEAD(&driver->waiters, waiter, link);
    if (waiter->time_is_up || turn->decision.move == OW_MOVE_STOP)
        return;
    struct timeval wait = ow_timeval(listener->wait_ms);
    waiter->timer = ow_must(evtimer_new(driver->engine->loop, run_out, waiter));
    evtimer_add(waiter->timer, &wait);
}

static void waiter_free(struct ow_waiter *waiter)
{
    LIST_REMOVE(waiter, link);
    if (waiter->timer)
        event_free(waiter->timer);
    free(waiter);
}

bool ow_waiters_have_time(const struct ow_driver *driver)
{
    const struct ow_waiter *waiter = NULL;
    LIST_FOREACH (waiter, &driver->waiters, link) {
        if (!waiter->time_is_up)
            return true;
    }
    return false;
}

/* Somebody who comes back shortly before its date wants to see it verified. */
static bool is_put_off(const struct ow_waiter *waiter)
{
    const struct ow_facts *facts = &waiter->driver->operation->facts;
    return ow_facts_scheduled(facts) && !waiter->driver->asking &&
           (!waiter->replayed || facts->checked_at > waiter->until_at);
}

static bool is_over(const struct ow_waiter *waiter)
{
    const struct ow_driver *driver = waiter->driver;
    /* A turn that is with the ledger may be recording an attempt. */
    bool may_be_sending = driver->sends > 0 || driver->turns > 0;
    if (waiter->is_recheck) /* The old checks would pass for the new. */
        return !driver->asking;
    if (driver->engine->stopping)
        return !may_be_sending;
    if (waiter->listener.stays_for_question)
        return driver->at_rest || !(driver->asking || driver->needs_slot || driver->turns > 0);
    if (waiter->listener.stays_for_verdict && may_be_sending)
        return false;
    return driver->at_rest || waiter->time_is_up || is_put_off(waiter);
}

static void answer(struct ow_waiter *waiter)
{
    static const struct ow_error no_error;
    const struct ow_driver *driver = waiter->driver;
    const struct ow_listener *listener = &waiter->listener;
    while (listener->progress && waiter->entries_told < driver->operation->facts.length)
        listener->progress(listener->context, &driver->operation->evidence[waiter->entries_told++]);

    if (is_over(waiter)) {
        listener->reply(listener->context, &(struct ow_reply){.err = &no_error,
                                                              .operation = driver->operation,
                                                              .intent = driver->intent,
                                                              .credentials = driver->credentials,
                                                              .replayed = waiter->replayed});
        waiter_free(waiter);
    } else if (waiter->is_recheck && driver->engine->stopping) {
        struct ow_error err;
        ow_fail(&err, OW_UNAVAILABLE, "onceward stopped before the checks had ended");
        listener->reply(listener->context, &(struct ow_reply){.err = &err});
        waiter_free(waiter);
    }
}

void ow_waiters_answer(struct ow_driver *driver)
{
    for (struct ow_waiter *waiter = LIST_FIRST(&driver->waiters), *next; waiter; waiter = next) {
        next = LIST_NEXT(waiter, link);
        answer(waiter);
    }
}

void ow_waiters_refuse(struct ow_driver *driver, const struct ow_error *err)
{
    const struct ow_waiter *waiter = NULL;
    LIST_FOREACH (waiter, &driver->waiters, link)
        waiter->listener.reply(waiter->listener.context, &(struct ow_reply){.err = err});
    ow_waiters_drop(driver);
}

void ow_waiters_drop(struct ow_driver *driver)
{
    for (struct ow_waiter *waiter = LIST_FIRST(&driver->waiters), *next; waiter; waiter = next) {
        next = LIST_NEXT(waiter, link);
        waiter_free(waiter);
    }
}
