#include "core/restoring.h"

#include "core/decide.h"

bool ow_may_have_been_sent(const struct ow_facts *facts, const struct ow_step *step, int64_t now,
                           struct ow_entry *entry)
{
    const struct ow_step_facts *known = ow_facts_step(facts, step->name);
    if (!facts->may_be_behind || step->poll || (known && known->is_presumed_sent))
        return false;
    *entry = (struct ow_entry){
        .kind = OW_ENTRY_RESTORED,
        .at = now,
        .attempt = facts->attempt_count + 1,
        .step = step->name,
        .item = step->item,
        .route = "unrecorded",
        .reaches = step->reaches,
        .creates = step->creates,
        .detail = "the ledger is from a backup, and this may have been sent since",
    };
    return true;
}

void ow_distrust(struct ow_operation *operation, const struct ow_intent *intent, int64_t now)
{
    const struct ow_facts *facts = &operation->facts;
    struct ow_entry entry;
    if (ow_attempt_is_lost(facts, intent, OW_SENDER_VANISHED, now, (struct ow_clock){0}, &entry)) {
        entry.detail = "its answer is not in the backup";
        ow_operation_append(operation, &entry);
    }
    ow_operation_append(operation, &(struct ow_entry){.kind = OW_ENTRY_RESTORED, .at = now});
    const struct ow_step *step = intent ? ow_next_step(facts, intent) : NULL;
    if (step && ow_may_have_been_sent(facts, step, now, &entry))
        ow_operation_append(operation, &entry);
}
