#include "engine/transactions/news.h"

#include "config/proxied.h"
#include "core/doubt.h"
#include "core/relay.h"
#include "engine/transactions/audit.h"
#include "engine/transactions/denials.h"
#include "engine/transactions/found_answer.h"
#include "engine/transactions/pacing.h"

static enum ow_code add_verdict(struct ow_transaction *tx, struct ow_turn *turn,
                                struct ow_entry entry, struct ow_error *err)
{
    struct ow_operation *operation = turn->operation;
    if (entry.attempt > operation->facts.attempt_count)
        return ow_fail(err, OW_UNAVAILABLE, "the ledger has lost an attempt of %s",
                       operation->identity.id);
    if (ow_facts_have_verdict(&operation->facts, entry.attempt, &entry))
        return OW_OK;

    json_t *result = NULL;
    if (entry.verdict == OW_VERDICT_APPLIED &&
        ow_turn_complete_result(tx, turn, entry.step, entry.result, &result, err) != OW_OK)
        return err->code;
    entry.result = result;
    ow_operation_append(operation, &entry);
    json_decref(result);
    /* A denial is noted to bar a step's other routes, and a relayed step has none. */
    bool has_routes = !turn->intent || !turn->intent->is_relayed;
    return has_routes ? ow_denials_note(tx->store, &operation->identity, turn->intent, &entry, err)
                      : OW_OK;
}

static enum ow_code add_lookup(struct ow_transaction *tx, struct ow_turn *turn,
                               const struct ow_news *news, struct ow_text *answer,
                               struct ow_error *err)
{
    struct ow_entry entry = news->entry;
    const struct ow_look look = {
        .step = ow_intent_step(turn->intent, entry.step),
        .began_at = news->began_at,
        .clock = news->clock,
        .attempts_before = entry.attempt,
        .finding = entry.finding,
    };
    json_t *matches = entry.finding == OW_LOOKUP_FOUND ? json_array() : NULL;
    enum ow_code code = OW_OK;
    for (size_t i = 0; matches && code == OW_OK && i < json_array_size(entry.values); i++) {
        json_t *match = NULL;
        code = ow_turn_complete_result(tx, turn, entry.step, json_array_get(entry.values, i),
                                       &match, err);
        json_object_del(match, OW_WHOLE_ITEM);
        json_array_append_new(matches, match);
    }
    const json_t *item = json_object_get(json_array_get(entry.values, 0), OW_WHOLE_ITEM);
    if (code == OW_OK && item && ow_facts_first_doubt(&turn->operation->facts))
        code = ow_found_answer(tx, turn, item, answer, err);
    entry.about = answer->bytes ? json_pack("{ss}", "answer", "found") : NULL;
    entry.values = matches;
    if (!entry.is_first) {
        entry.attempt = ow_attempts_looked_at(&turn->operation->facts, &look);
        entry.absent_through = ow_absent_through(&turn->operation->facts, turn->intent, &look);
    } else if (matches) { /* With no attempt, nothing else says what the step is. */
        entry.item = look.step->item;
        entry.reaches = look.step->reaches;
        entry.creates = look.step->creates;
    }
    if (code == OW_OK)
        ow_operation_append(turn->operation, &entry);
    json_decref(matches);
    json_decref(entry.about);
    return code;
}

static enum ow_code add_poll(struct ow_transaction *tx, struct ow_turn *turn, struct ow_entry entry,
                             struct ow_error *err)
{
    json_t *result = NULL;
    if (entry.job == OW_JOB_DONE &&
        ow_turn_complete_result(tx, turn, entry.step, entry.result, &result, err) != OW_OK)
        return err->code;
    entry.result = result;
    ow_operation_append(turn->operation, &entry);
    json_decref(result);
    return OW_OK;
}

enum ow_code ow_news_record(struct ow_transaction *tx, struct ow_turn *turn, int64_t serial,
                            const struct ow_news *news, struct ow_error *err)
{
    if (ow_store_refresh(tx->store, serial, &turn->operation, err) != OW_OK)
        return err->code;
    struct ow_operation *operation = turn->operation;
    if (!operation)
        return ow_fail(err, OW_UNAVAILABLE, "the ledger has lost an operation");
    turn->intent = ow_intent_of(tx->config, operation);
    struct ow_text found = {0};
    enum ow_code code = OW_OK;
    if (news && news->entry.kind == OW_ENTRY_VERDICT)
        code = add_verdict(tx, turn, news->entry, err);
    else if (news && news->entry.kind == OW_ENTRY_LOOKUP)
        code = add_lookup(tx, turn, news, &found, err);
    else if (news && news->entry.kind == OW_ENTRY_POLLED)
        code = add_poll(tx, turn, news->entry, err);
    else if (news && news->is_audit)
        code = ow_audit_note(tx, turn, &news->entry, err);
    else if (news)
        ow_operation_append(operation, &news->entry);
    if (news && code == OW_OK)
        code = ow_pace_hear(tx, turn, &news->entry, err);
    ow_turn_hold(tx, turn, operation);
    if (code == OW_OK)
        code = ow_turn_take(tx, turn, err);
    if (code == OW_OK && found.bytes)
        code = ow_store_set_answer(tx->store, operation, &found, err);
    ow_text_free(&found);
    if (code != OW_OK)
        return code;
    /* An answer that comes after a later attempt must not take the place of that one's. */
    bool is_kept = news && news->answer.bytes && ow_relay_keeps_answer(news->entry.verdict) &&
                   news->entry.attempt == operation->facts.attempt_count;
    return is_kept ? ow_store_set_answer(tx->store, operation, &news->answer, err) : OW_OK;
}
