#include "engine/turn.h"

#include "core/relay.h"
#include "engine/article/files.h"
#include "engine/article/succession.h"
#include "engine/bindings.h"
#include "engine/checks/checker.h"
#include "engine/denials.h"
#include "engine/lane.h"
#include "engine/notices.h"
#include "engine/subject.h"
#include "engine/subject_memory.h"
#include "engine/target.h"

/* A lease only saves effort, so it need not be exact. */
#define LEASE_MS OW_MINUTE_MS

static enum ow_sender sender_of(const struct ow_attempt *attempt, struct ow_store *store)
{
    if (ow_store_worker_lives(store, attempt->worker))
        return OW_SENDER_LIVES;
    return ow_store_sees_deaths(store) ? OW_SENDER_DIED : OW_SENDER_VANISHED;
}

void ow_write_off_lost_attempt(struct ow_operation *operation, const struct ow_intent *intent,
                               struct ow_store *store)
{
    const struct ow_attempt *out = ow_facts_attempt_out(&operation->facts);
    struct ow_entry verdict;
    if (out &&
        ow_attempt_is_lost(&operation->facts, intent, sender_of(out, store), ow_now(), &verdict))
        ow_operation_append(operation, &verdict);
}

static enum ow_code load_content(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    return job->content ? OW_OK
                        : ow_store_content(store, job->operation->serial, &job->content, err);
}

enum ow_code ow_turn_complete_result(struct ow_job *job, struct ow_store *store, const char *step,
                                     json_t *result, json_t **out, struct ow_error *err)
{
    const struct ow_operation *operation = job->operation;
    const struct ow_step *planned = job->intent ? ow_intent_step(job->intent, step) : NULL;
    *out = NULL;
    if (planned && planned->provides) {
        if (load_content(job, store, err) != OW_OK)
            return err->code;
        struct ow_hex key = ow_key_of(&operation->identity, step);
        struct ow_bindings bindings;
        struct ow_error ignored;
        /* The step was applied, and that must be recorded even if these fields cannot be made. */
        if (ow_bindings_make(job->intent, operation, job->content, NULL, &bindings, &ignored) ==
            OW_OK) {
            json_object_update(bindings.result, result);
            struct ow_values values = ow_bindings_values(&bindings, operation, planned);
            values.key = key.text;
            (void)ow_template_render(planned->provides, &values, out, &ignored);
        }
        ow_bindings_free(&bindings);
    }
    if (!*out)
        *out = json_object();
    json_object_update(*out, result);
    return OW_OK;
}

static bool asks_destination(enum ow_move move)
{
    return move == OW_MOVE_SEND || move == OW_MOVE_LOOK || move == OW_MOVE_CHECK;
}

/* Puts off a move that cannot be made now. */
static void make_room(struct ow_job *job)
{
    enum ow_move move = job->decision.move;
    if (!job->may_start && move != OW_MOVE_STOP && move != OW_MOVE_RECORD)
        job->decision.move = OW_MOVE_AWAIT_VERDICT;
    if (!asks_destination(job->decision.move) || job->has_place)
        return;
    struct ow_lane *lane = ow_lane_of(job->engine, job->intent);
    job->has_place = ow_lane_enter(lane);
    job->needs_place = !job->has_place;
    if (job->has_place)
        job->place = lane;
    else
        job->decision = (struct ow_decision){.move = OW_MOVE_WAIT};
}

static enum ow_code decide_once(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_operation *operation = job->operation;
    const struct ow_facts *facts = &operation->facts;
    const struct ow_identity *identity = &operation->identity;
    struct ow_surroundings around = {.now = ow_now(),
                                     .worker = ow_store_worker(store),
                                     .permitted =
                                         ow_caller_may(job->engine->config, identity->caller,
                                                       identity->destination, identity->intent)};
    bool is_idle = ow_facts_open(facts) && !facts->pause && !ow_facts_attempt_out(facts);
    const struct ow_step *step = is_idle ? ow_next_step(facts, job->intent) : NULL;

    enum ow_code code = OW_OK;
    if (step)
        code = ow_subject_survey(store, operation, job->intent, step, &around, err);
    if (step && code == OW_OK)
        code = ow_denials_read(store, identity, step, &around.denials, err);
    if (code == OW_OK) {
        job->decision = ow_decide(facts, job->intent, &around);
        make_room(job);
    }
    struct ow_entry entry = job->decision.entry;
    if (code == OW_OK && job->decision.move == OW_MOVE_SEND && entry.attempt == 1 &&
        job->intent->article)
        code = ow_succession_describe(store, operation, &entry.about, err);
    if (code == OW_OK &&
        (job->decision.move == OW_MOVE_RECORD || job->decision.move == OW_MOVE_SEND))
        ow_operation_append(operation, &entry);
    json_decref(entry.about);
    json_decref(around.created);
    return code;
}

static bool is_driven_elsewhere(const struct ow_operation *operation, struct ow_store *store)
{
    bool has_news = operation->facts.length > operation->stored_length;
    bool is_running = ow_operation_standing(operation).marks & OW_MARK_RUNNING;
    return is_running && !has_news && operation->driver != 0 &&
           operation->driver != ow_store_worker(store) && ow_now() < operation->lease_end_at &&
           ow_store_worker_lives(store, operation->driver);
}

/* A resume that only ran into the same pause leaves no trace, so that a caller who keeps asking
 * costs no writes. */
static void forget_idle_resume(struct ow_operation *operation)
{
    size_t stored = operation->stored_length;
    if (stored == 0 || operation->facts.length != stored + 2)
        return;
    const struct ow_entry *entries = &operation->evidence[stored - 1];
    if (entries[0].kind == OW_ENTRY_PAUSED && entries[1].kind == OW_ENTRY_RESUMED &&
        entries[2].kind == OW_ENTRY_PAUSED && entries[0].pause == entries[2].pause)
        ow_operation_rewind(operation, stored);
}

/* Whether the operation has changed hands. */
static bool claim(struct ow_job *job, int64_t worker)
{
    struct ow_operation *operation = job->operation;
    const struct ow_decision *decision = &job->decision;
    int64_t before = operation->driver;
    if (decision->move == OW_MOVE_STOP) {
        operation->driver = operation->lease_end_at = 0;
        return false;
    }
    if (decision->move == OW_MOVE_AWAIT_VERDICT)
        return false;
    operation->driver = worker;
    operation->lease_end_at = decision->move == OW_MOVE_SEND
                                  ? decision->entry.until_at + OW_VERDICT_GRACE_MS
                                  : ow_later(ow_now(), decision->until_at) + LEASE_MS;
    return before != worker;
}

static enum ow_code save(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_operation *operation = job->operation;
    bool changed_hands = claim(job, ow_store_worker(store));
    if (operation->serial == 0)
        return ow_job_store(job, operation, store, err);
    if (operation->facts.length == operation->stored_length && !changed_hands)
        return OW_OK;
    if (ow_subject_remember(store, operation, job->intent, err) != OW_OK)
        return err->code;
    return ow_job_store(job, operation, store, err);
}

static enum ow_code equip(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    enum ow_move move = job->decision.move;
    if (!asks_destination(move) || !job->intent)
        return OW_OK;
    /* The target may have been mended since the operation was accepted. */
    if (move == OW_MOVE_SEND && !job->accepted &&
        ow_target_bind(store, ow_config_destination(job->engine->config, job->intent->destination),
                       err) != OW_OK)
        return err->code;
    if (load_content(job, store, err) != OW_OK)
        return err->code;
    if (job->intent->uses_last_result &&
        ow_subject_last_result(store, job->operation, &job->last_result, err) != OW_OK)
        return err->code;
    if (move == OW_MOVE_CHECK && ow_checker_of(job->intent)->reads_previous)
        return ow_subject_previous(store, job->operation, &job->previous, err);
    return move == OW_MOVE_SEND && job->intent->article ? ow_spool_make(job, store, err) : OW_OK;
}

enum ow_code ow_turn_recheck_if_lapsed(struct ow_job *job, struct ow_store *store,
                                       struct ow_error *err)
{
    const struct ow_facts *facts = &job->operation->facts;
    if (!facts->has_lapsed || facts->is_pruned || !job->intent ||
        !ow_checker_of(job->intent)->run || job->listener.wait_ms <= 0)
        return OW_OK;
    struct ow_operation *newer = NULL;
    enum ow_code code = ow_subject_replacement(store, job->operation, job->intent, &newer, err);
    job->is_recheck = !newer;
    ow_operation_free(newer);
    return code;
}

enum ow_code ow_turn_take(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_operation *operation = job->operation;
    ow_write_off_lost_attempt(operation, job->intent, store);
    if (ow_is_relayed(&operation->facts)) {
        ow_relay_settle(operation, ow_now());
        job->decision.move =
            ow_facts_attempt_out(&operation->facts) ? OW_MOVE_AWAIT_VERDICT : OW_MOVE_STOP;
    } else if (!job->intent) {
        job->decision.move = OW_MOVE_STOP;
    } else if (is_driven_elsewhere(operation, store)) {
        job->decision.move = OW_MOVE_AWAIT_VERDICT;
    } else {
        do {
            if (decide_once(job, store, err) != OW_OK)
                return err->code;
        } while (job->decision.move == OW_MOVE_RECORD);
        forget_idle_resume(operation);
    }
    if (job->is_recheck)
        job->decision.move = OW_MOVE_CHECK;
    if (equip(job, store, err) != OW_OK)
        return err->code;
    return job->is_recheck ? OW_OK : save(job, store, err);
}
