#include "engine/loop/slots.h"

#include "engine/loop/driver.h"

void ow_slots_make(struct ow_engine *engine)
{
    const struct ow_config *config = engine->config;
    size_t relayed = config->destination_count;
    engine->blank.slots = ow_alloc(relayed + 1, sizeof *engine->blank.slots);
    engine->queues = ow_alloc(relayed + 1, sizeof *engine->queues);
    for (size_t i = 0; i <= relayed; i++) {
        engine->blank.slots[i].free =
            i < relayed ? config->destinations[i].concurrency : config->limits.calls;
        TAILQ_INIT(&engine->queues[i]);
    }
}

static struct ow_queue *queue_for(const struct ow_engine *engine, const struct ow_slots *slots)
{
    return &engine->queues[slots - engine->blank.slots];
}

void ow_slot_seek(struct ow_driver *driver)
{
    struct ow_slots *slots = ow_slots_of(&driver->engine->blank, driver->intent);
    if (driver->slot || ow_slots_take(slots)) {
        driver->slot = slots;
        ow_driver_turn(driver, NULL, NULL);
    } else if (!driver->sought) {
        driver->sought = slots;
        slots->waiting++;
        TAILQ_INSERT_TAIL(queue_for(driver->engine, slots), driver, queue_link);
    }
}

void ow_slot_stop_seeking(struct ow_driver *driver)
{
    if (!driver->sought)
        return;
    TAILQ_REMOVE(queue_for(driver->engine, driver->sought), driver, queue_link);
    driver->sought->waiting--;
    driver->sought = NULL;
}

void ow_slot_give_back(struct ow_engine *engine, struct ow_slots *slots)
{
    struct ow_driver *first =
        slots && !engine->stopping ? TAILQ_FIRST(queue_for(engine, slots)) : NULL;
    if (first) {
        first->slot = slots;
        ow_driver_turn(first, NULL, NULL);
    } else if (slots) {
        slots->free++;
    }
}
