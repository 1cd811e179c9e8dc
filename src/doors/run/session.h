/* The engine, for a door that asks it one thing at a time. */
#pragma once

#include "engine/engine.h"

/* What is kept of the latest reply. */
struct ow_run_session {
    struct event_base *loop;
    struct ow_engine *engine;
    int output_error; /* The errno of a write to our own outputs, or 0. */
    bool has_reply;
    struct ow_error err;
    json_t *document; /* The record, or the problem. NULL for a replay that needed no record. */
    struct ow_relayed_attempt attempt;
    struct ow_text answer;
    int64_t doubted_since_at; /* 0 unless it is open and in doubt. */
};

/* Give the engine this listener, and then await its reply. */
struct ow_listener ow_run_listener(struct ow_run_session *session);
enum ow_code ow_run_await(struct ow_run_session *session);

/* After any notice has had its first try. */
void ow_run_session_close(struct ow_run_session *session);
