#include "core/hold.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "core/doubt.h"

char *ow_name_for(const char *caller, const struct ow_operation *other)
{
    const struct ow_identity *identity = &other->identity;
    if (ow_same(caller, identity->caller))
        return ow_copy(identity->id);
    char *parts = ow_format("%" PRId64 " %" PRId64 " %s %s", other->serial, other->facts.created_at,
                            identity->id, identity->caller);
    char *handle = ow_format("other-%.20s", ow_sha256(parts, strlen(parts)).text);
    free(parts);
    return handle;
}

bool ow_says_it_differs(const struct ow_operation *operation, const struct ow_operation *other)
{
    char *name = ow_name_for(operation->identity.caller, other);
    bool listed = ow_json_lists(operation->facts.distinct_from, name);
    free(name);
    return listed;
}

static bool may_have_created(const struct ow_facts *facts, const struct ow_intent *intent)
{
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    if (doubt)
        return facts->steps[doubt->step].creates;
    for (size_t i = 0; i < facts->step_count; i++) {
        const struct ow_step_facts *known = &facts->steps[i];
        bool is_given_up = facts->ended && !known->applied; /* It was abandoned at this step. */
        if (known->creates && (is_given_up || ow_rejection_is_unchecked(facts, known, intent)))
            return true;
    }
    return false;
}

bool ow_leaves_subject_in_doubt(const struct ow_operation *other, const struct ow_intent *intent)
{
    struct ow_standing standing = ow_operation_standing(other);
    return standing.state == OW_STATE_IN_FLIGHT || standing.state == OW_STATE_UNKNOWN ||
           ((standing.marks & OW_MARK_UNSETTLED) && may_have_created(&other->facts, intent));
}

static enum ow_hold subject_hold(const struct ow_operation *other, const struct ow_intent *intent)
{
    struct ow_standing standing = ow_operation_standing(other);
    if (ow_leaves_subject_in_doubt(other, intent))
        return OW_HOLD_SUBJECT_IN_DOUBT;
    if (intent->per_subject == OW_PER_SUBJECT_ONCE &&
        (standing.marks & (OW_MARK_OPEN | OW_MARK_OCCUPIES)))
        return OW_HOLD_SUBJECT_TAKEN;
    if (intent->per_subject == OW_PER_SUBJECT_MANY && (standing.marks & OW_MARK_OPEN))
        return OW_HOLD_SUBJECT_OPEN;
    return OW_HOLD_NONE;
}

bool ow_is_recent(const struct ow_facts *facts, const struct ow_intent *intent, int64_t now)
{
    bool stands = ow_facts_abandoned(facts) ||
                  (facts->complete && now < facts->closed_at + intent->hold_window_ms);
    return ow_facts_open(facts) || (stands && !facts->released);
}

bool ow_request_repeats(const struct ow_operation *newest, const char *version,
                        const json_t *distinct_from)
{
    return ow_same(newest->identity.version, version) && !newest->facts.ended &&
           !newest->facts.released && !ow_json_lists(distinct_from, newest->identity.id);
}

enum ow_hold ow_hold_by(const struct ow_operation *operation, const struct ow_operation *other,
                        const struct ow_intent *intent, int64_t now)
{
    if (!ow_same(operation->identity.subject, other->identity.subject))
        return OW_HOLD_NONE;
    enum ow_hold hold = *other->identity.subject ? subject_hold(other, intent) : OW_HOLD_NONE;
    if (hold >= OW_HOLD_SUBJECT_TAKEN)
        return hold;
    if (hold == OW_HOLD_NONE && intent->holds_repeats && ow_is_recent(&other->facts, intent, now) &&
        ow_same(operation->identity.version, other->identity.version))
        hold = OW_HOLD_SAME_CONTENT;
    /* Either may say so: holds are checked again when the older one is approved or reopened. */
    bool lifted = ow_says_it_differs(operation, other) ||
                  (operation->serial != 0 && ow_says_it_differs(other, operation));
    return lifted ? OW_HOLD_NONE : hold;
}

enum ow_hold ow_hold_as_copy(const struct ow_operation *operation, const struct ow_operation *other,
                             const struct ow_intent *intent)
{
    const struct ow_facts *facts = &other->facts;
    bool stands = ow_facts_open(facts) ||
                  ((facts->complete || ow_facts_abandoned(facts)) && !facts->released);
    bool is_copy = ow_same(operation->identity.version, other->identity.version) &&
                   !ow_same(operation->identity.subject, other->identity.subject);
    return intent->holds_repeats && stands && is_copy && !ow_says_it_differs(operation, other)
               ? OW_HOLD_SAME_CONTENT
               : OW_HOLD_NONE;
}
