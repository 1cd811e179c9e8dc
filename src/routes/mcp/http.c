/* A server behind Streamable HTTP. Each message is an exchange of the `http` transport. */
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "routes/headers.h"
#include "routes/mcp/protocol/events.h"
#include "routes/mcp/way.h"

enum { LEAVE_WITHIN_MS = 1000 };

/* Freed once it is both stopped and not posting. */
struct session {
    struct ow_mcp_way way; /* Its trip is NULL once stopped. */
    struct ow_routes *routes;
    struct ow_call call;
    enum ow_purpose purpose;
    json_t *request; /* {method, url, headers, auth?}. */
    enum ow_mcp_stage stage;
    bool is_modern;
    bool has_id; /* The server keeps a session for us. */
    bool is_notifying;
    bool is_leaving;
    bool is_posting;
    struct ow_answer last; /* What the latest post got. */
    char *failure;
};

static void set_header(struct session *session, const char *name, const char *value)
{
    ow_json_set_text(json_object_get(session->request, "headers"), name, value);
}

static void keep_answer(void *context, const struct ow_answer *answer)
{
    struct session *session = context;
    ow_answer_free(&session->last);
    free(session->failure);
    session->last = (struct ow_answer){
        .ending = answer->ending, .status = answer->status, .verdict = answer->verdict};
    ow_text_add(&session->last.headers, ow_text_string(&answer->headers));
    ow_text_add(&session->last.body, ow_text_string(&answer->body));
    session->failure = ow_answer_failure(answer);
}

static void release(void *context)
{
    struct session *session = context;
    session->is_posting = false;
    if (session->way.trip)
        return;
    ow_answer_free(&session->last);
    json_decref(session->request);
    free(session->failure);
    free(session);
}

static void go_on(void *context);

static void ask(struct session *session, enum ow_purpose purpose, int64_t deadline_at)
{
    static const struct ow_answer_reader reader = {keep_answer, go_on, release};
    session->is_posting = true;
    ow_exchange_start(session->routes,
                      &(struct ow_request){.purpose = purpose,
                                           .call = &session->call,
                                           .fields = session->request,
                                           .deadline_at = deadline_at},
                      &reader, session);
}

/* Takes `body`. */
static void post(struct session *session, enum ow_purpose purpose, struct ow_text body)
{
    ow_json_set_text(session->request, "body", body.bytes);
    ow_text_free(&body);
    ask(session, purpose, session->way.trip->deadline_at);
}

/* The trip's answer is final. A session whose call may still run is left to expire, since its end
 * could stop the tool halfway. */
static void leave(struct session *session)
{
    struct ow_trip *trip = session->way.trip;
    if (!session->has_id || trip->answer.ending == OW_NO_ANSWER) {
        ow_trip_finish(trip);
        return;
    }
    session->is_leaving = true;
    ow_json_set_text(session->request, "method", "DELETE");
    json_object_del(session->request, "body");
    json_object_del(json_object_get(session->request, "headers"), "Content-Type");
    ask(session, OW_TO_READ, ow_earlier(trip->deadline_at, ow_now() + LEAVE_WITHIN_MS));
}

static void enter(struct session *session, enum ow_mcp_stage stage)
{
    bool is_call = stage == OW_MCP_CALLING;
    session->stage = stage;
    session->is_modern |= stage == OW_MCP_DISCOVERING;
    if (session->is_modern) {
        set_header(session, "MCP-Protocol-Version", OW_MCP_MODERN);
        set_header(session, "Mcp-Method", ow_mcp_stage_method(stage));
        set_header(session, "Mcp-Name", is_call ? ow_json_text(session->way.params, "name") : NULL);
    }
    if (is_call)
        session->way.trip->answer.ending = OW_NO_ANSWER;
    post(session, is_call ? session->purpose : OW_TO_READ,
         ow_mcp_stage_request(&session->way, stage, session->is_modern));
}

/* The body is the response, or a stream of events with it. `*response` borrows from `data`. */
static bool find_response(const struct session *session, struct ow_text *data,
                          struct ow_rpc_message *response)
{
    const char *at = ow_text_string(&session->last.body);
    bool is_stream = at[strspn(at, " \t\r\n")] != '{';
    while (*at) {
        struct ow_event event = {0};
        if (is_stream)
            ow_event_read(&at, &event);
        else
            ow_text_add(&event.data, at);
        ow_text_free(data);
        *data = event.data;
        *response = ow_rpc_read(ow_span_of_text(data));
        if (ow_mcp_stage_is_answered(session->stage, response))
            return true;
        ow_rpc_message_free(response);
        if (!is_stream)
            break;
    }
    return false;
}

static void take_greeting(struct session *session, const struct ow_rpc_message *response)
{
    json_t *id = ow_headers_get(&session->last.headers, "mcp-session-id");
    char *version = ow_mcp_agreed_version(response);
    set_header(session, "Mcp-Session-Id", json_string_value(id));
    set_header(session, "MCP-Protocol-Version", version);
    session->has_id = id != NULL;
    json_decref(id);
    free(version);
    session->is_notifying = true;
    post(session, OW_TO_READ, ow_rpc_request(NULL, "notifications/initialized", NULL));
}

/* A denial is an answer at any stage, so that no other route is tried to get around it. */
static void take_failure(struct session *session)
{
    const struct ow_answer *last = &session->last;
    struct ow_answer *answer = &session->way.trip->answer;
    bool is_call = session->stage == OW_MCP_CALLING;
    if (last->ending == OW_NOTHING_LEFT) {
        answer->ending = OW_NOTHING_LEFT;
        answer->is_denied = last->verdict == OW_VERDICT_DENIED;
        ow_text_add(&answer->headers, ow_text_string(&last->headers));
    } else if (last->verdict == OW_VERDICT_DENIED || last->verdict == OW_VERDICT_THROTTLED) {
        answer->ending = OW_WHOLE;
        answer->status = last->status;
        ow_text_add(&answer->headers, ow_text_string(&last->headers));
    } else if (is_call && last->verdict == OW_VERDICT_REJECTED) {
        answer->ending = OW_WHOLE;
        answer->status = OW_TOOL_REFUSED;
    }
    ow_text_add(&answer->trouble, last->verdict == OW_VERDICT_APPLIED
                                      ? "the answer holds no MCP response"
                                      : session->failure);
    leave(session);
}

/* A server may end a session at any time, even while the tool runs, so the call's 404 proves
 * nothing. The next attempt starts a new session. A read gets no status: it would mean "absent". */
static void take_expiry(const struct session *session)
{
    struct ow_trip *trip = session->way.trip;
    if (!session->is_notifying && session->purpose != OW_TO_READ) {
        trip->answer.ending = OW_WHOLE;
        trip->answer.status = OW_MCP_SESSION_ENDED;
    }
    ow_trip_give_up(trip, "the server ended the session %s",
                    session->is_notifying ? "before the call" : "and did not answer the call");
}

/* Only a success or a plain refusal speaks for the tool: after a 5xx, no words prove anything. */
static bool is_believed(const struct session *session)
{
    const struct ow_answer *last = &session->last;
    if (session->stage == OW_MCP_CALLING)
        return last->status / 100 == 2 || last->verdict == OW_VERDICT_REJECTED;
    return last->verdict != OW_VERDICT_DENIED && last->verdict != OW_VERDICT_THROTTLED;
}

static void take_answer(struct session *session)
{
    struct ow_text data = {0};
    struct ow_rpc_message response;
    enum ow_verdict verdict = session->last.verdict;
    bool has_response = is_believed(session) && find_response(session, &data, &response);
    bool is_accepted = has_response && ow_span_is_object(response.result);
    if (has_response && session->stage == OW_MCP_CALLING) {
        ow_mcp_take_response(&session->way, &response);
        leave(session);
    } else if (is_accepted && session->stage == OW_MCP_GREETING) {
        take_greeting(session, &response);
    } else if (is_accepted) {
        enter(session, OW_MCP_CALLING);
    } else if (session->stage == OW_MCP_GREETING &&
               (has_response || verdict == OW_VERDICT_REJECTED)) {
        enter(session, OW_MCP_DISCOVERING);
    } else if (has_response) {
        ow_mcp_take_refusal(&session->way, &response);
    } else {
        take_failure(session);
    }
    if (has_response)
        ow_rpc_message_free(&response);
    ow_text_free(&data);
}

static void go_on(void *context)
{
    struct session *session = context;
    struct ow_trip *trip = session->way.trip;
    release(session);
    if (!trip)
        return;
    if (session->purpose == OW_TO_PROBE) {
        trip->answer.ending = session->last.ending;
        ow_trip_give_up(trip, "%s", session->failure);
    } else if (session->is_leaving) {
        ow_trip_finish(trip);
    } else if (session->has_id && session->last.status == OW_MCP_SESSION_ENDED) {
        take_expiry(session);
    } else if (session->is_notifying) {
        session->is_notifying = false;
        enter(session, OW_MCP_CALLING);
    } else {
        take_answer(session);
    }
}

static void stop(struct ow_mcp_way *way)
{
    struct session *session = (struct session *)way;
    way->trip = NULL;
    if (!session->is_posting)
        release(session);
}

struct ow_mcp_way *ow_mcp_over_http(const struct ow_mcp_way *common,
                                    const struct ow_request *request)
{
    const json_t *headers = json_object_get(request->fields, "headers");
    struct session *session = ow_alloc(1, sizeof *session);
    *session = (struct session){
        .way = *common,
        .routes = common->trip->routes,
        .call = {.transport = OW_TRANSPORT_HTTP,
                 .timeout_ms = request->call->timeout_ms,
                 .ca_file = request->call->ca_file,
                 .client_cert = request->call->client_cert,
                 .client_key = request->call->client_key},
        .purpose = request->purpose,
        .request =
            json_pack("{ss ss so}", "method", "POST", "url", ow_json_text(request->fields, "url"),
                      "headers", headers ? json_deep_copy(headers) : json_object()),
    };
    session->way.stop = stop;
    json_object_set_new(session->request, "auth",
                        json_deep_copy(json_object_get(request->fields, "auth")));
    set_header(session, "Content-Type", "application/json");
    set_header(session, "Accept", "application/json, text/event-stream");
    if (request->purpose == OW_TO_PROBE)
        post(session, OW_TO_PROBE, (struct ow_text){0});
    else
        enter(session, OW_MCP_GREETING);
    return &session->way;
}
