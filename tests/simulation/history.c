#include "history.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#include "base/words.h"
#include "destination.h"
#include "draw.h"
#include "ledger.h"
#include "people.h"
#include "referee.h"
#include "report/report.h"
#include "upkeep.h"
#include "workers.h"

enum { STORM_STEPS_MAX = 80, CALM_STEPS_MAX = 1000, CALM_ROUNDS_MAX = 4 * STEPS + 2 * DEEDS_MAX };

/* The storm. */

static void upset(struct world *world)
{
    struct worker *worker = &world->workers[pick(world, WORKERS)];
    if (world->task_count > 0 && chance(world, 70))
        worker = world->tasks[pick(world, world->task_count)].worker;
    if (strikes(world, FAULT_CRASH)) {
        worker_crash(world, worker);
    } else if (strikes(world, FAULT_PAUSE)) {
        worker_sweep(world, &world->workers[pick(world, WORKERS)]);
        worker->paused_until_at = world->now + pick_ms(world, OW_MINUTE_MS);
        note(world, "worker %" PRId64 " stands still for %s", worker->id,
             ow_duration_format(worker->paused_until_at - world->now).text);
    } else if (!world->sees_deaths && strikes(world, FAULT_CUT_OFF)) {
        note(world, "worker %" PRId64 " goes on as %" PRId64, worker->id,
             world->last_worker_id + 1);
        worker->id = ++world->last_worker_id;
        worker_sweep(world, &world->workers[pick(world, WORKERS)]);
    } else if (strikes(world, FAULT_NEW_PLAN)) {
        world->current_plan = &world->plans[world->current_plan == &world->plans[0]];
        worker_crash(world, worker);
    } else if (!world->calls && strikes(world, FAULT_CLOCK_JUMPS)) {
        int64_t jump_ms =
            (chance(world, 50) ? 1 : -1) * (OW_SECOND_MS + pick_ms(world, OW_MINUTE_MS));
        note(world, "it jumps by %" PRId64 " ms", jump_ms);
        workers_set_clock(world, jump_ms);
    } else if (strikes(world, FAULT_PERMISSION)) {
        size_t caller = pick(world, CALLERS);
        world->is_forbidden[caller] = !world->is_forbidden[caller];
        note(world, "%s is %s", caller_names[caller],
             world->is_forbidden[caller] ? "forbidden" : "permitted");
        for (size_t i = 0; i < world->store.deed_count; i++)
            world->store.deeds[i].was_refused |= world->store.deeds[i].wish.caller == caller;
    }
}

static void read_record(struct world *world, const struct worker *worker, const struct deed *deed)
{
    const struct ow_intent *intent = ow_intent_of(&worker->plan->config, deed->operation);
    char *summary = ow_summary_of(deed->operation, intent);
    char *next = ow_advice_words(deed->operation, intent, "");
    require(world, *summary && *next && !strstr(summary, "(null)"), deed,
            "5. the record says what is known and what to do");
    free(summary);
    free(next);
}

static enum event draw_event(struct world *world)
{
    size_t total = 1;
    for (size_t i = 0; i < EVENT_COUNT; i++)
        total += world->event_weights[i];
    size_t mark = pick(world, total);
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        if (mark < world->event_weights[i])
            return (enum event)i;
        mark -= world->event_weights[i];
    }
    return EVENT_NEW_ID;
}

static bool suits(enum event event, const struct deed *deed)
{
    enum ow_state state = deed->standing.state;
    switch (event) {
    case EVENT_APPROVE: return deed->operation->facts.pause == OW_PAUSE_APPROVAL;
    case EVENT_RETRY:
        return state == OW_STATE_FAILED || state == OW_STATE_DENIED ||
               deed->operation->facts.pause == OW_PAUSE_PLAN_CHANGED;
    case EVENT_SIGHT:
    case EVENT_RESOLVE:
    case EVENT_HURRY:
    case EVENT_ABANDON: return state == OW_STATE_UNKNOWN;
    case EVENT_PRUNE: return !(deed->standing.marks & OW_MARK_OPEN);
    default: return deed->standing.marks & OW_MARK_OPEN;
    }
}

/* Mostly one that the event suits. */
static struct deed *draw_deed(struct world *world, enum event event)
{
    size_t count = world->store.deed_count;
    size_t first = pick(world, count);
    for (size_t i = chance(world, 80) ? 0 : count; i < count; i++)
        if (suits(event, &world->store.deeds[(first + i) % count]))
            return &world->store.deeds[(first + i) % count];
    return &world->store.deeds[first];
}

static void interfere(struct world *world)
{
    struct worker *worker = worker_pick(world);
    enum event event = worker ? draw_event(world) : EVENT_UPSET;
    struct deed *deed = draw_deed(world, event);
    switch (event) {
    case EVENT_UPSET: upset(world); break;
    case EVENT_NEW_ID: caller_improvises(world, worker); break;
    case EVENT_REPEAT: caller_repeats(world, worker, deed); break;
    case EVENT_TAKE_OVER: worker_take_turn(world, worker, deed); break;
    case EVENT_READ:
        read_record(world, worker, deed);
        approver_reviews(world, deed);
        break;
    case EVENT_APPROVE: person_acts(world, worker, deed, OW_ACTION_APPROVE); break;
    case EVENT_END:
        person_acts(world, worker, deed, chance(world, 50) ? OW_ACTION_CANCEL : OW_ACTION_REJECT);
        break;
    case EVENT_RETRY: person_acts(world, worker, deed, OW_ACTION_RETRY); break;
    case EVENT_SIGHT: operator_looks(world, deed); break;
    case EVENT_RESOLVE:
        if (!world->sighting.deed)
            operator_looks(world, deed);
        operator_resolves(world, worker);
        break;
    case EVENT_HURRY:
        operator_hurries(world, worker, deed);
        operator_corrects(world, worker, deed);
        break;
    case EVENT_ABANDON: operator_abandons(world, worker, deed); break;
    case EVENT_RESET: operator_resets(world, worker, deed->wish.subject); break;
    case EVENT_PRUNE: operator_prunes(world, deed); break;
    case EVENT_BACKUP: operator_backs_up_or_restores(world); break;
    case EVENT_COUNT: abort();
    }
}

static void storm(struct world *world)
{
    unsigned busy_percent = 15 + (unsigned)pick(world, 50);
    caller_improvises(world, &world->workers[0]);
    for (size_t left = pick(world, STORM_STEPS_MAX); left > 0 && !world->broken; left--) {
        int64_t due_at = world->now + pick_ms(world, 20 * OW_SECOND_MS);
        struct task *task = task_next(world, &due_at);
        due_at = ow_later(due_at, world->now);
        if (task && !chance(world, busy_percent)) {
            destination_advance(world, due_at);
            task_run(world, task);
        } else {
            destination_advance(world, world->now + pick_ms(world, due_at - world->now));
            interfere(world);
        }
        referee_review(world);
    }
}

/* The calm. */

static void run_until_idle(struct world *world)
{
    int64_t due_at = 0;
    for (size_t steps = 0; !world->broken; steps++) {
        struct task *task = task_next(world, &due_at);
        if (!task)
            return;
        require(world, steps < CALM_STEPS_MAX, task->deed, "the workers come to rest");
        destination_advance(world, due_at);
        task_run(world, task);
        referee_review(world);
    }
}

static bool has_doubt_of_other_plan(const struct deed *deed, const struct plan *plan)
{
    const struct ow_facts *facts = &deed->operation->facts;
    for (size_t i = 0; i < facts->attempt_count; i++)
        if (facts->attempts[i].in_doubt &&
            !ow_same(facts->attempts[i].plan, plan->intent.plan.text))
            return true;
    return false;
}

/* Whether the rules could end this step's doubt with nobody's word. */
static bool can_settle_itself(const struct world *world, const struct deed *deed, size_t index)
{
    const struct plan *plan = world->current_plan;
    const struct ow_step *step = &plan->steps[index];
    if (index >= plan->intent.step_count || world->plans[1].place != 0)
        return false;
    if (step->lookup && (effect_of(world, deed, index) ||
                         (step->lookup->proves_absence && !has_doubt_of_other_plan(deed, plan))))
        return true;
    bool is_natural = deed->steps[index].only_natural && !deed->is_restored;
    for (size_t i = 0; i < step->route_count; i++)
        is_natural = is_natural && step->routes[i].contract.kind == OW_CONTRACT_NATURAL &&
                     !is_barred(world, deed, plan, index, i);
    return is_natural && !deed->was_refused && !is_overtaken(world, deed);
}

static void settle(struct world *world, struct worker *worker, struct deed *deed, bool is_stuck)
{
    operator_looks(world, deed);
    if (world->sighting.deed && !is_stuck && can_settle_itself(world, deed, world->sighting.step))
        return;
    operator_resolves(world, worker);
}

/* Does for an operation only what nobody but a person can do. */
static void help(struct world *world, struct deed *deed)
{
    struct worker *worker = &world->workers[pick(world, WORKERS)];
    const struct ow_facts *facts = &deed->operation->facts;
    worker_take_turn(world, worker, deed);
    if (facts->pause == OW_PAUSE_NONE)
        return;
    bool is_stuck =
        deed->plan != worker->plan && !person_acts(world, worker, deed, OW_ACTION_RETRY);
    if (facts->pause == OW_PAUSE_APPROVAL && !is_stuck)
        is_stuck = !person_acts(world, worker, deed, OW_ACTION_APPROVE);
    world->sighting.deed = NULL;
    settle(world, worker, deed, is_stuck);
    /* What another operation holds, or has overtaken, is not to be sent. */
    if (is_stuck && deed->plan->place == worker->plan->place)
        person_acts(world, worker, deed, OW_ACTION_CANCEL);
    person_acts(world, worker, deed, OW_ACTION_RESUME);
    if (facts->pause == OW_PAUSE_SUBJECT_BUSY ||
        (is_stuck && facts->pause == OW_PAUSE_PLAN_CHANGED))
        person_acts(world, worker, deed, OW_ACTION_CANCEL);
}

static void finish_all(struct world *world)
{
    for (size_t round = 0; !world->broken; round++) {
        run_until_idle(world);
        bool any_open = false;
        for (size_t i = 0; i < world->store.deed_count && !world->broken; i++) {
            struct deed *deed = &world->store.deeds[i];
            if (!ow_facts_open(&deed->operation->facts))
                continue;
            any_open = true;
            require(world, round < CALM_ROUNDS_MAX, deed,
                    "once the faults stop, every operation that can finish does");
            /* After the clock was set back, a wait lasts until it has caught up. */
            int64_t lost_ms = round > CALM_ROUNDS_MAX / 2 ? OW_MINUTE_MS : 0;
            destination_advance(world, world->now + 3 * world->slack_ms + lost_ms);
            help(world, deed);
            referee_review(world);
            run_until_idle(world);
        }
        if (!any_open)
            return;
    }
}

static bool has_newer(const struct world *world, const struct deed *deed)
{
    for (const struct deed *newer = deed + 1; newer < world->store.deeds + world->store.deed_count;
         newer++)
        if (newer->wish.subject == deed->wish.subject)
            return deed->plan->intent.per_subject != OW_PER_SUBJECT_MANY;
    return false;
}

static void calm(struct world *world)
{
    note(world, "the faults stop");
    world->is_calm = true;
    memset(world->is_forbidden, 0, sizeof world->is_forbidden);
    for (size_t i = 0; i < WORKERS; i++) {
        world->workers[i].paused_until_at = 0;
        if (world->workers[i].plan != world->current_plan)
            worker_crash(world, &world->workers[i]);
    }
    operator_confirms(world);
    finish_all(world);
    referee_watches(world);
    bool any_denial = memchr(world->denials.last_answer, true, sizeof world->denials.last_answer);
    for (size_t i = 0; i < world->store.deed_count && !world->relays; i++) {
        const struct deed *deed = &world->store.deeds[i];
        enum ow_state state = deed->standing.state;
        require(world, state != OW_STATE_FAILED || deed->was_refused, deed,
                "only a rejection fails an operation");
        require(world, state != OW_STATE_SUPERSEDED || has_newer(world, deed), deed,
                "only a newer operation supersedes");
    }
    if (world->broken || any_denial || world->store.restoration.at || chance(world, 75))
        return;
    const struct wish wish = {.subject = SUBJECTS - 1};
    for (size_t i = 0; i < world->store.deed_count; i++)
        if (world->store.deeds[i].wish.subject == wish.subject)
            return;
    const struct deed *fresh = caller_submits(world, &world->workers[0], wish);
    referee_review(world);
    finish_all(world);
    require(world, fresh && fresh->completed_at, fresh,
            "with no faults, a new operation completes");
}

const char *history_run(uint64_t seed, bool is_traced, struct tally *tally)
{
    static struct world world;
    memset(&world, 0, offsetof(struct world, tasks));
    world.random = seed;
    world.now = OW_DAY_MS;
    world.clock.boot = 1;
    world.is_traced = is_traced;
    world.tally = tally;
    ledger_open(&world);
    draw_configuration(&world);
    for (size_t i = 0; i < WORKERS; i++)
        worker_start(&world, &world.workers[i]);
    storm(&world);
    if (!world.broken)
        calm(&world);
    if (!world.broken) {
        destination_advance(&world, world.now + OW_HOUR_MS);
        referee_review(&world);
    }
    backup_discard(&world);
    workers_stop(&world);
    ledger_close(&world);
    return world.broken;
}
