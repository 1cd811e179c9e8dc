/* The engine's life: opening, taking up what other processes left, and stopping. */
#include "engine/driver.h"
#include "engine/lane.h"
#include "engine/target.h"
#include "engine/ticket.h"

/* A sweep is bounded, since each operation takes more memory in its turn than while it waits. */
enum { SWEEP_MS = 1000, SWEEP_OPERATIONS_MAX = 10000 };

const struct ow_intent *ow_intent_of(const struct ow_config *config,
                                     const struct ow_identity *identity)
{
    const struct ow_destination *destination = ow_config_destination(config, identity->destination);
    for (size_t i = 0; destination && i < destination->intent_count; i++)
        if (ow_same(destination->intents[i].name, identity->intent))
            return &destination->intents[i];
    return NULL;
}

static bool is_for_relays(const struct ow_config *config, const struct ow_operation *orphan)
{
    return ow_is_relayed(&orphan->facts) || (ow_is_notice(orphan) && config->audience_count > 0 &&
                                             ow_intent_of(config, &orphan->identity));
}

static enum ow_code find_orphans(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_serials orphans = {0};
    enum ow_code code = ow_store_orphans(store, ow_now(), &orphans, err);
    job->answer = json_array();
    for (size_t i = 0; code == OW_OK && i < orphans.count; i++) {
        struct ow_operation *orphan = NULL;
        if (!job->engine->drives_all)
            code = ow_store_load(store, orphans.values[i], &orphan, err);
        if (job->engine->drives_all || (orphan && is_for_relays(job->engine->config, orphan)))
            json_array_append_new(job->answer, json_integer(orphans.values[i]));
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
    size_t count = err->code == OW_OK ? json_array_size(job->answer) : 0;
    for (size_t i = 0, taken = 0; i < count && taken < SWEEP_OPERATIONS_MAX; i++)
        taken += ow_driver_take_up(engine, json_integer_value(json_array_get(job->answer, i)));
    evtimer_add(engine->sweep, &interval);
}

static void sweep(evutil_socket_t unused, short events, void *engine)
{
    (void)unused;
    (void)events;
    struct ow_job *job = ow_job_new(engine, NULL, NULL, find_orphans);
    job->finish = take_up_orphans;
    ow_job_run(job, OW_READS);
}

static bool is_busy(const struct ow_engine *engine)
{
    const struct ow_driver *driver = NULL;
    LIST_FOREACH (driver, &engine->drivers, link) {
        if (driver->sends > 0 || !LIST_EMPTY(&driver->waiters))
            return true;
    }
    return !LIST_EMPTY(&engine->jobs) || ow_tickets_are_out(engine);
}

static void wind_down(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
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

void ow_engine_work_ended(struct ow_engine *engine)
{
    if (engine->stopped)
        event_active(engine->wind_down, EV_TIMEOUT, 0);
}

void ow_engine_stop(struct ow_engine *engine, void (*stopped)(void *context), void *context)
{
    engine->stopping = true;
    engine->stopped = stopped;
    engine->stopped_context = context;
    evtimer_del(engine->sweep);
    ow_tickets_hurry(engine);
    event_active(engine->wind_down, EV_TIMEOUT, 0);
}

static enum ow_code check_targets(struct ow_store *store, void *context, struct ow_error *err)
{
    const struct ow_config *config = ((const struct ow_engine *)context)->config;
    for (size_t i = 0; i < config->destination_count; i++)
        if (ow_target_check(store, &config->destinations[i], err) != OW_OK)
            return err->code;
    return OW_OK;
}

enum ow_code ow_engine_open(struct event_base *loop, const struct ow_engine_options *options,
                            struct ow_engine **out, struct ow_error *err)
{
    const struct ow_config *config = options->config;
    struct ow_engine *engine = ow_alloc(1, sizeof *engine);
    *engine = (struct ow_engine){
        .loop = loop,
        .config = config,
        .program = ow_copy(options->program),
        .console_url =
            config->console_url
                ? ow_copy(config->console_url)
                : ow_format("http://%s", options->listen ? options->listen : config->listen),
        .drives_all = options->drives_all,
        .keeps_running = options->drives_all || options->relays || options->finishes_own,
        .routes = ow_routes_new(loop, &config->limits, &config->secrets),
        .detour = options->detour,
        .lanes = ow_lanes_new(config),
        .sweep = ow_must(evtimer_new(loop, sweep, engine)),
        .wind_down = ow_must(evtimer_new(loop, wind_down, engine)),
    };
    STAILQ_INIT(&engine->uninspected);
    *out = NULL;
    if (ow_ledger_open(loop, config->ledger, &engine->ledger, err) != OW_OK ||
        ow_ledger_run_now(engine->ledger, OW_READS, check_targets, engine, err) != OW_OK) {
        ow_engine_close(engine);
        return err->code;
    }
    if (options->drives_all || options->relays)
        event_active(engine->sweep, EV_TIMEOUT, 0);
    *out = engine;
    return OW_OK;
}

void ow_engine_close(struct ow_engine *engine)
{
    if (!engine)
        return;
    engine->stopping = true;
    ow_routes_free(engine->routes);
    ow_ledger_close(engine->ledger);
    for (struct ow_job *job = LIST_FIRST(&engine->jobs), *next; job; job = next) {
        next = LIST_NEXT(job, link);
        ow_job_free(job);
    }
    for (struct ow_driver *driver = LIST_FIRST(&engine->drivers), *next; driver; driver = next) {
        next = LIST_NEXT(driver, link);
        ow_driver_free(driver);
    }
    ow_tickets_drop(engine);
    event_free(engine->wind_down);
    event_free(engine->sweep);
    free(engine->lanes);
    free(engine->console_url);
    free(engine->program);
    free(engine);
}
