/* One call of the client's: how it is answered, and what the engine is told of that. */
#pragma once

#include "doors/mcp/wrap/answers.h"

struct ow_wrap_call {
    TAILQ_ENTRY(ow_wrap_call) entry; /* In `waiting`, and then perhaps in `answered`. */
    size_t holders;                  /* That list, the engine, and an answer on its way out. */
    struct ow_wrapper *wrapper;
    struct ow_addressee addressee; /* The call owns its strings. */
    struct ow_tool_client *client;
    struct ow_text request; /* Until it is sent, or will not be. */
    char *progress_key;     /* May be NULL. */

    bool is_unsorted;         /* It waits for the catalog. */
    char *id;                 /* The operation that it waits for, once that is known. */
    struct ow_flight *flight; /* That operation's, if it is in this process. */
    struct event *clock;
    struct event *poll; /* May be NULL. */
    bool is_overdue;

    bool is_over;  /* Answered or cancelled. */
    bool has_task; /* Its client goes on waiting, by asking the server. */
    bool is_cancelled;
    bool is_stopped; /* By the user, and not by a time-out. */
    struct ow_told told;
    int64_t answered_at;
};

/* A waiting call, whose clock runs. */
struct ow_wrap_call *ow_wrap_call_new(struct ow_wrapper *wrapper,
                                      const struct ow_rpc_message *request, const char *tool);
void ow_wrap_call_release(struct ow_wrap_call *call);

void ow_wrap_call_restart_clock(struct ow_wrap_call *call);

/* Sends and frees `response`, which tells of an operation in `state`. */
void ow_wrap_call_respond(struct ow_wrap_call *call, struct ow_text response, enum ow_state state);
void ow_wrap_call_say_running(struct ow_wrap_call *call);

/* Ends a waiting call with no answer. */
void ow_wrap_call_drop(struct ow_wrap_call *call);

/* The waiting call with this key, one whose answer may have crossed its cancellation, or NULL. */
struct ow_wrap_call *ow_wrap_call_find(const struct ow_wrapper *wrapper, const char *key);

void ow_calls_free(struct ow_wrapper *wrapper);
