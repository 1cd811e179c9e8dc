#include "upkeep.h"

#include "core/pruning.h"
#include "core/restoring.h"
#include "destination.h"
#include "engine/transactions/restoration.h"
#include "ledger.h"
#include "workers.h"

void operator_prunes(struct world *world, struct deed *deed)
{
    if (!ow_may_prune(deed->operation))
        return;
    const struct ow_standing before = deed->standing;
    note(world, "an operator prunes %s", name_of(deed));
    backup_discard(world);
    ledger_replace(world, deed, ow_pruned(deed->operation, world->now));
    deed->answered = 0;
    require(world, deed->standing.state == before.state && deed->standing.marks == before.marks,
            deed, "2. what is pruned keeps its outcome and its holds");
}

void backup_discard(struct world *world)
{
    for (size_t i = 0; world->backup.exists && i < SUBJECTS; i++)
        json_decref(world->backup.store.memories[i]);
    world->backup.exists = false;
}

static void back_up(struct world *world)
{
    struct backup *backup = &world->backup;
    note(world, "an operator takes a backup");
    *backup = (struct backup){.exists = true, .store = world->store, .denials = world->denials};
    for (size_t i = 0; i < SUBJECTS; i++)
        backup->store.memories[i] = json_deep_copy(world->store.memories[i]);
    for (size_t i = 0; i < world->store.deed_count; i++)
        backup->lengths[i] = world->store.deeds[i].operation->stored_length;
}

/* The referee forgets what the ledger has forgotten, but not what was done. */
static void keep_the_truth(struct deed *then, const struct deed *now)
{
    then->has_sent = now->has_sent;
    then->misled = now->misled;
    then->told = now->told;
    then->was_refused = now->was_refused;
    for (size_t step = 0; step < STEPS; step++) {
        then->steps[step].sends = now->steps[step].sends;
        then->steps[step].first_send_at = now->steps[step].first_send_at;
        then->steps[step].throttled_by = 0; /* That need not be its last answer any more. */
        then->steps[step].quiet_until_at = 0;
    }
    then->is_restored = then->is_restored || (then->standing.marks & OW_MARK_OPEN);
}

static void restore(struct world *world)
{
    struct backup *backup = &world->backup;
    for (size_t i = 0; i < WORKERS; i++)
        worker_crash(world, &world->workers[i]);
    /* Their children have ended by the time that the ledger is back. */
    destination_advance(world, world->now + OW_MINUTE_MS);
    note(world, "an operator restores the backup");
    for (size_t i = 0; i < world->store.deed_count; i++)
        keep_the_truth(&backup->store.deeds[i], &world->store.deeds[i]);
    for (size_t i = 0; i < SUBJECTS; i++)
        json_decref(world->store.memories[i]);
    world->store = backup->store;
    world->store.restoration = (struct ow_restoration){world->now, true};
    world->has_gap = true;
    /* It may have denied after the backup, so no first route is taken to be merely down. */
    world->denials = backup->denials;
    world->denials.is_presumed = true;
    world->sighting.deed = NULL;
    backup->exists = false;

    for (size_t i = 0; i < world->store.deed_count; i++) {
        struct deed *deed = &world->store.deeds[i];
        deed->operation->stored_length = backup->lengths[i];
        ledger_roll_back(deed);
        if (ow_facts_open(&deed->operation->facts))
            ow_distrust(deed->operation,
                        ow_intent_of(&world->current_plan->config, deed->operation), world->now);
        ledger_commit(world, deed);
    }
    worker_sweep(world, &world->workers[0]);
}

void operator_backs_up_or_restores(struct world *world)
{
    /* A restore can name only the steps of the plan that it is given. */
    if (world->fault_percent[FAULT_NEW_PLAN] > 0)
        return;
    if (world->has_gap)
        operator_confirms(world);
    else if (world->backup.exists)
        restore(world);
    else
        back_up(world);
}

void operator_confirms(struct world *world)
{
    if (!world->has_gap)
        return;
    struct ow_transaction tx = ledger_begin(world, &world->workers[0]);
    struct ow_error err;
    note(world, "an operator confirms the restore");
    require(world, ledger_end(world, &tx, ow_gap_close(&tx, &err), &err), NULL,
            "a restore can be confirmed");
    world->has_gap = false;
}
