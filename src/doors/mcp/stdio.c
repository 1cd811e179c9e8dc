#include "doors/mcp/stdio.h"

#include "article/site/server.h"
#include "base/descriptors.h"
#include "base/signals.h"
#include "doors/mcp/server.h"
#include "routes/mcp/protocol/pipe.h"

struct session {
    struct event_base *loop;
    struct ow_engine *engine;
    struct ow_mcp_server *server;
    struct ow_mcp_sender sender;
    struct ow_pipe *client;
    size_t unanswered;
    bool has_left;
    bool is_stopping;
    bool has_stopped;
    bool is_signalled;
};

static void end_loop(void *context, bool has_left)
{
    (void)has_left;
    event_base_loopexit(((struct session *)context)->loop, NULL);
}

static void on_stopped(void *context)
{
    struct session *session = context;
    session->has_stopped = true;
    if (session->is_signalled)
        end_loop(session, false);
    else
        ow_pipe_after_writing(session->client, end_loop, session);
}

static void stop(struct session *session)
{
    if (!session->is_stopping)
        ow_engine_stop(session->engine, on_stopped, session);
    session->is_stopping = true;
}

static void notify(void *context, struct ow_text message)
{
    ow_pipe_send(((struct session *)context)->client, message);
}

static void respond(void *context, struct ow_mcp_response response)
{
    struct session *session = context;
    if (response.message.bytes)
        ow_pipe_send(session->client, response.message);
    if (response.sent)
        ow_pipe_after_writing(session->client, response.sent, response.context);
    if (--session->unanswered == 0 && session->has_left)
        stop(session);
}

static bool has_client(void *context)
{
    return !((const struct session *)context)->has_left;
}

static void take(void *context, const struct ow_rpc_message *message)
{
    struct session *session = context;
    bool needs_answer =
        message->kind == OW_RPC_REQUEST || (message->flaw && message->kind != OW_RPC_RESPONSE);
    if (session->has_stopped)
        return;
    session->unanswered += needs_answer;
    if (needs_answer)
        ow_mcp_answer(session->server, &session->sender, message,
                      &(struct ow_mcp_channel){notify, respond, has_client, session});
    else
        ow_mcp_hear(session->server, &session->sender, message);
}

/* It may still be reading, as in a shell's pipeline, so what it has asked is answered. */
static void lose_client(void *context)
{
    struct session *session = context;
    session->has_left = true;
    ow_mcp_notice_departures(session->server);
    if (session->unanswered == 0)
        stop(session);
}

static void on_signal(void *context)
{
    struct session *session = context;
    session->is_signalled = true;
    if (session->has_stopped)
        end_loop(session, false);
    lose_client(session);
    stop(session);
}

static void run(struct session *session, const struct ow_config *config)
{
    struct ow_signals *signals = ow_signals_watch(session->loop, on_signal, session);
    struct ow_site_server **sites =
        (struct ow_site_server **)ow_alloc(config->destination_count, sizeof(void *));
    for (size_t i = 0; i < config->destination_count; i++)
        if (config->destinations[i].serves.folder)
            sites[i] = ow_site_server_start(session->loop, &config->destinations[i].serves);

    event_base_dispatch(session->loop);

    for (size_t i = 0; i < config->destination_count; i++)
        ow_site_server_free(sites[i]);
    free((void *)sites);
    ow_signals_free(signals);
}

enum ow_code ow_mcp_serve_stdio(const struct ow_config *config, const char *program,
                                const char *caller, int64_t answer_within_ms, struct ow_error *err)
{
    struct session session = {.loop = ow_pipe_loop_new(), .sender = {{caller, 0}, "stdio"}};
    const struct ow_engine_options engine = {
        .config = config, .program = program, .finishes_own = true};
    ow_raise_descriptor_limit(); /* Or one stalled destination could take them all. */
    enum ow_code code = ow_engine_open(session.loop, &engine, &session.engine, err);
    if (code == OW_OK) {
        session.server = ow_mcp_server_new(
            &(struct ow_mcp_options){session.loop, session.engine, config, answer_within_ms, true});
        session.client = ow_pipe_of_process(session.loop, ow_mcp_bytes_max(&config->limits), take,
                                            lose_client, &session);
        run(&session, config);
    }
    ow_pipe_free(session.client);
    ow_mcp_server_free(session.server);
    ow_engine_close(session.engine);
    event_base_free(session.loop);
    return code;
}
