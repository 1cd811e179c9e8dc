/* What is judged of the holds on an assistant's tool calls. The referee knows what each client was
 * told, and who still waits, without the evidence. */
#include "referee.h"

static bool is_awaited(const struct world *world, const struct deed *deed)
{
    for (const struct task *task = world->tasks; task < world->tasks + world->task_count; task++)
        if (task->deed == deed && (task->kind == TASK_CLIENT || task->kind == TASK_NOTE))
            return true;
    return false;
}

/* A wrapped call's client has heard only what is still true. A record may move on by itself. */
static bool is_heard(const struct world *world, const struct deed *deed)
{
    unsigned told = deed->told & ~(1U << OW_STATE_IN_FLIGHT);
    return world->relays ? told >> deed->standing.state & 1 : told != 0;
}

static bool is_beside(const struct deed *earlier, const struct wish *wish)
{
    enum ow_state state = earlier->standing.state;
    return earlier->wish.caller == wish->caller && earlier->wish.subject == wish->subject &&
           (!ow_state_is_ended(state) || state == OW_STATE_ABANDONED);
}

static void judge_call(struct world *world, const struct deed *deed, struct deed *earlier)
{
    enum ow_state state = earlier->standing.state;
    bool is_identical = earlier->wish.version == deed->wish.version;
    bool is_recent =
        earlier->sent_at && world->now < earlier->sent_at + world->rules.hold_window_ms;
    bool has_error = earlier->answered == earlier->operation->facts.attempt_count;
    if (!world->rules.is_strict && deed->wish.distinct_from >> (earlier - world->store.deeds) & 1) {
        earlier->was_named = true;
        return;
    }
    if ((earlier->was_named && !is_identical) || earlier->misled || earlier->is_restored ||
        (!world->relays && is_identical))
        return;
    require(world,
            has_error || earlier->released || !ow_facts_first_doubt(&earlier->operation->facts),
            deed, "1. doubt does not wear off, and abandoning it lifts no hold");
    if (state != OW_STATE_ABANDONED && (is_recent || world->rules.is_strict)) {
        require(world, state != OW_STATE_UNKNOWN || (has_error && !is_identical), deed,
                "1. a call is held while an earlier one's outcome is unknown");
        require(world, is_heard(world, earlier) || (is_awaited(world, earlier) && !is_identical),
                deed, "1. a call is not sent while the client has not heard of an earlier one");
    }
}

void referee_call(struct world *world, const struct deed *deed)
{
    if (!world->relays && (deed->wish.subject || !deed->plan->intent.holds_repeats))
        return;
    for (struct deed *earlier = world->store.deeds; earlier < deed; earlier++)
        if (is_beside(earlier, &deed->wish))
            judge_call(world, deed, earlier);
}

void referee_call_is_held(struct world *world, const struct wish *wish)
{
    bool has_cause = false;
    for (size_t i = 0; i < world->store.deed_count; i++) {
        const struct deed *earlier = &world->store.deeds[i];
        bool is_settled = earlier->completed_at &&
                          earlier->operation->facts.hearing == OW_HEARING_HEARD &&
                          world->now >= earlier->completed_at + world->rules.repeat_window_ms;
        has_cause = has_cause || (is_beside(earlier, wish) && !is_settled);
    }
    require(world, has_cause, NULL,
            "a call is held only by one that is running, unknown or unheard");
}
