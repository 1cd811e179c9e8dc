#include "doors/mcp/wrap/passthrough.h"

#include "base/json.h"
#include "doors/mcp/wrap/calls.h"
#include "doors/mcp/wrap/catalog.h"
#include "doors/mcp/wrap/flight.h"

static const char no_client[] = "the client has left";

struct ow_passthrough {
    struct ow_wrapper *wrapper;
    json_t *requests;  /* The client's, by key: {method, has_cursor, task?}. */
    json_t *questions; /* The server's: from the key that the client sees to the server's own. */
    size_t deaths;
};

struct ow_passthrough *ow_passthrough_new(struct ow_wrapper *wrapper)
{
    struct ow_passthrough *passthrough = ow_alloc(1, sizeof *passthrough);
    *passthrough = (struct ow_passthrough){wrapper, json_object(), json_object(), 0};
    return passthrough;
}

void ow_passthrough_free(struct ow_passthrough *passthrough)
{
    json_decref(passthrough->requests);
    json_decref(passthrough->questions);
    free(passthrough);
}

bool ow_passthrough_is_busy(const struct ow_passthrough *passthrough)
{
    return json_object_size(passthrough->requests) > 0;
}

static struct ow_text edited(const struct ow_rpc_message *message, const char *const *path,
                             struct ow_span value)
{
    struct ow_text text = {0};
    ow_text_add_edited(&text, message->whole, path, value);
    return text;
}

static struct ow_text unreadable(const char *key, const char *whose, const char *flaw)
{
    char *sentence = ow_format("onceward cannot pass on the %s's response: %s", whose, flaw);
    struct ow_text error = ow_rpc_error(key, OW_RPC_INTERNAL_ERROR, sentence, NULL);
    free(sentence);
    return error;
}

static void answer_question(struct ow_passthrough *passthrough,
                            const struct ow_rpc_message *response)
{
    const char *key = response->key ? ow_json_text(passthrough->questions, response->key) : NULL;
    if (!key)
        return;
    ow_link_send(passthrough->wrapper->link,
                 response->flaw ? unreadable(key, "client", response->flaw)
                                : edited(response, OW_PATH("id"), ow_span_of(key)));
    json_object_del(passthrough->questions, response->key);
}

static void remember(struct ow_passthrough *passthrough, const struct ow_rpc_message *request)
{
    bool is_list = ow_same(request->method, "tools/list");
    struct ow_span cursor =
        is_list ? ow_span_member(request->params, "cursor") : (struct ow_span){0};
    char *task = ow_starts_with(request->method, "tasks/")
                     ? ow_rpc_key(ow_span_member(request->params, "taskId"))
                     : NULL;
    json_object_set_new(passthrough->requests, request->key,
                        json_pack("{ss sb ss*}", "method", request->method, "has_cursor",
                                  cursor.bytes && !ow_span_is(cursor, "null"), "task", task));
    free(task);
}

void ow_passthrough_from_client(struct ow_passthrough *passthrough,
                                const struct ow_rpc_message *message)
{
    if (message->kind == OW_RPC_RESPONSE) {
        answer_question(passthrough, message);
        return;
    }
    char *cancelled = ow_mcp_cancelled_key(message);
    /* A list that comes all the same must still get our additions. */
    if (cancelled &&
        !ow_same(ow_json_text(json_object_get(passthrough->requests, cancelled), "method"),
                 "tools/list"))
        json_object_del(passthrough->requests, cancelled);
    free(cancelled);
    if (message->kind == OW_RPC_REQUEST)
        remember(passthrough, message);
    ow_link_pass(passthrough->wrapper->link, message);
}

static void pass_response(struct ow_passthrough *passthrough, const struct ow_rpc_message *response)
{
    struct ow_wrapper *wrapper = passthrough->wrapper;
    const json_t *request =
        response->key ? json_object_get(passthrough->requests, response->key) : NULL;
    const char *method = ow_json_text(request, "method");
    const char *task = ow_json_text(request, "task");
    if (response->flaw) {
        if (request)
            ow_pipe_send(wrapper->client, unreadable(response->key, "server", response->flaw));
    } else if (ow_same(method, "tools/list") && ow_span_is_object(response->result)) {
        struct ow_text result =
            ow_catalog_extend(wrapper->catalog, response->result,
                              !json_is_true(json_object_get(request, "has_cursor")));
        ow_pipe_send(wrapper->client,
                     edited(response, OW_PATH("result"), ow_span_of_text(&result)));
        ow_text_free(&result);
    } else {
        ow_pipe_write(wrapper->client, response->whole);
        if (task)
            ow_flights_hear_of_task(wrapper, task, method, response);
    }
    if (request)
        json_object_del(passthrough->requests, response->key);
}

/* A new life counts its ids from the start, and must not get an answer meant for an earlier one.
 * The caller frees it. */
static char *key_for_client(const struct ow_passthrough *passthrough, const char *key)
{
    if (passthrough->deaths == 0)
        return ow_copy(key);
    bool is_text = *key == '"';
    return ow_format("\"onceward-%zu-%s%s", passthrough->deaths, is_text ? key + 1 : key,
                     is_text ? "" : "#\"");
}

static void pass_question(struct ow_passthrough *passthrough, const struct ow_rpc_message *question)
{
    struct ow_wrapper *wrapper = passthrough->wrapper;
    if (wrapper->is_leaving) {
        ow_link_send(wrapper->link,
                     ow_rpc_error(question->key, OW_RPC_INTERNAL_ERROR, no_client, NULL));
        return;
    }
    char *key = key_for_client(passthrough, question->key);
    ow_json_set_text(passthrough->questions, key, question->key);
    ow_pipe_send(wrapper->client, edited(question, OW_PATH("id"), ow_span_of(key)));
    free(key);
    if (!ow_same(question->method, "ping"))
        ow_calls_restart_clocks(wrapper);
}

void ow_passthrough_from_server(struct ow_passthrough *passthrough,
                                const struct ow_rpc_message *message)
{
    char *cancelled = ow_mcp_cancelled_key(message);
    char *question = cancelled ? key_for_client(passthrough, cancelled) : NULL;
    if (message->kind == OW_RPC_RESPONSE)
        pass_response(passthrough, message);
    else if (message->kind == OW_RPC_REQUEST)
        pass_question(passthrough, message);
    else if (question && json_object_del(passthrough->questions, question) == 0)
        ow_pipe_send(passthrough->wrapper->client,
                     edited(message, OW_PATH("params", "requestId"), ow_span_of(question)));
    else
        ow_pipe_write(passthrough->wrapper->client, message->whole);
    free(question);
    free(cancelled);
}

void ow_passthrough_lose_questions(struct ow_passthrough *passthrough, const char *why)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (passthrough->questions, key, value)
        ow_pipe_send(passthrough->wrapper->client,
                     ow_rpc_request(NULL, "notifications/cancelled",
                                    json_pack("{so ss}", "requestId",
                                              ow_span_parse(ow_span_of(key)), "reason", why)));
    json_object_clear(passthrough->questions);
    passthrough->deaths++;
}

void ow_passthrough_lose_requests(struct ow_passthrough *passthrough, const char *why)
{
    struct ow_pipe *client = passthrough->wrapper->client;
    char *sentence =
        ow_format("%s, and this request has no answer; onceward has not repeated it", why);
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (passthrough->requests, key, value)
        ow_pipe_send(client, ow_rpc_error(key, OW_RPC_INTERNAL_ERROR, sentence, NULL));
    json_object_clear(passthrough->requests);
    free(sentence);
}

void ow_passthrough_lose_client(struct ow_passthrough *passthrough)
{
    const char *seen_as = NULL;
    const json_t *key = NULL;
    json_object_foreach (passthrough->questions, seen_as, key)
        ow_link_send(passthrough->wrapper->link,
                     ow_rpc_error(json_string_value(key), OW_RPC_INTERNAL_ERROR, no_client, NULL));
    json_object_clear(passthrough->questions);
}
