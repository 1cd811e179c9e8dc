/* The engine's life: opening, taking up what other processes left, and stopping. */
#include "base/file.h"
#include "core/relay.h"
#include "engine/loop/auditor.h"
#include "engine/loop/driver.h"
#include "engine/loop/opening.h"
#include "engine/loop/slots.h"

/* A sweep is bounded, since each operation takes more memory in its turn than while it waits. */
enum { SWEEP_MS = 1000, SWEEP_OPERATIONS_MAX = 10000 };

static bool is_for_relays(const struct ow_config *config, const struct ow_operation *orphan)
{
    return ow_is_relayed(&orphan->facts) ||
           (ow_is_notice(orphan) && config->audience_count > 0 && ow_intent_of(config, orphan));
}

static enum ow_code find_orphans(struct ow_job *job, struct ow_error *err)
{
    struct ow_transaction *tx = &job->tx;
    struct ow_serials orphans = {0};
    enum ow_code code = ow_store_orphans(tx->store, tx->now, &orphans, err);
    tx->document = json_array();
    for (size_t i = 0; code == OW_OK && i < orphans.count; i++) {
        struct ow_operation *orphan = NULL;
        if (!job->engine->drives_all)
            code = ow_store_load(tx->store, orphans.values[i], &orphan, err);
        if (job->engine->drives_all || (orphan && is_for_relays(tx->config, orphan)))
            json_array_append_new(tx->document, json_integer(orphans.values[i]));
        ow_operation_free(orphan);
    }
    free(orphans.values);
    return code;
}

static void take_up_orphans(struct ow_job *job, const struct ow_error *err)
{
    struct ow_engine *engine = job->engine;
    struct timeval interval = ow_timeval(SWEEP_MS);
    if (engine->stopping)
        return;
    size_t count = err->code == OW_OK ? json_array_size(job->tx.document) : 0;
    for (size_t i = 0, taken = 0; i < count && taken < SWEEP_OPERATIONS_MAX; i++) {
        struct ow_driver *driver =
            ow_driver_of(engine, json_integer_value(json_array_get(job->tx.document, i)));
        if (driver->operation || driver->turns > 0 || driver->timer)
            continue; /* It is driven here already. */
        ow_driver_turn(driver, NULL, NULL);
        taken++;
    }
    evtimer_add(engine->sweep, &interval);
}

static void sweep(evutil_socket_t unused, short events, void *engine)
{
    static const struct ow_job_kind kind = {sizeof(struct ow_job), find_orphans, take_up_orphans,
                                            NULL};
    (void)unused, (void)events;
    ow_job_run(ow_job_new(engine, &kind, NULL), OW_READS);
}

static bool is_busy(const struct ow_engine *engine)
{
    const struct ow_driver *driver = NULL;
    LIST_FOREACH (driver, &engine->drivers, link) {
        /* The loop goes on after one that has a successor, so nothing of it may be left. */
        if (engine->hand_over || driver->sends > 0 || !LIST_EMPTY(&driver->waiters))
            return true;
    }
    return !LIST_EMPTY(&engine->jobs);
}

static void wind_down(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_engine *engine = context;
    for (struct ow_driver *driver = LIST_FIRST(&engine->drivers), *next; driver; driver = next) {
        next = LIST_NEXT(driver, link);
        ow_driver_settle(driver);
    }
    void (*stopped)(void *) = engine->stopped;
    if (stopped && !is_busy(engine)) {
        engine->stopped = NULL;
        stopped(engine->stopped_context);
    }
}

void ow_engine_stop(struct ow_engine *engine, void (*stopped)(void *context), void *context)
{
    engine->stopping = true;
    engine->stopped = stopped;
    engine->stopped_context = context;
    evtimer_del(engine->sweep);
    struct ow_driver *driver = NULL;
    LIST_FOREACH (driver, &engine->drivers, link)
        ow_driver_flush(driver);
    event_active(engine->wind_down, EV_TIMEOUT, 0);
}

static struct ow_engine *engine_new(struct event_base *loop,
                                    const struct ow_engine_options *options)
{
    const struct ow_config *config = options->config;
    struct ow_engine *engine = ow_alloc(1, sizeof *engine);
    *engine = (struct ow_engine){
        .loop = loop,
        .config = config,
        .program = ow_copy(options->program),
        .blank.config = config,
        .blank.console_url =
            config->console_url
                ? ow_copy(config->console_url)
                : ow_format("http://%s", options->listen ? options->listen : config->listen),
        .drives_all = options->drives_all,
        .keeps_running = options->drives_all || options->relays || options->finishes_own,
        .routes = ow_routes_new(loop, &config->limits, &config->secrets),
        .detour = options->detour,
        .sweep = ow_must(evtimer_new(loop, sweep, engine)),
        .wind_down = ow_must(evtimer_new(loop, wind_down, engine)),
    };
    STAILQ_INIT(&engine->uninspected);
    ow_slots_make(engine);
    return engine;
}

static void start(struct ow_engine *engine, const struct ow_engine_options *options)
{
    if (options->drives_all || options->relays)
        event_active(engine->sweep, EV_TIMEOUT, 0);
    if (options->drives_all)
        ow_auditors_start(engine);
}

enum ow_code ow_engine_open(struct event_base *loop, const struct ow_engine_options *options,
                            struct ow_engine **out, struct ow_error *err)
{
    const struct ow_config *config = options->config;
    struct ow_engine *engine = engine_new(loop, options);
    engine->counts = json_object();
    *out = NULL;
    if (ow_engine_open_ledger(engine, options, err) != OW_OK ||
        (options->reads_apart &&
         ow_ledger_open(loop, config->ledger, OW_OPEN_EXISTING, &engine->reader, err) != OW_OK)) {
        ow_engine_close(engine);
        return err->code;
    }
    if (!engine->reader)
        engine->reader = engine->ledger;
    start(engine, options);
    *out = engine;
    return OW_OK;
}

enum ow_code ow_engine_succeed(struct ow_engine *engine, const struct ow_engine_options *options,
                               void (*hand_over)(void *context, int64_t serial), void *context,
                               struct ow_engine **out, struct ow_error *err)
{
    struct ow_engine *next = engine_new(engine->loop, options);
    *out = NULL;
    if (ow_ledger_run_now(engine->reader, OW_READS, ow_engine_take_stock, next, err) != OW_OK) {
        ow_engine_close(next);
        return err->code;
    }
    next->ledger = engine->ledger;
    next->reader = engine->reader;
    next->counts = json_incref(engine->counts);
    engine->hand_over = hand_over;
    engine->hand_over_context = context;
    start(next, options);
    *out = next;
    return OW_OK;
}

void ow_engine_take_up(struct ow_engine *engine, int64_t serial)
{
    if (!engine->stopping)
        ow_driver_turn(ow_driver_of(engine, serial), NULL, NULL);
}

void ow_engine_close(struct ow_engine *engine)
{
    if (!engine)
        return;
    engine->stopping = true;
    ow_routes_free(engine->routes);
    if (!engine->hand_over && engine->reader != engine->ledger)
        ow_ledger_close(engine->reader);
    if (!engine->hand_over)
        ow_ledger_close(engine->ledger);
    engine->ledger = NULL;
    if (engine->scratch)
        ow_folder_remove(engine->scratch);
    free(engine->scratch);
    for (struct ow_job *job = LIST_FIRST(&engine->jobs), *next; job; job = next) {
        next = LIST_NEXT(job, link);
        ow_job_free(job);
    }
    for (struct ow_driver *driver = LIST_FIRST(&engine->drivers), *next; driver; driver = next) {
        next = LIST_NEXT(driver, link);
        ow_driver_free(driver);
    }
    ow_auditors_free(engine);
    event_free(engine->wind_down);
    event_free(engine->sweep);
    json_decref(engine->counts);
    free(engine->queues);
    free(engine->blank.slots);
    free((char *)engine->blank.console_url);
    free(engine->program);
    free(engine);
}
