#include "core/action.h"

#include "base/json.h"
#include "base/text.h"
#include "core/decide.h"
#include "core/relay.h"

const char *const ow_action_names[] = {"resume",  "recheck", "cancel",      "approve", "reject",
                                       "resolve", "retry",   "acknowledge", "correct", NULL};

const char *const ow_resolution_names[] = {"applied", "not_applied", "abandon", NULL};

struct occasion {
    struct ow_operation *operation;
    const struct ow_facts *facts;
    const struct ow_intent *intent;
    const struct ow_action *action;
    int64_t now;
    struct ow_error *err;
};

static enum ow_code append(const struct occasion *it, struct ow_entry entry)
{
    entry.at = it->now;
    entry.by = it->action->by;
    entry.detail = it->action->note;
    ow_operation_append(it->operation, &entry);
    return OW_OK;
}

static enum ow_code refuse(const struct occasion *it, const char *reason)
{
    return ow_fail(it->err, OW_WRONG_STATE, "cannot %s %s, which is %s: %s",
                   ow_action_names[it->action->kind], it->operation->identity.id,
                   ow_state_names[ow_facts_state(it->facts)], reason);
}

static enum ow_code lacks_intent(const struct occasion *it)
{
    const struct ow_identity *identity = &it->operation->identity;
    return ow_fail(it->err, OW_INVALID, "cannot %s %s: the configuration has no %s.%s",
                   ow_action_names[it->action->kind], identity->id, identity->destination,
                   identity->intent);
}

static bool has_spent_of_its_round(const struct ow_facts *facts)
{
    for (size_t i = 0; i < facts->step_count; i++) {
        const struct ow_step_facts *step = &facts->steps[i];
        if (!step->applied &&
            (step->round.sends > 0 || step->round.looks > 0 || step->round.first_looks > 0))
            return true;
    }
    return facts->round_checks > 0;
}

static enum ow_code resume(const struct occasion *it)
{
    if (!ow_facts_open(it->facts) || ow_facts_attempt_out(it->facts))
        return OW_OK;
    if (!it->intent)
        return lacks_intent(it);
    if (it->facts->pause == OW_PAUSE_NONE && !has_spent_of_its_round(it->facts))
        return OW_OK;
    return append(it, (struct ow_entry){.kind = OW_ENTRY_RESUMED});
}

static enum ow_code recheck(const struct occasion *it)
{
    if (!it->facts->complete)
        return refuse(it, "only a complete operation is checked again; resume an open one");
    if (it->facts->is_pruned)
        return refuse(it, "it was pruned, so there is no content to check against");
    return it->intent ? OW_OK : lacks_intent(it);
}

static enum ow_code end_as(const struct occasion *it, enum ow_state state)
{
    if (it->facts->ended && it->facts->end_state == state)
        return OW_OK;
    if (!ow_facts_open(it->facts))
        return refuse(it, "it is over");
    if (ow_facts_uncertain(it->facts))
        return refuse(it, "its request may have been applied, and that must be settled first");
    return append(it, (struct ow_entry){.kind = OW_ENTRY_ENDED, .state = state});
}

static enum ow_code approve(const struct occasion *it)
{
    const char *version = it->operation->identity.version;
    if (!ow_same(it->action->version, version))
        return ow_fail(it->err, OW_VERSION_MISMATCH,
                       "not approved: %s holds the version %s, which is not the one reviewed",
                       it->operation->identity.id, version);
    if (!it->intent)
        return lacks_intent(it);
    if (!ow_facts_open(it->facts))
        return refuse(it, "it is over");
    if (!ow_needs_approval(it->facts, it->intent))
        return refuse(it, "it needs no approval");
    if (!ow_same(it->facts->plan, it->intent->plan.text))
        return refuse(it,
                      "its plan has changed, and an operator must first accept that with retry");
    if (!ow_approval_is_missing(it->facts, it->intent, it->now))
        return OW_OK;
    return append(it, (struct ow_entry){.kind = OW_ENTRY_APPROVED,
                                        .plan = it->intent->plan.text,
                                        .until_at = it->now + it->intent->approval_ms});
}

static enum ow_code reject(const struct occasion *it)
{
    if (ow_facts_open(it->facts) && it->intent && !ow_needs_approval(it->facts, it->intent))
        return refuse(it, "it needs no approval; cancel it instead");
    return end_as(it, OW_STATE_DENIED);
}

const struct ow_step_facts *ow_step_to_resolve(const struct ow_facts *facts)
{
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    /* A relayed one holds its repeats even when abandoned, and nothing else may lift that. */
    if (!ow_facts_open(facts) && !(doubt && ow_is_relayed(facts)))
        return NULL;
    if (doubt)
        return &facts->steps[doubt->step];
    bool lookup_cannot_tell =
        facts->pause == OW_PAUSE_REJECTION_UNCHECKED || facts->pause == OW_PAUSE_LOOKUP_DENIED;
    return lookup_cannot_tell ? &facts->steps[facts->attempts[facts->attempt_count - 1].step]
                              : NULL;
}

enum ow_code ow_result_check(const struct ow_step *step, const json_t *result, struct ow_error *err)
{
    if (ow_json_depth(result) > OW_JSON_DEPTH_MAX)
        return ow_fail(err, OW_TOO_LARGE, "the result is nested too deeply");
    if (!step)
        return OW_OK;
    json_t *fields = ow_step_result_fields(step);
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(fields); i++) {
        const char *field = json_string_value(json_array_get(fields, i));
        const json_t *value = json_object_get(result, field);
        if (!value || json_is_null(value) || ow_same(json_string_value(value), OW_BLANK))
            code = ow_fail(err, OW_INVALID,
                           "the result of the step %s needs the field \"%s\", filled in",
                           step->name, field);
    }
    json_decref(fields);
    return code;
}

static enum ow_code resolve(const struct occasion *it)
{
    const struct ow_action *action = it->action;
    const struct ow_step_facts *known = ow_step_to_resolve(it->facts);
    if (ow_facts_attempt_out(it->facts))
        return refuse(it, "an attempt is still out; wait for its verdict");
    if (!known)
        return refuse(it, ow_facts_state(it->facts) == OW_STATE_ABANDONED
                              ? "that is final"
                              : "nothing about it is in doubt");
    if (action->attempts_seen != it->facts->attempt_count)
        return refuse(it, "the number of its attempts is not the one that you saw; look again");
    if (action->resolution == OW_RESOLVE_ABANDON)
        return it->facts->ended ? OW_OK
                                : append(it, (struct ow_entry){.kind = OW_ENTRY_ENDED,
                                                               .state = OW_STATE_ABANDONED});

    struct ow_entry entry = {
        .kind = OW_ENTRY_RESOLVED, .step = known->name, .verdict = OW_VERDICT_NOT_SENT};
    if (action->resolution == OW_RESOLVE_APPLIED) {
        const struct ow_step *step = it->intent ? ow_intent_step(it->intent, known->name) : NULL;
        if (ow_result_check(step, action->result, it->err) != OW_OK)
            return it->err->code;
        entry.verdict = OW_VERDICT_APPLIED;
        entry.result = action->result;
    }
    return append(it, entry);
}

const struct ow_step_facts *ow_step_to_correct(const struct ow_facts *facts)
{
    for (size_t i = facts->step_count; i > 0; i--)
        if (facts->steps[i - 1].is_by_hand)
            return &facts->steps[i - 1];
    return NULL;
}

static enum ow_code correct(const struct occasion *it)
{
    const struct ow_step_facts *known = ow_step_to_correct(it->facts);
    if (!known || ow_is_relayed(it->facts))
        return refuse(it, "it has no result that a person entered and that later steps use");
    if (!it->intent)
        return lacks_intent(it);
    /* Its repeat would go to another place under the same key, and its lookup would ask there. */
    if (ow_facts_open(it->facts) && ow_facts_uncertain(it->facts))
        return refuse(it, "a later request may have been applied, and that must be settled first");
    json_t *result = it->action->result;
    if (ow_result_check(ow_intent_step(it->intent, known->name), result, it->err) != OW_OK)
        return it->err->code;
    if (json_equal(result, known->result))
        return OW_OK;
    return append(
        it, (struct ow_entry){.kind = OW_ENTRY_CORRECTED, .step = known->name, .result = result});
}

/* Under another name it would be sent again. */
static const char *step_that_plan_lacks(const struct ow_facts *facts,
                                        const struct ow_intent *intent)
{
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    if (!doubt)
        doubt = ow_facts_attempt_out(facts);
    for (size_t i = 0; i < facts->step_count; i++) {
        const struct ow_step_facts *step = &facts->steps[i];
        bool may_be_applied = step->applied || (doubt && doubt->step == i);
        if (may_be_applied && !ow_intent_step(intent, step->name))
            return step->name;
    }
    return NULL;
}

static enum ow_code retry(const struct occasion *it)
{
    enum ow_state state = ow_facts_state(it->facts);
    if (!it->intent)
        return lacks_intent(it);
    if (it->intent->is_relayed)
        return refuse(it, "it was relayed, and only its caller can send it again");
    if (it->facts->is_pruned)
        return refuse(it, "it was pruned, and its content is gone; send that under a new id");
    bool plan_changed = !ow_same(it->facts->plan, it->intent->plan.text);
    if (state != OW_STATE_FAILED && state != OW_STATE_DENIED) {
        if (!ow_facts_open(it->facts))
            return refuse(it, "only a failed or denied operation is reopened");
        if (!plan_changed)
            return refuse(it, state == OW_STATE_UNKNOWN
                                  ? "retry never lifts doubt; resume to look again, or resolve it"
                                  : "it is open and its plan has not changed; resume it");
    }
    const char *lacking = step_that_plan_lacks(it->facts, it->intent);
    if (lacking)
        return ow_fail(it->err, OW_WRONG_STATE,
                       "cannot retry %s: its step %s may have been applied, and the configuration "
                       "no longer has that name. Give the step its name back until this is over",
                       it->operation->identity.id, lacking);
    return append(
        it, (struct ow_entry){.kind = OW_ENTRY_RETRIED,
                              .plan = it->intent->plan.text,
                              .steps = ow_intent_step_count(it->intent, it->facts->item_count)});
}

static enum ow_code acknowledge(const struct occasion *it)
{
    if (!it->facts->duplicates)
        return refuse(it, "no duplicate of it was found");
    if (!ow_facts_has_new_duplicates(it->facts))
        return OW_OK;
    return append(it, (struct ow_entry){.kind = OW_ENTRY_ACKNOWLEDGED});
}

enum ow_code ow_act(struct ow_operation *operation, const struct ow_intent *intent,
                    const struct ow_action *action, int64_t now, struct ow_error *err)
{
    const struct occasion it = {operation, &operation->facts, intent, action, now, err};
    switch (action->kind) {
    case OW_ACTION_RESUME: return resume(&it);
    case OW_ACTION_RECHECK: return recheck(&it);
    case OW_ACTION_CANCEL: return end_as(&it, OW_STATE_CANCELLED);
    case OW_ACTION_APPROVE: return approve(&it);
    case OW_ACTION_REJECT: return reject(&it);
    case OW_ACTION_RESOLVE: return resolve(&it);
    case OW_ACTION_RETRY: return retry(&it);
    case OW_ACTION_ACKNOWLEDGE: return acknowledge(&it);
    case OW_ACTION_CORRECT: return correct(&it);
    }
    abort();
}
