/* Each handler puts one request to the engine, and turns its reply into the exchange's answer. */
#pragma once

#include "doors/api/input.h"
#include "engine/engine.h"
#include "http/exchange.h"

/* A request that was let in and could be read. All but `exchange` is borrowed by the handler. */
struct ow_api_request {
    struct ow_trace trace;
    struct ow_engine *engine;
    struct ow_exchange *exchange;
    struct ow_actor actor;
    const char *last_segment; /* Of the path. */
    ow_view *view;            /* To be read. */
    struct ow_input input;
};

void ow_api_submit(const struct ow_api_request *request);
void ow_api_choose_id(const struct ow_api_request *request);
void ow_api_put_file(const struct ow_api_request *request);
void ow_api_act(const struct ow_api_request *request);
void ow_api_read(const struct ow_api_request *request);
void ow_api_preview(const struct ow_api_request *request);
void ow_api_reset(const struct ow_api_request *request);
void ow_api_find(const struct ow_api_request *request);
void ow_api_openapi(const struct ow_api_request *request);
void ow_api_session(const struct ow_api_request *request);

/* calls.c */
void ow_api_ask_to_call(const struct ow_api_request *request);
void ow_api_report_call(const struct ow_api_request *request);

/* Answers with the reply's document or record, or with its problem. */
void ow_api_answer(void *exchange, const struct ow_reply *reply);
