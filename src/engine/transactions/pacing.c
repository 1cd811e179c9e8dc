#include "engine/transactions/pacing.h"

#include "core/pace.h"

/* A shorter wait is not worth an entry. */
#define TOLD_WAIT_MS (2 * OW_SECOND_MS)

static struct ow_subject row_of(const struct ow_turn *turn)
{
    return (struct ow_subject){"", "pace", turn->operation->identity.destination};
}

/* A new operation has no serial yet. */
static struct ow_hex name_of(const struct ow_turn *turn)
{
    return ow_key_of(&turn->operation->identity, "");
}

static bool lives(void *store, int64_t worker)
{
    return ow_store_worker_lives(store, worker);
}

static enum ow_code recall(struct ow_transaction *tx, const struct ow_turn *turn, json_t **memory,
                           struct ow_error *err)
{
    const struct ow_subject row = row_of(turn);
    enum ow_code code = ow_store_subject(tx->store, &row, memory, err);
    ow_pace_sweep(*memory, lives, tx->store, tx->now);
    return code;
}

/* Takes `memory`. */
static enum ow_code remember(struct ow_transaction *tx, const struct ow_turn *turn, json_t *memory,
                             struct ow_error *err)
{
    const struct ow_subject row = row_of(turn);
    enum ow_code code = ow_store_set_subject(tx->store, &row, memory, err);
    json_decref(memory);
    return code;
}

enum ow_code ow_pace_turn(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err)
{
    const struct ow_intent *intent = turn->intent;
    enum ow_move move = turn->decision.move;
    json_t *memory = NULL;
    /* A reader's check asks the public site, and not the service. */
    if (intent->is_relayed || (move == OW_MOVE_CHECK && intent->check.kind != OW_CHECK_READBACK))
        return OW_OK;
    if (recall(tx, turn, &memory, err) != OW_OK)
        return err->code;
    int64_t quiet_until_at = ow_pace_quiet_until(memory, tx->now);
    int64_t until_at =
        ow_later(quiet_until_at,
                 move == OW_MOVE_SEND ? ow_pace_next_write_at(memory, &intent->rate, tx->now) : 0);
    json_decref(memory);
    if (until_at <= tx->now)
        return OW_OK;
    turn->decision = (struct ow_decision){.move = OW_MOVE_WAIT, .until_at = until_at};
    turn->is_paced = true;
    const struct ow_facts *facts = &turn->operation->facts;
    if (until_at > tx->now + TOLD_WAIT_MS &&
        (!facts->deferral || facts->deferred_until_at != until_at))
        ow_operation_append(
            turn->operation,
            &(struct ow_entry){.kind = OW_ENTRY_DEFERRED,
                               .at = tx->now,
                               .until_at = until_at,
                               .detail = until_at == quiet_until_at
                                             ? "the destination has asked for a pause"
                                             : "the destination's `rate` is used up"});
    return OW_OK;
}

enum ow_code ow_pace_count_send(struct ow_transaction *tx, const struct ow_turn *turn,
                                struct ow_error *err)
{
    json_t *memory = NULL;
    if (!ow_rate_is_stated(&turn->intent->rate))
        return OW_OK;
    if (recall(tx, turn, &memory, err) != OW_OK)
        return err->code;
    ow_pace_note_write(memory, &turn->intent->rate, name_of(turn).text, ow_store_worker(tx->store),
                       turn->decision.entry.until_at, tx->now);
    return remember(tx, turn, memory, err);
}

/* After a success, a Retry-After only says when to ask about that one thing. */
static bool demands_pause(const struct ow_intent *intent, const struct ow_entry *news)
{
    switch (news->until_at ? news->kind : OW_ENTRY_ACCEPTED) {
    case OW_ENTRY_VERDICT: return news->verdict != OW_VERDICT_APPLIED;
    case OW_ENTRY_LOOKUP: return true;
    case OW_ENTRY_POLLED: return news->job == OW_JOB_UNREADABLE;
    case OW_ENTRY_CHECKS: return intent->check.kind == OW_CHECK_READBACK;
    default: return false;
    }
}

enum ow_code ow_pace_hear(struct ow_transaction *tx, const struct ow_turn *turn,
                          const struct ow_entry *news, struct ow_error *err)
{
    const struct ow_intent *intent = turn->intent;
    if (!intent || intent->is_relayed)
        return OW_OK;
    bool frees_turn = intent->rate.at_once > 0 && news->kind == OW_ENTRY_VERDICT;
    bool pauses = demands_pause(intent, news);
    json_t *memory = NULL;
    if (!frees_turn && !pauses)
        return OW_OK;
    if (recall(tx, turn, &memory, err) != OW_OK)
        return err->code;
    if (frees_turn)
        ow_pace_note_verdict(memory, name_of(turn).text);
    if (pauses)
        ow_pace_note_wait(memory, news->until_at, tx->now);
    return remember(tx, turn, memory, err);
}
