/* What a `pruned` entry keeps is part of the ledger's format. It is an object of
 *
 *   created, closed  times, in milliseconds
 *   steps            [name, reaches, creates, applied, skipped, result] for each, and its item if
 *                    it has one
 *   attempts         [index of its step, route, verdict, in doubt, milliseconds after `created`],
 *                    and the kind of its contract if it has one
 *   ended, released, distinct_from, duplicates, acknowledged, checks, checked_result, lapsed,
 * account, about: where it has them */
#include "core/pruning.h"

#include "base/json.h"
#include "base/words.h"

bool ow_may_prune(const struct ow_operation *operation)
{
    const struct ow_facts *facts = &operation->facts;
    /* The client of an unheard call is still owed its answer. */
    if (ow_operation_standing(operation).marks & (OW_MARK_OPEN | OW_MARK_RUNNING | OW_MARK_UNHEARD))
        return false;
    if (facts->has_lapsed) /* Only a recheck mends that, and it needs the content. */
        return false;
    /* A late answer would reopen it, and its other steps would need the content. */
    bool may_reopen = ow_facts_state(facts) == OW_STATE_FAILED && facts->planned_steps > 1;
    for (size_t i = 0; may_reopen && i < facts->attempt_count; i++)
        if (facts->attempts[i].verdict == OW_VERDICT_UNKNOWN)
            return false;
    return true;
}

static json_t *steps_of(const struct ow_facts *facts)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < facts->step_count; i++) {
        const struct ow_step_facts *step = &facts->steps[i];
        json_array_append_new(steps,
                              json_pack("[ssbbbO?o*]", step->name, ow_level_names[step->reaches],
                                        step->creates, step->applied, step->skipped, step->result,
                                        step->item ? json_integer((json_int_t)step->item) : NULL));
    }
    return steps;
}

static json_t *attempts_of(const struct ow_facts *facts)
{
    json_t *attempts = json_array();
    for (size_t i = 0; i < facts->attempt_count; i++) {
        const struct ow_attempt *attempt = &facts->attempts[i];
        enum ow_contract_kind contract = attempt->contract.kind;
        json_array_append_new(
            attempts, json_pack("[IssbIs*]", (json_int_t)attempt->step, attempt->route,
                                ow_verdict_names[attempt->verdict], attempt->in_doubt,
                                (json_int_t)(attempt->began_at - facts->created_at),
                                contract == OW_CONTRACT_NONE ? NULL : ow_contract_names[contract]));
    }
    return attempts;
}

/* Without a check that failed or was skipped, the record would claim too much. */
static json_t *checks_to_keep(const struct ow_facts *facts)
{
    for (size_t i = 0; i < json_array_size(facts->checks); i++) {
        const json_t *check = json_array_get(facts->checks, i);
        if (!json_is_true(json_object_get(check, "ok")) || json_object_get(check, "skipped"))
            return facts->checks;
    }
    return NULL;
}

struct ow_operation *ow_pruned(const struct ow_operation *operation, int64_t now)
{
    const struct ow_facts *facts = &operation->facts;
    json_t *kept = json_pack(
        "{sI sI so so ss* so* sO* sO* sO*}", "created", (json_int_t)facts->created_at, "closed",
        (json_int_t)facts->closed_at, "steps", steps_of(facts), "attempts", attempts_of(facts),
        "ended", facts->ended ? ow_state_names[facts->end_state] : NULL, "released",
        facts->released ? json_true() : NULL, "distinct_from", facts->distinct_from, "duplicates",
        facts->duplicates, "checks", checks_to_keep(facts));
    ow_json_set_text(kept, "account", facts->account);
    if (ow_facts_action(facts))
        json_object_set_new(kept, "about",
                            json_pack("{ss ss* sO*}", "action", ow_facts_action(facts), "formerly",
                                      ow_facts_formerly(facts), "known",
                                      json_object_get(facts->about, "known")));
    json_object_set(kept, "checked_result", facts->checked_result);
    if (facts->has_lapsed)
        json_object_set_new(kept, "lapsed", json_true());
    if (facts->acknowledged_duplicates > 0)
        json_object_set_new(kept, "acknowledged",
                            json_integer((json_int_t)facts->acknowledged_duplicates));
    struct ow_operation *pruned = ow_operation_new(&operation->identity);
    pruned->serial = operation->serial;
    ow_operation_append(pruned,
                        &(struct ow_entry){.kind = OW_ENTRY_PRUNED,
                                           .at = now,
                                           .plan = facts->plan,
                                           .steps = facts->planned_steps,
                                           .reaches = facts->checked_level,
                                           .by = facts->ended ? facts->end_by : NULL,
                                           .detail = facts->ended ? facts->end_detail : NULL,
                                           .values = kept});
    json_decref(kept);
    return pruned;
}

static bool recall_step(struct ow_facts *facts, json_t *kept)
{
    const char *name = NULL;
    const char *reaches = NULL;
    int creates = 0;
    int applied = 0;
    int skipped = 0;
    json_t *result = NULL;
    if (json_unpack(kept, "[ssbbbo]", &name, &reaches, &creates, &applied, &skipped, &result) ||
        ow_word_index(ow_level_names, reaches) < 0)
        return false;
    facts->steps = ow_grow(facts->steps, facts->step_count, sizeof *facts->steps);
    facts->steps[facts->step_count++] = (struct ow_step_facts){
        .name = name,
        .item = (size_t)json_integer_value(json_array_get(kept, 6)),
        .reaches = (enum ow_level)ow_word_index(ow_level_names, reaches),
        .creates = creates,
        .applied = applied,
        .skipped = skipped,
        .result = json_is_null(result) ? NULL : result,
    };
    return true;
}

static bool recall_attempt(struct ow_facts *facts, json_t *kept)
{
    json_int_t step = 0;
    const char *route = NULL;
    const char *verdict = NULL;
    int in_doubt = 0;
    json_int_t after_ms = 0;
    const char *contract_name = json_string_value(json_array_get(kept, 5));
    int contract =
        contract_name ? ow_word_index(ow_contract_names, contract_name) : OW_CONTRACT_NONE;
    if (json_unpack(kept, "[IssbI]", &step, &route, &verdict, &in_doubt, &after_ms) ||
        contract < 0 || (size_t)step >= facts->step_count ||
        ow_word_index(ow_verdict_names, verdict) < 0)
        return false;
    const struct ow_attempt attempt = {
        .step = (size_t)step,
        .route = route,
        .contract.kind = (enum ow_contract_kind)contract,
        .began_at = facts->created_at + after_ms,
        .verdict = (enum ow_verdict)ow_word_index(ow_verdict_names, verdict),
        .detail = "the details were pruned",
        .in_doubt = in_doubt,
    };
    facts->attempts = ow_grow(facts->attempts, facts->attempt_count, sizeof *facts->attempts);
    facts->attempts[facts->attempt_count++] = attempt;
    facts->steps[step].last_attempt = facts->attempt_count;
    facts->steps[step].applied_count += attempt.verdict == OW_VERDICT_APPLIED;
    return true;
}

static bool recall_each(struct ow_facts *facts, const json_t *list,
                        bool (*recall)(struct ow_facts *facts, json_t *kept))
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!recall(facts, json_array_get(list, i)))
            return false;
    return json_is_array(list);
}

bool ow_facts_recall(struct ow_facts *facts, const struct ow_entry *entry)
{
    const json_t *kept = entry->values;
    const char *ended = json_string_value(json_object_get(kept, "ended"));
    int end_state = ended ? ow_word_index(ow_state_names, ended) : 0;
    *facts = (struct ow_facts){
        .length = 1,
        .is_pruned = true,
        .about = json_copy(json_object_get(kept, "about")),
        .plan = entry->plan,
        .planned_steps = entry->steps,
        .account = ow_json_text(kept, "account"),
        .distinct_from = json_object_get(kept, "distinct_from"),
        .duplicates = json_copy(json_object_get(kept, "duplicates")),
        .acknowledged_duplicates =
            (size_t)json_integer_value(json_object_get(kept, "acknowledged")),
        .checks = json_object_get(kept, "checks"),
        .checked_level = entry->reaches,
        .checked_result = json_object_get(kept, "checked_result"),
        .has_lapsed = json_is_true(json_object_get(kept, "lapsed")),
        .created_at = json_integer_value(json_object_get(kept, "created")),
        .updated_at = entry->at,
        .closed_at = json_integer_value(json_object_get(kept, "closed")),
        .complete = !ended,
        .ended = ended != NULL,
        .end_state = (enum ow_state)end_state,
        .end_by = entry->by,
        .end_detail = entry->detail,
        .released = json_is_true(json_object_get(kept, "released")),
    };
    if (end_state >= 0 && recall_each(facts, json_object_get(kept, "steps"), recall_step) &&
        recall_each(facts, json_object_get(kept, "attempts"), recall_attempt))
        return true;
    ow_facts_free(facts);
    return false;
}
