#include "core/watch.h"

int64_t ow_watch_needed_until(const struct ow_facts *older)
{
    int64_t until_at = older->watched_until_at;
    for (size_t i = 0; i < older->attempt_count; i++) {
        const struct ow_attempt *attempt = &older->attempts[i];
        /* A repeat that was applied ends the doubt, but does not call the first request back. */
        if (attempt->verdict == OW_VERDICT_UNKNOWN &&
            (attempt->in_doubt || attempt->contract.kind == OW_CONTRACT_NATURAL))
            until_at = ow_later(until_at,
                                ow_later(attempt->ended_at, attempt->quiet_until_at) + OW_WATCH_MS);
    }
    return until_at;
}

bool ow_is_watched(const struct ow_facts *facts)
{
    return facts->checked_at < facts->watched_until_at && !facts->is_unwatched && !facts->released;
}

int64_t ow_watch_due_at(const struct ow_facts *facts)
{
    int64_t interval_ms = ow_later((facts->checked_at - facts->closed_at) / 2, OW_SECOND_MS);
    return ow_earlier(facts->checked_at + interval_ms, facts->watched_until_at);
}
