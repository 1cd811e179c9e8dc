/* A server that is started for the one call, and dismissed after it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/platform.h"
#include "routes/mcp/peer.h"
#include "routes/mcp/way.h"

enum { LEAVE_WITHIN_MS = 500, ERRORS_READ_BYTES = 16 << 10 };

struct session {
    struct ow_mcp_way way;
    struct ow_peer *peer;
    int errors; /* A file in memory. */
    enum ow_mcp_stage stage;
    bool is_answered;
};

static void enter(struct session *session, enum ow_mcp_stage stage)
{
    bool is_modern = session->stage == OW_MCP_DISCOVERING || stage == OW_MCP_DISCOVERING;
    if (stage == OW_MCP_CALLING) {
        if (!ow_trip_is_in_time(session->way.trip))
            return;
        session->way.trip->answer.ending = OW_NO_ANSWER;
    }
    session->stage = stage;
    ow_pipe_send(ow_peer_pipe(session->peer),
                 ow_mcp_stage_request(&session->way, stage, is_modern));
}

static void take_response(struct session *session, const struct ow_rpc_message *response)
{
    if (session->stage == OW_MCP_CALLING) {
        session->is_answered = true;
        ow_mcp_take_response(&session->way, response);
        ow_peer_dismiss(session->peer, LEAVE_WITHIN_MS);
    } else if (ow_span_is_object(response->result)) {
        if (session->stage == OW_MCP_GREETING)
            ow_pipe_send(ow_peer_pipe(session->peer),
                         ow_rpc_request(NULL, "notifications/initialized", NULL));
        enter(session, OW_MCP_CALLING);
    } else if (session->stage == OW_MCP_GREETING) {
        enter(session, OW_MCP_DISCOVERING);
    } else {
        session->is_answered = true;
        ow_mcp_take_refusal(&session->way, response);
    }
}

static void take(void *context, const struct ow_rpc_message *message)
{
    struct session *session = context;
    if (session->is_answered)
        return;
    if (ow_mcp_stage_is_answered(session->stage, message))
        take_response(session, message);
    else if (message->kind == OW_RPC_REQUEST && message->key)
        ow_pipe_send(ow_peer_pipe(session->peer),
                     ow_same(message->method, "ping")
                         ? ow_rpc_result(message->key, json_object())
                         : ow_rpc_error(message->key, OW_RPC_NO_SUCH_METHOD,
                                        "onceward has nobody to put this question to", NULL));
}

static void on_ended(void *context, const char *how)
{
    const struct session *session = context;
    struct ow_trip *trip = session->way.trip;
    if (session->is_answered) {
        ow_trip_finish(trip);
        return;
    }
    char errors[ERRORS_READ_BYTES];
    ssize_t count = pread(session->errors, errors, sizeof errors, 0);
    if (count > 0)
        ow_text_add_bytes(&trip->answer.remark, errors, (size_t)count);
    ow_trip_give_up(trip, "the server %s before %s", how,
                    session->stage == OW_MCP_CALLING ? "it answered" : "it was ready");
}

static void stop(struct ow_mcp_way *way)
{
    struct session *session = (struct session *)way;
    ow_peer_free(session->peer);
    if (session->errors >= 0)
        close(session->errors);
    free(session);
}

/* To probe it is to ask whether its program could be run. */
static void probe(struct ow_trip *trip, const struct ow_request *request)
{
    (void)ow_exec_transport.start(trip, request);
}

struct ow_mcp_way *ow_mcp_over_stdio(const struct ow_mcp_way *common,
                                     const struct ow_request *request)
{
    struct ow_trip *trip = common->trip;
    struct session *session = ow_alloc(1, sizeof *session);
    *session = (struct session){.way = *common, .errors = ow_memory_file_make()};
    session->way.stop = stop;
    const struct ow_peer_options options = {.fields = request->fields,
                                            .folder = request->call->folder,
                                            .key = request->key,
                                            .errors = session->errors,
                                            .bytes_max = trip->answer_bytes_max,
                                            .take = take,
                                            .ended = on_ended,
                                            .context = session};
    struct ow_error err;
    if (session->errors < 0)
        ow_trip_give_up(trip, "cannot start the server: %s", strerror(errno));
    else if (request->purpose == OW_TO_PROBE)
        probe(trip, request);
    else if (ow_peer_start(trip->loop, &options, &session->peer, &err) != OW_OK)
        ow_trip_give_up(trip, "%s", err.message);
    else
        enter(session, OW_MCP_GREETING);
    return &session->way;
}
