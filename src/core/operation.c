#include "core/operation.h"

#include <assert.h>

#include "core/watch.h"

struct ow_operation *ow_operation_new(const struct ow_identity *identity)
{
    struct ow_operation *operation = ow_alloc(1, sizeof *operation);
    operation->identity = (struct ow_identity){
        .caller = ow_copy(identity->caller),
        .id = ow_copy(identity->id),
        .destination = ow_copy(identity->destination),
        .intent = ow_copy(identity->intent),
        .subject = ow_copy(identity->subject),
        .version = ow_copy(identity->version),
    };
    return operation;
}

/* Leaves the facts empty. */
static void forget_from(struct ow_operation *operation, size_t first)
{
    for (size_t i = first; i < operation->facts.length; i++)
        ow_entry_free(&operation->evidence[i]);
    ow_facts_free(&operation->facts);
}

void ow_operation_free(struct ow_operation *operation)
{
    if (!operation)
        return;
    const struct ow_identity *identity = &operation->identity;
    const char *strings[] = {identity->caller, identity->id,      identity->destination,
                             identity->intent, identity->subject, identity->version};
    for (size_t i = 0; i < OW_COUNT(strings); i++)
        free((char *)strings[i]);
    forget_from(operation, 0);
    free(operation->evidence);
    free(operation);
}

static bool add(struct ow_operation *operation, const struct ow_entry *entry)
{
    size_t index = operation->facts.length;
    struct ow_entry copy = ow_entry_copy(entry);
    if (!ow_facts_learn(&operation->facts, &copy)) {
        ow_entry_free(&copy);
        return false;
    }
    operation->evidence = ow_grow(operation->evidence, index, sizeof copy);
    operation->evidence[index] = copy;
    return true;
}

void ow_operation_append(struct ow_operation *operation, const struct ow_entry *entry)
{
    if (!add(operation, entry))
        abort();
}

struct ow_operation *ow_operation_copy(const struct ow_operation *operation)
{
    struct ow_operation *copy = ow_operation_new(&operation->identity);
    for (size_t i = 0; i < operation->facts.length; i++)
        ow_operation_append(copy, &operation->evidence[i]);
    copy->serial = operation->serial;
    copy->stored_length = operation->stored_length;
    copy->is_sought_by_id_alone = operation->is_sought_by_id_alone;
    return copy;
}

json_t *ow_operation_evidence(const struct ow_operation *operation)
{
    json_t *list = json_array();
    for (size_t i = 0; i < operation->facts.length; i++)
        json_array_append_new(list, ow_entry_to_json(&operation->evidence[i], i + 1));
    return list;
}

enum ow_code ow_operation_restore(struct ow_operation *operation, const json_t *stored,
                                  struct ow_error *err)
{
    size_t seq = operation->facts.length + 1;
    struct ow_entry entry;
    if (ow_entry_from_json(stored, &entry) && add(operation, &entry))
        return OW_OK;
    return ow_fail(err, OW_UNAVAILABLE,
                   "entry %zu in the evidence of %s is damaged, or is from a newer release", seq,
                   operation->identity.id);
}

void ow_operation_rewind(struct ow_operation *operation, size_t length)
{
    assert(length >= operation->stored_length && length <= operation->facts.length);
    forget_from(operation, length);
    for (size_t i = 0; i < length; i++)
        ow_facts_learn(&operation->facts, &operation->evidence[i]);
}

static bool was_sent(const struct ow_facts *facts)
{
    for (size_t i = 0; i < facts->attempt_count; i++)
        if (facts->attempts[i].is_out || facts->attempts[i].verdict != OW_VERDICT_NOT_SENT)
            return true;
    return false;
}

struct ow_standing ow_operation_standing(const struct ow_operation *operation)
{
    const struct ow_facts *facts = &operation->facts;
    enum ow_state state = ow_facts_state(facts);
    bool open = ow_facts_open(facts);
    bool paused = open && facts->pause != OW_PAUSE_NONE;
    bool abandoned = state == OW_STATE_ABANDONED;
    bool reached = ow_facts_reached(facts) != OW_REACHED_NOTHING;
    bool unheard = facts->hearing == OW_HEARING_AWAITED || facts->hearing == OW_HEARING_UNHEARD;
    const struct {
        enum ow_mark mark;
        bool holds;
    } marks[] = {
        {OW_MARK_OPEN, open},
        {OW_MARK_RUNNING, (open && !paused) || ow_is_watched(facts)},
        {OW_MARK_NEEDS_OPERATOR,
         ow_facts_wait_for_person(facts) || ow_facts_has_new_duplicates(facts)},
        {OW_MARK_UNSETTLED, open || (abandoned && !facts->released)},
        {OW_MARK_OCCUPIES, (facts->complete || abandoned || reached) && !facts->released},
        {OW_MARK_SENT, was_sent(facts)},
        {OW_MARK_TOUCHED, reached || ow_facts_uncertain(facts)},
        {OW_MARK_RELEASABLE, !open && !facts->released},
        {OW_MARK_UNHEARD, facts->ended ? facts->hearing && ow_facts_abandoned(facts) : unheard},
        {OW_MARK_DUPLICATED, ow_facts_has_new_duplicates(facts)},
        {OW_MARK_UNEXPLAINED, ow_facts_unexplained(facts)},
        {OW_MARK_AWAITED, facts->hearing == OW_HEARING_AWAITED && !facts->ended &&
                              state != OW_STATE_UNKNOWN &&
                              (!open || paused || operation->driver == facts->listener)},
    };
    struct ow_standing standing = {.state = state,
                                   .created_at = facts->created_at,
                                   .updated_at = facts->updated_at,
                                   .closed_at = facts->closed_at};
    for (size_t i = 0; i < OW_COUNT(marks); i++)
        if (marks[i].holds)
            standing.marks |= (unsigned)marks[i].mark;
    return standing;
}

bool ow_operation_has_changed(const struct ow_operation *operation)
{
    for (size_t i = operation->stored_length; i < operation->facts.length; i++) {
        enum ow_entry_kind kind = operation->evidence[i].kind;
        if (!ow_is_about_hearing(kind) && kind != OW_ENTRY_PRUNED)
            return true;
    }
    return false;
}
