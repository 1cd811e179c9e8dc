#include "doors/mcp/wrap/call.h"

#include "base/clock.h"

enum { ANSWERED_MAX = 256 };

static void on_clock(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_wrap_call *call = context;
    call->is_overdue = true;
    if (call->id)
        ow_wrap_call_say_running(call);
}

void ow_wrap_call_restart_clock(struct ow_wrap_call *call)
{
    struct timeval limit = ow_timeval(call->wrapper->server->answer_within_ms);
    call->is_overdue = false;
    evtimer_add(call->clock, &limit);
}

struct ow_wrap_call *ow_wrap_call_new(struct ow_wrapper *wrapper,
                                      const struct ow_rpc_message *request, const char *tool)
{
    struct ow_wrap_call *call = ow_alloc(1, sizeof *call);
    *call = (struct ow_wrap_call){
        .holders = 1,
        .wrapper = wrapper,
        .addressee = {wrapper, ow_copy(request->key), ow_copy(tool), wrapper->is_modern, false},
        .client = ow_tool_client_new(wrapper->engine, 0),
        .progress_key = ow_mcp_progress_key(request->params),
        .clock = ow_must(evtimer_new(wrapper->loop, on_clock, call)),
    };
    ow_text_add_bytes(&call->request, request->whole.bytes, request->whole.length);
    TAILQ_INSERT_TAIL(&wrapper->waiting, call, entry);
    ow_wrap_call_restart_clock(call);
    return call;
}

void ow_wrap_call_release(struct ow_wrap_call *call)
{
    if (--call->holders > 0)
        return;
    if (call->poll)
        event_free(call->poll);
    event_free(call->clock);
    ow_tool_client_free(call->client);
    ow_text_free(&call->request);
    free((char *)call->addressee.key);
    free((char *)call->addressee.tool);
    free(call->progress_key);
    free(call->id);
    free(call);
}

static void end_waiting(struct ow_wrap_call *call)
{
    TAILQ_REMOVE(&call->wrapper->waiting, call, entry);
    call->is_over = true;
    evtimer_del(call->clock);
    if (call->poll)
        evtimer_del(call->poll);
    ow_wrapper_leave_if_done(call->wrapper);
}

void ow_wrap_call_drop(struct ow_wrap_call *call)
{
    end_waiting(call);
    ow_wrap_call_release(call);
}

static void forget_oldest(struct ow_wrapper *wrapper)
{
    struct ow_wrap_call *oldest = TAILQ_FIRST(&wrapper->answered);
    TAILQ_REMOVE(&wrapper->answered, oldest, entry);
    wrapper->answered_count--;
    ow_wrap_call_release(oldest);
}

static void on_written(void *context, bool has_left)
{
    struct ow_wrap_call *call = context;
    call->answered_at = ow_now();
    bool has_heard = has_left && !call->is_cancelled && !call->wrapper->is_leaving;
    if (has_heard && !call->has_task)
        ow_tool_client_note(call->client, &call->told);
    else if (!has_heard && call->wrapper->engine)
        ow_tool_client_note(call->client, NULL);
    ow_wrap_call_release(call);
}

void ow_wrap_call_respond(struct ow_wrap_call *call, struct ow_text response, enum ow_state state)
{
    struct ow_wrapper *wrapper = call->wrapper;
    end_waiting(call);
    call->told =
        (struct ow_told){state, state >= OW_STATE_SAVED && state <= OW_STATE_PUBLICLY_VERIFIED};
    call->holders++;
    TAILQ_INSERT_TAIL(&wrapper->answered, call, entry);
    if (++wrapper->answered_count > ANSWERED_MAX)
        forget_oldest(wrapper);
    ow_pipe_send(wrapper->client, response);
    ow_pipe_after_writing(wrapper->client, on_written, call);
}

void ow_wrap_call_say_running(struct ow_wrap_call *call)
{
    ow_wrap_call_respond(call, ow_tell_running(&call->addressee, call->id), OW_STATE_IN_FLIGHT);
}

struct ow_wrap_call *ow_wrap_call_find(const struct ow_wrapper *wrapper, const char *key)
{
    struct ow_wrap_call *call = NULL;
    TAILQ_FOREACH (call, &wrapper->waiting, entry) {
        if (ow_same(call->addressee.key, key))
            return call;
    }
    TAILQ_FOREACH (call, &wrapper->answered, entry) {
        if (ow_same(call->addressee.key, key) && ow_mcp_may_have_crossed(call->answered_at))
            return call;
    }
    return NULL;
}

void ow_calls_free(struct ow_wrapper *wrapper)
{
    while (wrapper->answered_count > 0)
        forget_oldest(wrapper);
}
