/* The holds on tool calls. A call has no id, and an assistant that has not heard how one ended
 * calls again: in the same words, in other ones, or through another tool. What tells such a retry
 * from a new action is whether the client has *heard* the earlier outcome.
 *
 * The evidence therefore records each call's client too. A call is `awaited` while a live process
 * holds its client's request, `heard` once an outcome has left for that client, and `unheard` if
 * the client cancelled, left, or got no outcome. Each process is one session, and what another is
 * `shown` counts only for that one. A new call is weighed against each earlier one that it
 * resembles, by the table in hearing.c, and the strongest ruling decides. */
#pragma once

#include "core/operation.h"

/* For how long a finished call may be run again by a framework, or by a client that dropped it. */
#define OW_RERUN_WINDOW_MS (10 * OW_MINUTE_MS)

/* A wrapped call's `account` is two digests, PLACE-ALL: of the variables that say where its server
 * acts, and of all that it was started with. */
enum ow_account_match { OW_ACCOUNT_SAME, OW_ACCOUNT_SAME_PLACE, OW_ACCOUNT_OTHER };
enum ow_account_match ow_accounts_match(const char *left, const char *right);

struct ow_hearing_rules {
    int64_t hold_window_ms;
    int64_t repeat_window_ms;
    bool is_strict; /* Only an operator lifts a hold, and none runs out. */
    /* Some clients give up after this long without saying so. 0: none does. */
    int64_t slow_ms;
};

struct ow_earlier_call {
    const struct ow_facts *facts;
    bool is_identical;
    bool differs_in_doubt; /* It is identical, but for a request id or a timestamp. */
    bool is_named;         /* In the new call's `distinct_from`. */
    bool listener_lives;   /* The process in which its client last waited. */
    bool has_tool_error;   /* Its last attempt was answered with an error, which is kept. */
    bool is_carried;       /* It is another tool's, and the new call carries its text. */
    enum ow_account_match account;
    int64_t asker; /* The new call's worker. */
};

/* Weakest first: among several earlier calls, the strongest decides. */
enum ow_ruling {
    OW_RULING_NEW,
    OW_RULING_SET_APART, /* New, since naming the earlier call has lifted what would have held it.
                          */
    OW_RULING_GOES_ON,   /* It is a call that waited for its approval, and is not sent yet. */
    OW_RULING_HELD_ONCE, /* And shown the earlier outcome, which is thereby heard. */
    OW_RULING_HELD,
    OW_RULING_REPLAYS,
    OW_RULING_JOINS,
};

enum ow_ruling ow_hearing_ruling(const struct ow_earlier_call *earlier,
                                 const struct ow_hearing_rules *rules, int64_t now);

/* Whether its client may have given up on it before it was answered. */
bool ow_call_was_slow(const struct ow_facts *facts, const struct ow_hearing_rules *rules);

bool ow_call_was_shown(const struct ow_facts *facts, int64_t worker);

/* Whether a retry of it that is sent should carry the keys that it had. */
bool ow_call_hands_on_keys(const struct ow_facts *facts);

enum { OW_RELATED_SELECTIONS = 3, OW_EARLIER_SELECTIONS = 6 };

/* The calls that may have a ruling. The first OW_RELATED_SELECTIONS are of any tool, and the rest
 * identical. They leave out those that `worker` itself awaits, or a burst of calls would cost its
 * square. */
void ow_earlier_calls(const struct ow_identity *identity, const struct ow_hearing_rules *rules,
                      int64_t worker, int64_t now, struct ow_selection out[OW_EARLIER_SELECTIONS]);

/* For a configured intent: the operations that a call with no id may repeat, and whether it does.
 */
struct ow_selection ow_repeatable_calls(const struct ow_identity *identity,
                                        const struct ow_intent *intent, int64_t now);
bool ow_tool_call_repeats(const struct ow_operation *other, const struct ow_identity *identity,
                          const json_t *distinct_from, const struct ow_intent *intent, int64_t now);

/* Whether the server answered with a question, so that the client's next round goes on with it. */
bool ow_tool_call_awaits_input(const struct ow_facts *facts);

/* What a client was given of an operation. */
struct ow_told {
    enum ow_state state;
    bool complete;
};

struct ow_told ow_told_of(const struct ow_facts *facts);

/* It is heard only if that was an outcome, and is still the truth. */
enum ow_hearing ow_hearing_after(const struct ow_facts *facts, struct ow_told told,
                                 bool has_tool_error);

/* Whether `caller` hears its outcome by getting its record. A wrapped call's lacks the answer. */
bool ow_tool_call_is_heard_by_record(const struct ow_operation *operation, const char *caller);
