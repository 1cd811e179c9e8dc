#include "doors/api/handlers.h"

#include "base/asset.h"
#include "base/json.h"
#include "base/log.h"
#include "doors/api/metrics.h"
#include "doors/problem.h"

extern const struct ow_asset ow_doors_assets[];

/* Answers the exchange if the reply is a refusal. */
static bool refused(struct ow_exchange *exchange, const struct ow_reply *reply)
{
    if (reply->err->code == OW_UNAVAILABLE)
        OW_REPORT_ERROR("refused a request: %s", reply->err->message);
    if (reply->err->code != OW_OK)
        ow_exchange_answer_problem(exchange, ow_problem_from_reply(reply));
    return reply->err->code != OW_OK;
}

static void answer(struct ow_exchange *exchange, int status, const struct ow_reply *reply)
{
    json_t *document = ow_reply_to_json(reply);
    ow_exchange_answer_json(exchange, status, document);
    json_decref(document);
}

static void on_outcome(void *exchange, const struct ow_reply *reply)
{
    if (refused(exchange, reply))
        return;
    const struct ow_facts *facts = &reply->operation->facts;
    answer(exchange,
           facts->complete && !facts->has_lapsed      ? OW_HTTP_OK
           : ow_state_is_ended(ow_facts_state(facts)) ? OW_HTTP_FAILED_DEPENDENCY
                                                      : OW_HTTP_ACCEPTED,
           reply);
}

void ow_api_answer(void *exchange, const struct ow_reply *reply)
{
    if (!refused(exchange, reply))
        answer(exchange, OW_HTTP_OK, reply);
}

static void on_measures(void *exchange, const struct ow_reply *reply)
{
    if (refused(exchange, reply))
        return;
    struct ow_text text = {0};
    ow_text_add_metrics(&text, reply->document);
    ow_exchange_answer(exchange, OW_HTTP_OK, OW_METRICS_TYPE, text.bytes, text.length);
    ow_text_free(&text);
}

static struct ow_listener listener_for(const struct ow_api_request *request,
                                       void (*reply)(void *exchange, const struct ow_reply *reply))
{
    return (struct ow_listener){.reply = reply,
                                .context = request->exchange,
                                .wait_ms = request->input.wait_ms,
                                .trace = request->trace};
}

static struct ow_reference reference_in(const struct ow_input *input)
{
    return (struct ow_reference){.caller = ow_json_text(input->query, "caller"), .id = input->id};
}

void ow_api_submit(const struct ow_api_request *request)
{
    const struct ow_input *input = &request->input;
    bool is_dry = ow_same(ow_json_text(input->query, "dry_run"), "true");
    struct ow_listener listener = listener_for(request, is_dry ? ow_api_answer : on_outcome);
    if (is_dry)
        ow_engine_dry_run(request->engine, &request->actor, input->id, input->body, &listener);
    else
        ow_engine_submit(request->engine, &request->actor, input->id, input->body, &listener);
}

void ow_api_choose_id(const struct ow_api_request *request)
{
    struct ow_listener listener = listener_for(request, ow_api_answer);
    ow_engine_choose_id(request->engine, &request->actor, request->input.body, &listener);
}

void ow_api_put_file(const struct ow_api_request *request)
{
    struct ow_listener listener = listener_for(request, ow_api_answer);
    ow_engine_put_file(request->engine, &request->actor, request->input.id, &request->input.bytes,
                       &listener);
}

void ow_api_act(const struct ow_api_request *request)
{
    struct ow_listener listener = listener_for(request, on_outcome);
    struct ow_reference reference = reference_in(&request->input);
    ow_engine_act(request->engine, &request->actor, &reference, request->last_segment,
                  request->input.body, &listener);
}

void ow_api_read(const struct ow_api_request *request)
{
    struct ow_listener listener =
        listener_for(request, request->view == ow_view_census ? on_measures : ow_api_answer);
    struct ow_reference reference = reference_in(&request->input);
    ow_engine_read(request->engine, &request->actor, request->view, &reference,
                   request->input.query, &listener);
}

/* The page goes inside JSON, so that no browser takes it for one of this origin. */
void ow_api_preview(const struct ow_api_request *request)
{
    struct ow_listener listener = listener_for(request, ow_api_answer);
    struct ow_reference reference = reference_in(&request->input);
    ow_engine_preview(request->engine, &request->actor, &reference, &listener);
}

void ow_api_reset(const struct ow_api_request *request)
{
    struct ow_listener listener = listener_for(request, ow_api_answer);
    ow_engine_reset(request->engine, &request->actor, ow_same(request->last_segment, "adopt"),
                    request->input.body, &listener);
}

void ow_api_find(const struct ow_api_request *request)
{
    struct ow_listener listener = listener_for(request, ow_api_answer);
    ow_engine_find(request->engine, &request->actor, request->input.body, &listener);
}

void ow_api_openapi(const struct ow_api_request *request)
{
    const struct ow_asset *document = ow_asset_find(ow_doors_assets, "openapi.json");
    ow_exchange_answer(request->exchange, OW_HTTP_OK, "application/json", document->text,
                       document->length);
}

void ow_api_session(const struct ow_api_request *request)
{
    json_t *roles = json_array();
    for (size_t bit = 0; ow_role_names[bit]; bit++)
        if (request->actor.roles & 1U << bit)
            json_array_append_new(roles, json_string(ow_role_names[bit]));
    json_t *session = json_pack("{ss so ss}", "caller", request->actor.caller, "roles", roles,
                                "release", ONCEWARD_VERSION);
    ow_exchange_answer_json(request->exchange, OW_HTTP_OK, session);
    json_decref(session);
}
