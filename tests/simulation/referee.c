/* What is judged as it happens: admissions, sends and checks. */
#include "referee.h"

#include "destination.h"
#include "ledger.h"

bool is_overtaken(const struct world *world, const struct deed *deed)
{
    const struct deed *end = world->store.deeds + world->store.deed_count;
    for (const struct deed *newer = deed + 1; newer < end; newer++)
        if (newer->wish.subject == deed->wish.subject && newer->has_sent)
            return deed->plan->intent.per_subject != OW_PER_SUBJECT_MANY;
    return false;
}

bool is_barred(const struct world *world, const struct deed *deed, const struct plan *plan,
               size_t step, size_t route)
{
    size_t scope = scope_of(&deed->wish);
    if (route > 0 && (world->denials.is_presumed || world->has_gap))
        return true;
    for (size_t other = 0; other < plan->steps[step].route_count; other++) {
        if (world->denials.of_scope[step][other][scope] &&
            !world->denials.of_scope[step][route][scope] &&
            !world->denials.lingers[step][route][scope])
            return true;
        if (world->denials.last_answer[step][other] && other < route)
            return true;
    }
    return false;
}

bool is_approved(const struct world *world, const struct deed *deed)
{
    return !deed->plan->intent.needs_approval ||
           (deed->approved_plan == deed->plan && world->now < deed->approved_until_at);
}

static bool says_it_differs(const struct world *world, const struct deed *deed,
                            const struct deed *from)
{
    return deed->wish.distinct_from >> (from - world->store.deeds) & 1U;
}

static void judge_hold(struct world *world, const struct deed *deed, const struct deed *other)
{
    const struct ow_intent *intent = &deed->plan->intent;
    enum ow_state state = other->standing.state;
    bool is_open = !other->completed_at && !ow_state_is_ended(state);
    if (deed->wish.subject) {
        /* The admitting transaction may itself close a dead worker's attempt at an applied step. */
        const struct ow_facts *now = &other->operation->facts;
        bool is_settled = !ow_facts_attempt_out(now) && !ow_facts_first_doubt(now);
        require(world, (state != OW_STATE_IN_FLIGHT && state != OW_STATE_UNKNOWN) || is_settled,
                deed, "1. nothing is admitted while its subject is in doubt");
        require(world, !is_open || intent->per_subject != OW_PER_SUBJECT_ONCE, deed,
                "1. a `once` subject has one open operation");
    }
    if (says_it_differs(world, deed, other) || says_it_differs(world, other, deed))
        return;
    bool is_recent = other->completed_at && !other->released &&
                     world->now < other->completed_at + intent->hold_window_ms;
    require(world,
            !intent->holds_repeats || deed->wish.version != other->wish.version ||
                other->released || state != OW_STATE_ABANDONED ||
                !ow_facts_first_doubt(&other->operation->facts),
            deed, "1. what was abandoned in doubt still holds the same content");
    require(world, !deed->wish.subject || !is_open || intent->per_subject != OW_PER_SUBJECT_MANY,
            deed, "1. a new id on an open subject is held");
    require(world,
            !intent->holds_repeats || deed->wish.version != other->wish.version ||
                !(is_open || is_recent),
            deed, "1. the same content under a new id is held");
}

void referee_repeat(struct world *world, struct deed *deed, const struct ow_turn *turn)
{
    enum ow_verdict *block = &deed->steps[0].block;
    require(world, !ow_facts_all_applied(&deed->operation->facts) || effect_of(world, deed, 0),
            deed, "5. a repeat is told `applied` only if it was");
    const struct ow_facts *after = &turn->operation->facts;
    require(world,
            deed->standing.state != OW_STATE_ABANDONED || after->ended ||
                !ow_facts_first_doubt(after),
            deed, "2. a repeat does not reopen what was abandoned in doubt");
    if (turn->decision.move != OW_MOVE_SEND)
        return;
    require(world, *block != OW_VERDICT_REJECTED, deed,
            "2. a repeat gets the rejection that was recorded");
    *block = OW_VERDICT_UNKNOWN;
}

void referee_admission(struct world *world, const struct deed *deed)
{
    if (world->calls && !deed->standing.created_at /* It is new. */)
        referee_call(world, deed);
    for (size_t i = 0; i < world->store.deed_count && !world->relays; i++) {
        const struct deed *other = &world->store.deeds[i];
        if (other != deed && other->wish.subject == deed->wish.subject)
            judge_hold(world, deed, other);
    }
}

static bool is_done(const struct world *world, const struct deed *deed, size_t step)
{
    const struct ow_step_facts *known = ow_facts_step(&deed->operation->facts, step_names[step]);
    return effect_of(world, deed, step) || (known && known->skipped);
}

static void judge_consent(struct world *world, const struct deed *deed, const struct plan *plan)
{
    require(world, plan == deed->plan, deed, "3. only the plan that was accepted is sent");
    require(world, !world->is_forbidden[deed->wish.caller], deed,
            "3. nothing is sent without the caller's permission");
    require(world, is_approved(world, deed), deed,
            "3. nothing is sent without an approval of this plan that is in force");
    require(world, !is_overtaken(world, deed), deed,
            "1. nothing is sent once a newer operation has been");
}

static void judge_rivals(struct world *world, const struct deed *deed)
{
    if (deed->plan->intent.per_subject == OW_PER_SUBJECT_MANY)
        return;
    for (const struct deed *older = world->store.deeds; older < deed; older++)
        require(world,
                older->wish.subject != deed->wish.subject || older->misled ||
                    older->standing.state != OW_STATE_IN_FLIGHT,
                deed, "1. no version is sent while an older one is on its way");
}

static void judge_route(struct world *world, const struct task *task)
{
    const struct deed *deed = task->deed;
    const struct plan *plan = task->worker->plan;
    const struct step_notes *notes = &deed->steps[task->step];
    int route = (int)task->route + 1;
    int routes = (int)plan->steps[task->step].route_count;
    require(world, notes->block == OW_VERDICT_UNKNOWN, deed,
            "4. after a refusal, nothing is sent until a person says so");
    require(world, !notes->refused_by || notes->refused_by > routes || notes->refused_by == route,
            deed, "4. after a refusal, no other route is tried");
    require(world, !is_barred(world, deed, plan, task->step, task->route), deed,
            "4. no route is used to get around another operation's denial");
    bool has_throttler = notes->throttled_by && ow_route_index(&plan->steps[task->step],
                                                               notes->throttler) < (size_t)routes;
    require(world, !has_throttler || notes->throttled_by == route, deed,
            "4. a route that said \"later\" is not routed around");
    require(world, world->now >= notes->quiet_until_at, deed, "4. Retry-After is obeyed");
    if (!plan->steps[task->step].lookup)
        return;
    require(world, !plan->steps[task->step].first_lookup || notes->was_asked || notes->sends > 0,
            deed, "1. a new ledger asks the destination before it sends");
    require(world, !notes->lookup_denied, deed, "4. a denied lookup stops all sending");
    require(world, notes->looked || deed->standing.state != OW_STATE_UNKNOWN, deed,
            "1. with doubt, the lookup runs first");
}

void referee_send(struct world *world, const struct task *task)
{
    struct deed *deed = task->deed;
    struct step_notes *notes = &deed->steps[task->step];
    require(world, !deed->completed_at && !notes->heard_effect, deed,
            "2. what is known to be applied is not sent again");
    require(world, !ow_state_is_ended(deed->standing.state), deed,
            "2. an operation that has ended sends nothing");
    if (!world->relays) {
        require(world, !deed->operation->facts.is_pruned, deed,
                "3. nothing is sent once its content is gone");
        judge_consent(world, deed, task->worker->plan);
        judge_rivals(world, deed);
        judge_route(world, task);
    }
    for (size_t step = 0; step < task->step; step++)
        require(world, is_done(world, deed, step), deed, "5. steps are applied in their order");

    const struct ow_route *route = &task->worker->plan->routes[task->step][task->route];
    notes->only_natural =
        (notes->only_natural || notes->sends == 0) && route->contract.kind == OW_CONTRACT_NATURAL;
    deed->sent_at = world->now;
    notes->throttled_by = 0;
    notes->quiet_until_at = 0;
    notes->looked = false;
    if (notes->sends++ == 0)
        notes->first_send_at = world->now;
}

void referee_check(struct world *world, const struct deed *deed)
{
    for (size_t step = 0; step < deed->plan->intent.step_count; step++)
        require(world, is_done(world, deed, step), deed, "5. checks wait for the last step");
}

static void hear_effect(struct deed *deed, size_t step, int effect)
{
    int *heard = &deed->steps[step].heard_effect;
    deed->heard_duplicate = deed->heard_duplicate || (*heard && *heard != effect);
    if (!*heard)
        *heard = effect;
}

static void note_denials(struct world *world, const struct task *task)
{
    enum ow_verdict verdict = task->verdict;
    size_t scope = scope_of(&task->deed->wish);
    bool *of_scope = &world->denials.of_scope[task->step][task->route][scope];
    bool *lingers = &world->denials.lingers[task->step][task->route][scope];
    /* Only a plan with a fallback looks for a route's older names. */
    if (verdict == OW_VERDICT_APPLIED)
        *lingers =
            (*lingers || *of_scope) && task->worker->plan->steps[task->step].route_count == 1;
    if (verdict == OW_VERDICT_APPLIED || verdict == OW_VERDICT_DENIED)
        *of_scope = verdict == OW_VERDICT_DENIED;
    /* Steps that the plan lacks may live on in its last, so that one's word counts for them. */
    bool is_last = task->step + 1 == task->worker->plan->intent.step_count;
    bool is_accepted = verdict != OW_VERDICT_UNKNOWN && verdict != OW_VERDICT_NOT_SENT &&
                       verdict != OW_VERDICT_DENIED;
    for (size_t gone = task->step + 1; is_last && is_accepted && gone < STEPS; gone++) {
        world->denials.last_answer[gone][task->route] = false;
        world->denials.of_scope[gone][task->route][scope] &= verdict != OW_VERDICT_APPLIED;
    }
    if (verdict != OW_VERDICT_UNKNOWN && verdict != OW_VERDICT_NOT_SENT)
        world->denials.last_answer[task->step][task->route] = verdict == OW_VERDICT_DENIED;
    if (is_accepted && is_last && task->route == 0)
        world->denials.is_presumed = false;
}

void referee_verdict(struct world *world, const struct task *task)
{
    struct deed *deed = task->deed;
    struct step_notes *notes = &deed->steps[task->step];
    enum ow_verdict verdict = task->verdict;
    note_denials(world, task);
    if (verdict == OW_VERDICT_APPLIED)
        hear_effect(deed, task->step, task->request->effect);

    const struct ow_attempt *attempt = &deed->operation->facts.attempts[task->attempt - 1];
    if (!attempt->is_out && !attempt->in_doubt) /* It has been settled some other way. */
        return;
    if (verdict == OW_VERDICT_DENIED || verdict == OW_VERDICT_REJECTED) {
        /* A late answer may be of a route that an operator's new plan no longer has. */
        bool is_in_plan = task->worker->plan->route_names == deed->plan->route_names;
        notes->refused_by = is_in_plan ? (int)task->route + 1 : 0;
        notes->throttled_by = 0;
        notes->block = verdict;
        deed->was_refused = true;
    } else if (verdict == OW_VERDICT_THROTTLED &&
               task->attempt == deed->operation->facts.attempt_count) {
        notes->throttled_by = notes->refused_by ? 0 : (int)task->route + 1;
        notes->throttler = task->worker->plan->steps[task->step].routes[task->route].name;
        notes->quiet_until_at = task->retry_after_ms ? world->now + task->retry_after_ms : 0;
    }
}

void referee_finding(const struct task *task)
{
    struct step_notes *notes = &task->deed->steps[task->step];
    notes->looked = notes->looked || !task->is_first;
    notes->was_asked =
        notes->was_asked || (task->is_first && task->look.finding != OW_LOOKUP_FAILED);
    if (task->look.finding != OW_LOOKUP_FAILED && !task->is_first)
        notes->lookup_denied = task->look.finding == OW_LOOKUP_DENIED;
    /* One match is taken for the step's own effect, since a lookup may spell a result otherwise. */
    if (json_array_size(task->matches) == 1 && notes->heard_effect)
        return;
    for (size_t i = 0; i < json_array_size(task->matches); i++)
        hear_effect(
            task->deed, task->step,
            (int)json_integer_value(json_object_get(json_array_get(task->matches, i), "id")));
}

void referee_action(struct world *world, struct deed *deed, enum ow_action_kind kind,
                    const struct plan *plan)
{
    /* The standing is still that from before the action. */
    enum ow_state before = deed->standing.state;
    for (size_t step = 0; step < STEPS; step++) {
        enum ow_verdict *block = &deed->steps[step].block;
        if (kind == OW_ACTION_RESOLVE)
            deed->steps[step].lookup_denied = false;
        if (*block == OW_VERDICT_REJECTED ? before != OW_STATE_UNKNOWN
                                          : kind == OW_ACTION_RETRY && ow_state_is_ended(before))
            *block = OW_VERDICT_UNKNOWN;
    }
    /* To end an operation is to take the destination's rejection at its word. */
    for (size_t i = 0; i < world->request_count; i++) {
        struct request *request = &world->requests[i];
        if (request->deed == deed && request->is_disowned &&
            (kind == OW_ACTION_CANCEL || kind == OW_ACTION_REJECT))
            request->is_gone = request->is_released = true;
    }
    if (kind == OW_ACTION_CORRECT) {
        require(world, before != OW_STATE_UNKNOWN && before != OW_STATE_IN_FLIGHT, deed,
                "1. a request that may be repeated is not changed");
    } else if (kind == OW_ACTION_APPROVE) {
        deed->approved_plan = plan;
        deed->approved_until_at = world->now + plan->intent.approval_ms;
    } else if (kind == OW_ACTION_REJECT) {
        deed->approved_plan = NULL;
        deed->was_refused = true;
    } else if (kind == OW_ACTION_RETRY) {
        require(world,
                !deed->completed_at && before != OW_STATE_CANCELLED &&
                    before != OW_STATE_SUPERSEDED && before != OW_STATE_ABANDONED,
                deed, "2. only what failed or was denied is reopened");
        require(world, !is_overtaken(world, deed), deed, "1. what is overtaken is not reopened");
        deed->approved_plan = deed->plan == plan ? deed->approved_plan : NULL;
        for (size_t step = 0; step < STEPS && deed->plan->route_names != plan->route_names; step++)
            deed->steps[step].throttled_by = deed->steps[step].refused_by =
                0; /* Denials are judged apart. */
        deed->plan = plan;
        deed->released = false;
    }
}

void referee_watches(struct world *world)
{
    for (const struct request *late = world->requests;
         late < world->requests + world->request_count; late++) {
        const struct deed *newest = NULL;
        for (const struct deed *deed = late->deed + 1;
             deed < world->store.deeds + world->store.deed_count; deed++)
            if (deed->wish.subject == late->deed->wish.subject &&
                (deed->standing.marks & OW_MARK_TOUCHED))
                newest = deed;
        const struct ow_intent *intent = &world->current_plan->intent;
        if (!newest || !newest->completed_at || intent->per_subject != OW_PER_SUBJECT_LATEST ||
            !intent->check.kind || late->route->contract.kind != OW_CONTRACT_NATURAL ||
            late->is_pending || newest->released || world->store.restoration.at ||
            late->deed->operation->facts.is_pruned)
            continue;
        /* One that skipped every step overtakes nothing, so an operator may go on with the older.
         */
        if (!newest->has_sent && late->deed->completed_at > newest->completed_at)
            continue;
        require(world, newest->checked_at >= late->commit_at, newest,
                "5. a version is checked after an older one's request has landed");
    }
}
