#include "core/subject.h"

#include "core/decide.h"

struct ow_selection ow_on_subject(const struct ow_identity *identity, unsigned marks)
{
    return (struct ow_selection){.destination = identity->destination,
                                 .intent = identity->intent,
                                 .subject = identity->subject,
                                 .marks = marks};
}

size_t ow_possible_holders(const struct ow_operation *operation, const struct ow_intent *intent,
                           int64_t now, struct ow_selection out[OW_HOLDER_SELECTIONS_MAX])
{
    const struct ow_identity *identity = &operation->identity;
    size_t count = 0;
    if (*identity->subject)
        out[count++] = ow_on_subject(identity, OW_MARK_UNSETTLED);
    if (intent->per_subject == OW_PER_SUBJECT_ONCE)
        out[count++] = ow_on_subject(identity, OW_MARK_OCCUPIES);
    out[count] = ow_on_subject(identity, 0);
    out[count].version = identity->version;
    out[count].open_since_at = ow_later(now - intent->hold_window_ms, 1);
    return count + intent->holds_repeats;
}

bool ow_superseded(const struct ow_operation *operation, const struct ow_intent *intent,
                   int64_t now, struct ow_selection *out)
{
    *out = ow_on_subject(&operation->identity, OW_MARK_OPEN | OW_MARK_UNSETTLED);
    out->before_serial = operation->serial;
    return intent->per_subject == OW_PER_SUBJECT_LATEST &&
           !ow_approval_is_missing(&operation->facts, intent, now);
}

static struct ow_selection newer_than(const struct ow_operation *operation, unsigned marks)
{
    struct ow_selection newer = ow_on_subject(&operation->identity, marks);
    newer.after_serial = operation->serial;
    return newer;
}

bool ow_overtaking(const struct ow_operation *operation, const struct ow_intent *intent,
                   struct ow_selection *out)
{
    *out = newer_than(operation, OW_MARK_SENT);
    return intent->per_subject != OW_PER_SUBJECT_MANY && operation->serial != 0;
}

bool ow_racing(const struct ow_operation *operation, const struct ow_intent *intent,
               struct ow_selection *out)
{
    *out = newer_than(operation, OW_MARK_OPEN | OW_MARK_UNSETTLED);
    out->states = 1U << OW_STATE_QUEUED;
    return intent->per_subject == OW_PER_SUBJECT_LATEST;
}

bool ow_replacing(const struct ow_operation *operation, const struct ow_intent *intent,
                  struct ow_selection *out)
{
    *out = newer_than(operation, 0);
    return intent->per_subject == OW_PER_SUBJECT_LATEST;
}

bool ow_was_published(const struct ow_facts *facts)
{
    return facts->complete || ow_facts_reached(facts) >= OW_REACHED_DELIVERY_STARTED;
}
