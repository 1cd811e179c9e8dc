#include "core/concern.h"

#include "core/relay.h"

const char *const ow_concern_names[] = {"approval", "unknown",   "paused", "duplicates", "failed",
                                        "denied",   "abandoned", "lapsed", "complete",   NULL};

static unsigned concern_of_pause(const struct ow_facts *facts)
{
    if (facts->pause == OW_PAUSE_APPROVAL)
        return 1U << OW_CONCERN_APPROVAL;
    return 1U << (ow_facts_first_doubt(facts) ? OW_CONCERN_UNKNOWN : OW_CONCERN_PAUSED);
}

static unsigned concern_of_end(const struct ow_facts *facts)
{
    if (facts->end_state == OW_STATE_ABANDONED)
        return 1U << OW_CONCERN_ABANDONED;
    /* A refusal that is relayed is the service's ordinary answer, and its client has it. */
    if (ow_is_relayed(facts))
        return 0;
    if (facts->end_state == OW_STATE_FAILED)
        return 1U << OW_CONCERN_FAILED;
    return facts->end_state == OW_STATE_DENIED ? 1U << OW_CONCERN_DENIED : 0;
}

static unsigned concerns_of(const struct ow_facts *facts)
{
    unsigned concerns = ow_facts_has_new_duplicates(facts) ? 1U << OW_CONCERN_DUPLICATES : 0;
    if (facts->has_lapsed)
        return concerns | 1U << OW_CONCERN_LAPSED;
    if (facts->ended)
        return concerns | concern_of_end(facts);
    return ow_facts_wait_for_person(facts) ? concerns | concern_of_pause(facts) : concerns;
}

static size_t occasion_at(const struct ow_entry *evidence, const struct ow_facts *facts,
                          enum ow_concern concern)
{
    if (concern == OW_CONCERN_DUPLICATES)
        return json_array_size(facts->duplicates);
    size_t occasion = 1 + (concern == OW_CONCERN_LAPSED ? facts->recoveries : 0);
    for (size_t i = 0; i < facts->step_count; i++)
        occasion += facts->steps[i].applied;
    for (size_t i = 0; i < facts->length; i++) {
        enum ow_entry_kind kind = evidence[i].kind;
        occasion +=
            kind == OW_ENTRY_APPROVED || kind == OW_ENTRY_RESOLVED || kind == OW_ENTRY_RETRIED;
    }
    return occasion;
}

size_t ow_concern_occasion(const struct ow_operation *operation, enum ow_concern concern)
{
    return occasion_at(operation->evidence, &operation->facts, concern);
}

unsigned ow_concerns_since(const struct ow_operation *operation, size_t length)
{
    unsigned concerns = concerns_of(&operation->facts);
    if (concerns == 0)
        return 0;
    struct ow_facts earlier = {0};
    for (size_t i = 0; i < length; i++)
        ow_facts_learn(&earlier, &operation->evidence[i]);
    unsigned lasting = concerns & concerns_of(&earlier);
    for (enum ow_concern concern = 0; concern < OW_CONCERN_COUNT; concern++)
        if ((lasting & 1U << concern) && occasion_at(operation->evidence, &earlier, concern) ==
                                             ow_concern_occasion(operation, concern))
            concerns &= ~(1U << concern);
    ow_facts_free(&earlier);
    return concerns;
}

static bool is_complete_at(const struct ow_facts *facts, enum ow_level level)
{
    return facts->complete && !facts->has_lapsed && ow_facts_reached(facts) >= level;
}

bool ow_completed_since(const struct ow_operation *operation, size_t length, enum ow_level level)
{
    bool is_news = is_complete_at(&operation->facts, level);
    struct ow_facts earlier = {0};
    for (size_t i = 0; is_news && i < length; i++) {
        ow_facts_learn(&earlier, &operation->evidence[i]);
        is_news = !is_complete_at(&earlier, level);
    }
    ow_facts_free(&earlier);
    return is_news;
}

bool ow_is_notice(const struct ow_operation *operation)
{
    return ow_same(operation->identity.caller, OW_NOTICE_CALLER) &&
           !ow_is_relayed(&operation->facts);
}
