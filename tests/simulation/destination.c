#include "destination.h"

bool is_effect(const struct world *world, const struct request *request)
{
    return request->effect == request - world->requests + 1;
}

int effect_of(const struct world *world, const struct deed *deed, size_t step)
{
    for (size_t i = 0; i < world->request_count; i++) {
        const struct request *request = &world->requests[i];
        if (request->deed == deed && request->step == step && is_effect(world, request))
            return request->effect;
    }
    return 0;
}

bool is_pending(const struct world *world, const struct deed *deed, size_t step)
{
    for (size_t i = 0; i < world->task_count; i++) {
        const struct task *task = &world->tasks[i];
        if (task->kind == TASK_WRITE && task->deed == deed && world->now < task->deadline_at)
            return true;
    }
    for (size_t i = 0; i < world->request_count; i++) {
        const struct request *request = &world->requests[i];
        if (request->is_pending && request->deed == deed && request->step == step)
            return true;
    }
    return false;
}

json_t *result_for(int effect)
{
    return json_pack("{si}", "id", effect);
}

static bool repeats(const struct request *request, const struct request *effect)
{
    const struct ow_contract *now = &request->route->contract;
    const struct ow_contract *then = &effect->route->contract;
    if (now->kind != then->kind || now->kind == OW_CONTRACT_NONE)
        return false;
    if (now->kind == OW_CONTRACT_NATURAL)
        return request->deed == effect->deed && request->step == effect->step;
    return ow_same(request->key.text, effect->key.text) && ow_same(now->scope, then->scope) &&
           ow_same(now->fingerprint, then->fingerprint) &&
           request->commit_at < effect->commit_at + ow_earlier(now->lifetime_ms, then->lifetime_ms);
}

static void commit(struct world *world, struct request *request)
{
    request->is_pending = false;
    request->is_late = !request->deed->operation->facts.attempts[request->attempt - 1].is_out;
    for (size_t i = 0; i < world->request_count && !request->effect; i++)
        if (is_effect(world, &world->requests[i]) && repeats(request, &world->requests[i]))
            request->effect = world->requests[i].effect;
    if (!request->effect) {
        request->effect = (int)(request - world->requests) + 1;
        request->visible_at = request->commit_at;
        if (!request->is_disowned && strikes(world, FAULT_LOOKUP_LAGS))
            request->visible_at += pick_ms(world, world->slack_ms);
    }
    note(world, "the destination %s effect %d, for %s's %s",
         is_effect(world, request) ? "makes" : "has already made", request->effect,
         name_of(request->deed), step_names[request->step]);
}

void destination_advance(struct world *world, int64_t to_at)
{
    for (;;) {
        struct request *next = NULL;
        for (size_t i = 0; i < world->request_count; i++) {
            struct request *request = &world->requests[i];
            if (request->is_pending && request->commit_at <= (next ? next->commit_at - 1 : to_at))
                next = request;
        }
        world->now = ow_later(world->now, next ? next->commit_at : to_at);
        if (!next)
            return;
        commit(world, next);
    }
}

/* A key is only as good as the bound on delays: nothing comes after the shortest life of one. */
static int64_t late_commit_at(struct world *world, const struct task *task)
{
    int64_t at = task->due_at + pick_ms(world, world->slack_ms);
    if (task->request->route->contract.kind != OW_CONTRACT_KEY)
        return at;
    int64_t remembered_until_at = task->deed->steps[task->step].first_send_at + 11 * OW_SECOND_MS;
    return ow_earlier(at, ow_later(task->deadline_at, remembered_until_at));
}

static void take(struct world *world, struct task *task)
{
    const struct plan *plan = task->worker->plan;
    task->request = &world->requests[world->request_count++];
    *task->request = (struct request){
        .deed = task->deed,
        .step = task->step,
        .attempt = task->attempt,
        .route = &plan->routes[task->step][task->route],
        .place = plan->place,
        .commit_at = world->now + pick_ms(world, task->due_at - world->now),
        .is_pending = true,
    };
    if (task->request->route->contract.kind == OW_CONTRACT_KEY)
        task->request->key = ow_key_of(&task->deed->operation->identity, step_names[task->step]);
    world->tally->requests++;
}

/* Nothing can be known of such a request unless every plan can look for it. */
static bool can_be_found(const struct world *world, size_t step)
{
    for (size_t i = 0; i < PLANS; i++)
        if (!world->plans[i].steps[step].lookup || world->plans[i].place != 0)
            return false;
    return true;
}

static enum ow_verdict answer(struct world *world, struct task *task)
{
    if (strikes(world, FAULT_ROUTE_DOWN))
        return OW_VERDICT_NOT_SENT;
    task->deed->has_sent = true;
    if (strikes(world, FAULT_REQUEST_LOST))
        return OW_VERDICT_UNKNOWN;
    if (strikes(world, FAULT_DENIED))
        return OW_VERDICT_DENIED;
    if (strikes(world, FAULT_REJECTED))
        return OW_VERDICT_REJECTED;
    if (strikes(world, FAULT_THROTTLED)) {
        task->retry_after_ms = pick_ms(world, 20 * OW_SECOND_MS);
        return OW_VERDICT_THROTTLED;
    }
    take(world, task);
    if (strikes(world, FAULT_ANSWER_LOST))
        return OW_VERDICT_UNKNOWN;
    if (strikes(world, FAULT_LATE_COMMIT)) {

        task->request->commit_at = late_commit_at(world, task);
        return OW_VERDICT_UNKNOWN;
    }
    task->request->is_disowned = can_be_found(world, task->step) &&
                                 task->deed->steps[task->step].sends == 1 &&
                                 strikes(world, FAULT_REJECTED_BUT_APPLIED);
    return task->request->is_disowned ? OW_VERDICT_REJECTED : OW_VERDICT_APPLIED;
}

void destination_receive(struct world *world, struct task *task)
{
    require(world, world->request_count < REQUESTS_MAX, task->deed, "sending comes to an end");
    if (world->broken)
        return;
    task->due_at = world->now + pick_ms(world, task->deadline_at - world->now);
    task->verdict = answer(world, task);
}

void destination_hang_up(struct world *world, const struct task *task)
{
    struct request *request = task->request;
    if (!request || !request->is_pending)
        return;
    /* Nobody hears the rejection, so there is none. */
    request->is_disowned = false;
    /* A child works on without its parent. */
    if (request->route->call.transport == OW_TRANSPORT_HTTP)
        request->commit_at = ow_earlier(request->commit_at, world->now + world->slack_ms);
}

void destination_look(struct world *world, struct task *task)
{
    task->look.finding = strikes(world, FAULT_LOOKUP_FAILS)    ? OW_LOOKUP_FAILED
                         : strikes(world, FAULT_LOOKUP_DENIED) ? OW_LOOKUP_DENIED
                                                               : OW_LOOKUP_NO_MATCH;
    if (task->look.finding != OW_LOOKUP_NO_MATCH)
        return;
    for (size_t i = 0; i < world->request_count; i++) {
        const struct request *request = &world->requests[i];
        if (request->deed != task->deed || request->step != task->step ||
            !is_effect(world, request) || request->visible_at > world->now ||
            request->place != task->worker->plan->place)
            continue;
        if (!task->matches)
            task->matches = json_array();
        json_array_append_new(task->matches, result_for(request->effect));
        task->look.finding = OW_LOOKUP_FOUND;
    }
}

void destination_keep_time(struct world *world, int64_t jump_ms)
{
    for (struct request *it = world->requests; it < world->requests + world->request_count; it++) {
        it->commit_at += jump_ms;
        it->visible_at += jump_ms;
    }
}
