#include "core/revision.h"

#include "base/memory.h"
#include "base/text.h"

static bool is_news(const struct ow_entry *entry)
{
    if (entry->kind == OW_ENTRY_LOOKUP)
        return entry->finding == OW_LOOKUP_FOUND || entry->absent_through > 0;
    if (entry->kind == OW_ENTRY_POLLED)
        return entry->job == OW_JOB_DONE || entry->job == OW_JOB_FAILED;
    static const enum ow_entry_kind routine[] = {OW_ENTRY_CHECKS, OW_ENTRY_PAUSED, OW_ENTRY_RESUMED,
                                                 OW_ENTRY_DEFERRED};
    for (size_t i = 0; i < OW_COUNT(routine); i++)
        if (entry->kind == routine[i])
            return false;
    return !ow_is_about_hearing(entry->kind);
}

int64_t ow_revision_of(const struct ow_operation *operation, const struct ow_operation *baseline)
{
    enum { BASELINE_UNIT = 1000 }; /* So that news of the one is not taken for the other's. */
    int64_t revision = baseline ? baseline->serial * BASELINE_UNIT : 0;
    for (size_t i = 0; i < operation->facts.length; i++)
        revision += is_news(&operation->evidence[i]);
    return revision;
}

bool ow_would_undo(const struct ow_operation *operation, const struct ow_intent *intent,
                   const struct ow_operation *baseline)
{
    if (!baseline || intent->per_subject != OW_PER_SUBJECT_LATEST ||
        baseline->facts.attempt_count == 0 ||
        ow_same(baseline->identity.version, operation->identity.version))
        return false;
    return baseline->facts.attempts[baseline->facts.attempt_count - 1].began_at >
           operation->facts.created_at;
}
