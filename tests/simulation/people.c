#include "people.h"

#include "base/words.h"
#include "core/hold.h"
#include "core/subject.h"
#include "destination.h"
#include "engine/transactions/review.h"
#include "ledger.h"
#include "referee.h"
#include "upkeep.h"
#include "workers.h"

static const struct ow_actor editor = {"editor", OW_ROLE_APPROVER | OW_ROLE_OPERATOR};

static json_t *distinct_from(struct world *world, const struct wish *wish)
{
    json_t *names = wish->distinct_from ? json_array() : NULL;
    for (size_t i = 0; i < world->store.deed_count; i++) {
        if (wish->distinct_from >> i & 1U) {
            char *name = ow_name_for(caller_names[wish->caller], world->store.deeds[i].operation);
            json_array_append_new(names, json_string(name));
            free(name);
        }
    }
    return names;
}

static bool has_added(const struct ow_turn *turn, enum ow_entry_kind kind)
{
    for (size_t i = turn->length_before; i < turn->operation->facts.length; i++)
        if (turn->operation->evidence[i].kind == kind)
            return true;
    return false;
}

/* The model cannot take an operation out of the ledger again, so no earlier backup is restored. */
static void start_something(struct world *world, const struct deed *deed)
{
    require(world, !world->has_gap, deed,
            "1. a restored ledger starts nothing until that is confirmed");
    backup_discard(world);
}

static void judge_admission(struct world *world, const struct deed *deed)
{
    referee_admission(world, deed);
    for (const struct deed *older = world->store.deeds; older < deed && is_approved(world, deed);
         older++)
        if (deed->plan->intent.per_subject == OW_PER_SUBJECT_LATEST &&
            older->wish.subject == deed->wish.subject)
            require(world, !(older->stored.marks & OW_MARK_OPEN), older,
                    "1. a newer version supersedes the open ones");
}

static enum ow_code submit(struct ow_transaction *tx, const struct ow_identity *identity,
                           json_t *names, const struct wish *wish, struct ow_turn *turn,
                           struct ow_error *err)
{
    json_t *request =
        json_pack("{ss ss sO sO*}", "destination", identity->destination, "subject",
                  identity->subject, "content", contents[wish->version], "distinct_from", names);
    struct ow_submission submission = {
        .caller = identity->caller, .id = ow_copy(identity->id), .request = request};
    enum ow_code code = ow_submission_read(tx->config, &submission, turn, err);
    if (code == OW_OK)
        code = ow_submission_run(tx, &submission, turn, err);
    ow_submission_free(&submission);
    json_decref(request);
    return code;
}

/* Whether it was refused, or held. A call that is to look first does not wait for that here. */
static bool is_turned_away(struct world *world, const struct worker *worker, const char *id,
                           const struct wish *wish, struct ow_turn *turn, enum ow_code *code)
{
    const struct ow_intent *intent = &worker->plan->intent;
    struct ow_transaction tx = ledger_begin(world, worker);
    struct ow_error err;
    struct ow_wrapped_call call = {.identity = {caller_names[wish->caller], id, intent->destination,
                                                intent->name, subject_names[wish->subject],
                                                version_names[wish->version]},
                                   .distinct_from = distinct_from(world, wish),
                                   .rules = world->rules,
                                   .looked_through = chance(world, 50) ? DEEDS_MAX : 0};
    note(world, "%s asks for v%zu of \"%s\" as %s, distinct from %#x", call.identity.caller,
         wish->version + 1, call.identity.subject, id ? id : "whatever", wish->distinct_from);
    turn->client_route = world->relays ? worker->plan->routes[0] : NULL;
    *code = !world->relays ? submit(&tx, &call.identity, call.distinct_from, wish, turn, &err)
            : world->calls
                ? ow_relay_by_likeness(&tx, &call, turn, &err)
                : ow_relay_by_id(&tx, &(struct ow_keyed_request){.identity = call.identity}, turn,
                                 &err);
    json_decref(call.distinct_from);
    if (call.ruling != OW_RULING_NEW)
        referee_call_is_held(world, wish);
    return !ledger_end(world, &tx, *code, &err);
}

/* Returns the operation that it made or repeated, or NULL. */
static struct deed *ask(struct world *world, struct worker *worker, const char *id,
                        const struct wish *wish, enum ow_code *code)
{
    _Atomic int64_t call_serial = 0;
    struct ow_turn turn = {.may_start = true, .call_serial = world->calls ? &call_serial : NULL};
    struct deed *deed = is_turned_away(world, worker, id, wish, &turn, code)
                            ? NULL
                            : deed_of(world, turn.operation);
    if (deed && (turn.is_new || has_added(&turn, OW_ENTRY_RETRIED)))
        start_something(world, deed);
    if (deed && turn.is_new) {
        deed->wish = *wish;
        deed->plan = worker->plan;
        judge_admission(world, deed);
    } else if (deed && world->relays) {
        referee_repeat(world, deed, &turn);
    } else if (deed && has_added(&turn, OW_ENTRY_RESUMED)) {
        referee_action(world, deed, OW_ACTION_RESUME, worker->plan);
    }
    worker_keep_client(world, worker, call_serial);
    if (deed)
        worker_move(world, worker, &turn);
    else
        ow_turn_free(&turn);
    return deed;
}

struct deed *caller_submits(struct world *world, struct worker *worker, struct wish wish)
{
    enum ow_code code = OW_OK;
    if (world->store.deed_count == DEEDS_MAX)
        return NULL;
    return ask(world, worker, deed_names[world->store.deed_count], &wish, &code);
}

void caller_improvises(struct world *world, struct worker *worker)
{
    size_t count = world->store.deed_count;
    bool needs_subject = worker->plan->intent.per_subject != OW_PER_SUBJECT_MANY;
    struct wish wish = {.subject = chance(world, 70) || needs_subject};
    if (count > 0 && chance(world, 80))
        wish = world->store.deeds[pick(world, count)].wish;
    else if (count > 0)
        wish.subject = needs_subject ? 1 + pick(world, SUBJECTS - 1) : pick(world, SUBJECTS);
    if (chance(world, 50))
        wish.version = pick(world, VERSIONS);
    if (chance(world, 20))
        wish.caller = pick(world, CALLERS);
    wish.distinct_from = chance(world, 30) ? (1U << count) - 1 : 0;
    if (count + 1 < DEEDS_MAX) /* The last is kept for when the faults have stopped. */
        caller_submits(world, worker, wish);
}

void caller_repeats(struct world *world, struct worker *worker, struct deed *deed)
{
    struct wish wish = deed->wish;
    enum ow_code code = OW_OK;
    wish.distinct_from = 0;
    if (world->calls && (world->relays || chance(world, 50))) { /* It has no id to repeat. */
        if (world->store.deed_count + 1 < DEEDS_MAX)
            ask(world, worker, world->relays ? deed_names[world->store.deed_count] : NULL, &wish,
                &code);
        return;
    }
    if (chance(world, 10))
        wish.subject = pick(world, SUBJECTS);
    if (chance(world, 10))
        wish.version = pick(world, VERSIONS);
    bool is_repeat = wish.subject == deed->wish.subject && wish.version == deed->wish.version;
    bool was_taken = ask(world, worker, name_of(deed), &wish, &code) != NULL;
    require(world, was_taken == is_repeat || code == OW_FORBIDDEN || code == OW_UNAVAILABLE, deed,
            "2. an id is refused for other content, and only then");
}

/* Takes `body`. */
static bool act(struct world *world, struct worker *worker, struct deed *deed,
                enum ow_action_kind kind, json_t *body)
{
    static const enum ow_entry_kind traces[] = {
        [OW_ACTION_RESUME] = OW_ENTRY_RESUMED,   [OW_ACTION_CANCEL] = OW_ENTRY_ENDED,
        [OW_ACTION_APPROVE] = OW_ENTRY_APPROVED, [OW_ACTION_REJECT] = OW_ENTRY_ENDED,
        [OW_ACTION_RESOLVE] = OW_ENTRY_RESOLVED, [OW_ACTION_RETRY] = OW_ENTRY_RETRIED,
        [OW_ACTION_CORRECT] = OW_ENTRY_CORRECTED};
    const struct ow_identity *identity = &deed->operation->identity;
    struct ow_action_request request = {
        editor, {identity->caller, identity->id}, body, false, kind};
    struct ow_transaction tx = ledger_begin(world, worker);
    struct ow_turn turn = {.may_start = true};
    struct ow_error err;
    note(world, "somebody says %s %s", ow_action_names[kind], name_of(deed));
    enum ow_code code = ow_action_read(ow_action_names[kind], &request, &err);
    if (code == OW_OK)
        code = ow_action_run(&tx, &request, &turn, &err);
    json_decref(body);
    if (!ledger_end(world, &tx, code, &err)) {
        ow_turn_free(&turn);
        return false;
    }
    if (kind == OW_ACTION_RETRY && has_added(&turn, OW_ENTRY_RETRIED))
        start_something(world, deed);
    bool has_effect = has_added(&turn, traces[kind]);
    if (has_effect)
        referee_action(world, deed, kind, worker->plan);
    if (has_effect && (kind == OW_ACTION_APPROVE || kind == OW_ACTION_RETRY))
        judge_admission(world, deed);
    worker_move(world, worker, &turn);
    return true;
}

/* Takes `result`, which may be NULL. */
static void resolve(struct world *world, struct worker *worker, struct deed *deed,
                    enum ow_resolution resolution, size_t attempts, json_t *result)
{
    act(world, worker, deed, OW_ACTION_RESOLVE,
        json_pack("{ss sI ss so*}", "outcome", ow_resolution_names[resolution], "attempt",
                  (json_int_t)attempts, "note", "seen", "result", result));
}

static const struct deed *published_beside(const struct world *world, const struct deed *deed)
{
    const struct deed *newest = NULL;
    for (const struct deed *other = world->store.deeds;
         other < world->store.deeds + world->store.deed_count; other++)
        if (other != deed && deed->wish.subject && other->wish.subject == deed->wish.subject &&
            other->has_sent && !other->released && ow_was_published(&other->operation->facts) &&
            (other->standing.marks & OW_MARK_TOUCHED))
            newest = other;
    return newest;
}

void approver_reviews(struct world *world, struct deed *deed)
{
    ow_review_revision(&world->store, deed->operation, &deed->reviewed_revision,
                       &(struct ow_error){0});
    deed->reviewed_baseline = published_beside(world, deed);
}

bool person_acts(struct world *world, struct worker *worker, struct deed *deed,
                 enum ow_action_kind kind)
{
    size_t reviewed =
        world->is_calm || chance(world, 90) ? deed->wish.version : pick(world, VERSIONS);
    bool approves = kind == OW_ACTION_APPROVE;
    if (approves && (world->is_calm || !deed->reviewed_revision || chance(world, 50)))
        approver_reviews(world, deed);
    bool is_stale = deed->operation->facts.pause == OW_PAUSE_APPROVAL &&
                    !ow_was_published(&deed->operation->facts) &&
                    deed->reviewed_baseline != published_beside(world, deed);
    bool allowed = act(world, worker, deed, kind,
                       approves ? json_pack("{ss sI}", "version", version_names[reviewed],
                                            "revision", (json_int_t)deed->reviewed_revision)
                                : json_object());
    require(world, !allowed || !approves || !is_stale, deed,
            "3. an approval binds the version that it was compared with");
    require(world, !allowed || kind != OW_ACTION_APPROVE || reviewed == deed->wish.version, deed,
            "3. only the version that was reviewed is approved");
    return allowed;
}

void operator_looks(struct world *world, struct deed *deed)
{
    const struct ow_facts *facts = &deed->operation->facts;
    const struct ow_step_facts *known = ow_step_to_resolve(facts);
    if (!known || ow_facts_attempt_out(facts))
        return;
    size_t step = (size_t)ow_word_index(step_names, known->name);
    if (is_pending(world, deed, step))
        return;
    world->sighting =
        (struct sighting){deed, step, facts->attempt_count, effect_of(world, deed, step)};
    note(world, "an operator sees %s of %s", world->sighting.effect ? "the effect" : "nothing",
         name_of(deed));
    if (world->sighting.effect && strikes(world, FAULT_OPERATOR_ERRS)) {
        world->sighting.effect = 0;
        deed->misled = true;
    }
}

void operator_resolves(struct world *world, struct worker *worker)
{
    const struct sighting seen = world->sighting;
    if (!seen.deed)
        return;
    world->sighting.deed = NULL;
    resolve(world, worker, seen.deed, seen.effect ? OW_RESOLVE_APPLIED : OW_RESOLVE_NOT_APPLIED,
            seen.attempts, seen.effect ? result_for(seen.effect) : NULL);
}

void operator_hurries(struct world *world, struct worker *worker, struct deed *deed)
{
    worker_take_turn(world, worker, deed);
    if (ow_facts_attempt_out(&deed->operation->facts))
        resolve(world, worker, deed, OW_RESOLVE_NOT_APPLIED, deed->operation->facts.attempt_count,
                NULL);
}

void operator_corrects(struct world *world, struct worker *worker, struct deed *deed)
{
    const struct ow_step_facts *step = ow_step_to_correct(&deed->operation->facts);
    if (!step || !step->result)
        return;
    json_t *result = json_copy(step->result);
    json_object_set_new(result, "spelling",
                        json_integer((json_int_t)deed->operation->facts.length));
    act(world, worker, deed, OW_ACTION_CORRECT, json_pack("{so}", "result", result));
}

void operator_abandons(struct world *world, struct worker *worker, struct deed *deed)
{
    resolve(world, worker, deed, OW_RESOLVE_ABANDON, deed->operation->facts.attempt_count, NULL);
}

static bool is_at_rest(const struct world *world, size_t subject)
{
    for (size_t i = 0; i < world->store.deed_count; i++) {
        const struct deed *deed = &world->store.deeds[i];
        for (size_t step = 0; step < STEPS && deed->wish.subject == subject; step++)
            if (ow_facts_open(&deed->operation->facts) || is_pending(world, deed, step))
                return false;
    }
    return true;
}

/* The one that made the subject and is still there, or 0. */
static int creating_effect(const struct world *world, size_t subject)
{
    int effect = 0;
    for (const struct request *each = world->requests;
         each < world->requests + world->request_count; each++)
        if (each->deed->wish.subject == subject && each->step == 0 && !each->is_gone)
            effect = each->effect;
    return effect;
}

void operator_resets(struct world *world, struct worker *worker, size_t subject)
{
    const struct ow_intent *intent = &worker->plan->intent;
    if (world->relays || subject == 0 || !is_at_rest(world, subject))
        return;
    backup_discard(world);
    int adopted =
        intent->steps[0].creates && chance(world, 50) ? creating_effect(world, subject) : 0;
    note(world, "an operator %s \"%s\"", adopted ? "adopts" : "releases", subject_names[subject]);
    for (size_t i = 0; i < world->request_count; i++) {
        struct request *request = &world->requests[i];
        if (request->deed->wish.subject != subject || request->is_gone)
            continue;
        request->is_released = true;
        request->is_gone = !adopted;
    }
    for (size_t i = 0; i < world->store.deed_count; i++)
        world->store.deeds[i].released |= world->store.deeds[i].wish.subject == subject;
    json_t *request =
        json_pack("{ss ss so*}", "destination", intent->destination, "subject",
                  subject_names[subject], "result", adopted ? result_for(adopted) : NULL);
    struct ow_reset reset = {
        .actor = editor, .request = request, .adopts = adopted, .intent = intent};
    struct ow_transaction tx = ledger_begin(world, worker);
    struct ow_error err;
    require(world, ledger_end(world, &tx, ow_reset_run(&tx, &reset, &err), &err), NULL,
            "a subject that is at rest can be adopted or released");
    ledger_show(world);
    json_decref(request);
}
