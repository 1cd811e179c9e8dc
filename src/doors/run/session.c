#include "doors/run/session.h"

#include "doors/problem.h"

static void forget_reply(struct ow_run_session *session)
{
    json_decref(session->document);
    ow_text_free(&session->answer);
    *session = (struct ow_run_session){
        .loop = session->loop, .engine = session->engine, .output_error = session->output_error};
}

static void on_reply(void *context, const struct ow_reply *reply)
{
    struct ow_run_session *session = context;
    const struct ow_facts *facts = reply->operation ? &reply->operation->facts : NULL;
    const struct ow_attempt *doubt =
        facts && ow_facts_open(facts) ? ow_facts_first_doubt(facts) : NULL;
    forget_reply(session);
    session->has_reply = true;
    session->err = *reply->err;
    session->attempt = reply->attempt;
    session->doubted_since_at = doubt ? doubt->ended_at : 0;
    if (reply->err->code != OW_OK)
        session->document = ow_problem_from_reply(reply);
    else if (facts || reply->document)
        session->document = ow_reply_to_json(reply);
    if (reply->answer && reply->answer->bytes)
        ow_text_add_bytes(&session->answer, reply->answer->bytes, reply->answer->length);
}

struct ow_listener ow_run_listener(struct ow_run_session *session)
{
    session->has_reply = false;
    return (struct ow_listener){.reply = on_reply, .context = session};
}

enum ow_code ow_run_await(struct ow_run_session *session)
{
    while (!session->has_reply)
        event_base_loop(session->loop, EVLOOP_ONCE);
    return session->err.code;
}

void ow_run_session_close(struct ow_run_session *session)
{
    while (session->engine && ow_engine_has_notices_out(session->engine))
        event_base_loop(session->loop, EVLOOP_ONCE);
    forget_reply(session);
    ow_engine_close(session->engine);
    event_base_free(session->loop);
}
