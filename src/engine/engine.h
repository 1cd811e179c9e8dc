/* What the doors may ask for. Each request is a transaction (transactions/), whose decision the
 * loop (loop/) then carries out; or it is a view (views/), which only reads.
 *
 * Arguments are borrowed only for the call, but JSON may be kept by reference, so do not change it
 * afterwards. Each request gets one reply, on the loop, and never
 * before the call returns. A listener cannot be withdrawn, so hanging up cancels nothing. */
#pragma once

#include <event2/event.h>

#include "engine/transactions/carried.h"
#include "engine/views/views.h"
#include "routes/routes.h"

struct ow_engine;
struct ow_tool_client;

/* A relayed attempt that is durable. Its door must now send it, and report how that ended. */
struct ow_relayed_attempt {
    int64_t serial;
    size_t number;       /* From 1; 0 if nothing is to be sent. */
    int64_t deadline_at; /* No byte may leave after it. */
    const struct ow_route *route;
};

/* Borrowed for the callback. Each pointer but `err` may be NULL. */
struct ow_reply {
    const struct ow_error *err;
    json_t *document; /* That was asked for; or a problem's own members, such as `held_by`. */
    /* The one that was asked about. With a problem: one that holds the request, and is shown. */
    const struct ow_operation *operation;
    const struct ow_intent *intent;
    json_t *credentials; /* Fields of its result that only those who waited for it are given. */
    bool replayed;

    /* Of a relayed request. */
    struct ow_relayed_attempt attempt;
    const struct ow_text *answer; /* That stands; empty if there is none. */
    enum ow_ruling ruling;
    bool is_foreign; /* The operation is of another tool, server or account. */
};

/* A new value: the document, or else the operation's record; for a problem, {code, detail}. */
json_t *ow_reply_to_json(const struct ow_reply *reply);

struct ow_listener {
    void (*reply)(void *context, const struct ow_reply *reply);
    /* May be NULL. Told each piece of evidence that is added while the request waits. */
    void (*progress)(void *context, const struct ow_entry *entry);
    void *context;
    /* For a request that drives an operation: the reply comes once it is not open, needs a person,
     * or this time is up. */
    int64_t wait_ms;
    /* The time is never up while this process has an attempt of the operation out. */
    bool stays_for_verdict;
    /* The reply comes once the lookup or check that is due, if any, has ended. */
    bool stays_for_question;
    /* For an assistant's tool call, which has the holds of core/calls/hearing.h too; else NULL. */
    struct ow_tool_client *client;
    struct ow_trace trace; /* It is kept with an operation that the request starts. */
};

/* What a door that needs no configuration is about to send, so that a ledger which knows of it is
 * not left by accident. */
struct ow_guarded {
    const char *destination; /* NULL for any other door. */
    const char *id;          /* The local caller's; NULL for any. */
};

struct ow_engine_options {
    const struct ow_config *config; /* Must outlive the engine. */
    const char *program;            /* The absolute path of onceward, which runs its own tasks. */
    const char *listen;             /* Where the console is, if not where the configuration says. */
    /* Drive every open operation in the ledger, and not just those that a listener waits for. */
    bool drives_all;
    /* Without that: still take up the relayed operations and notices of a dead process. */
    bool relays;
    /* Without that: still drive an operation on after its listener has had a reply. */
    bool finishes_own;
    bool only_reads;  /* It is asked only for views, so a read-only ledger will do. */
    bool is_dry;      /* It is asked only for dry runs, so it leaves no new ledger behind. */
    bool reads_apart; /* Views get a connection of their own, and so never wait for a write. */
    struct ow_guarded guarded;
    const struct ow_detour *detour; /* May be NULL. Must outlive the engine. */
};

/* Opens the ledger, and refuses a configuration whose targets are not the ledger's. It blocks. */
enum ow_code ow_engine_open(struct event_base *loop, const struct ow_engine_options *options,
                            struct ow_engine **out, struct ow_error *err);

/* Opens an engine with other `options` on the ledger of `engine`, as the same worker. From then on
 * `engine` must be stopped, and be closed before the new one. It gives each operation that it lets
 * go of to `hand_over`, which is to pass that to ow_engine_take_up() of the newest engine. */
enum ow_code ow_engine_succeed(struct ow_engine *engine, const struct ow_engine_options *options,
                               void (*hand_over)(void *context, int64_t serial), void *context,
                               struct ow_engine **out, struct ow_error *err);
void ow_engine_take_up(struct ow_engine *engine, int64_t serial);

/* Starts nothing more, waits for the attempts that are out and records their verdicts, replies to
 * every listener with the record as it stands, and then calls `stopped`. */
void ow_engine_stop(struct ow_engine *engine, void (*stopped)(void *context), void *context);

/* Whether a notice that this process made is still on its first, brief try. A command stays for
 * that, since there may be no `serve` to send it. */
bool ow_engine_has_notices_out(const struct ow_engine *engine);

/* Call it after `stopped`, or when no request is waiting for its reply. Accepts NULL. */
void ow_engine_close(struct ow_engine *engine);

/* Starts, repeats or resumes an operation; the reply is its record. `request` is the caller's own
 * {destination, intent, subject, content, version, distinct_from}, unchecked. With a NULL `id`, it
 * repeats the caller's newest operation on the subject if that has this version and has not ended,
 * and otherwise makes a new id. An article that was read from a file comes with its `source`; see
 * article/source/article.h. */
void ow_engine_submit(struct ow_engine *engine, const struct ow_actor *actor, const char *id,
                      const json_t *request, const struct ow_listener *listener);

/* Refuses what ow_engine_submit() would, but records and sends nothing; see views/dry_run.h. */
void ow_engine_dry_run(struct ow_engine *engine, const struct ow_actor *actor, const char *id,
                       const json_t *request, const struct ow_listener *listener);

/* The reply is the {id} that such a request would get with none. It changes nothing. */
void ow_engine_choose_id(struct ow_engine *engine, const struct ow_actor *actor,
                         const json_t *request, const struct ow_listener *listener);

/* Stores one part of a file, for a request to name by its `digest`. The reply is {digest, size}. */
void ow_engine_put_file(struct ow_engine *engine, const struct ow_actor *actor, const char *digest,
                        const struct ow_text *bytes, const struct ow_listener *listener);

/* `action` is a name such as "resume", and `body` its unchecked object or NULL. The reply is the
 * record; an unknown action is OW_NOT_FOUND. */
void ow_engine_act(struct ow_engine *engine, const struct ow_actor *actor,
                   const struct ow_reference *reference, const char *action, const json_t *body,
                   const struct ow_listener *listener);

/* `reference` and `filter` may be NULL. A census gains what loop/counts.h describes. */
void ow_engine_read(struct ow_engine *engine, const struct ow_actor *actor, ow_view *view,
                    const struct ow_reference *reference, const json_t *filter,
                    const struct ow_listener *listener);

/* The reply is {html}: the operation's article as the page of article/preview/page.h. Whoever may
 * review it may ask. */
void ow_engine_preview(struct ow_engine *engine, const struct ow_actor *actor,
                       const struct ow_reference *reference, const struct ow_listener *listener);

/* `request` is an unchecked {destination, intent, subject}, with `result` if it `adopts`; else the
 * subject is released. The reply has the same members and a `summary`, and the `title` of what was
 * adopted if the intent reads that. */
void ow_engine_reset(struct ow_engine *engine, const struct ow_actor *actor, bool adopts,
                     const json_t *request, const struct ow_listener *listener);

/* Seeks the post that has an article's slug, and compares the two. It changes nothing. `request` is
 * an unchecked {destination, intent, subject, content}, and the reply is the API's Match. */
void ow_engine_find(struct ow_engine *engine, const struct ow_actor *actor, const json_t *request,
                    const struct ow_listener *listener);

/* Relayed operations; see core/relay.h and transactions/requests.h. A `route` must outlive the
 * engine. If the reply has an attempt, the door sends its client's request. */

void ow_engine_relay(struct ow_engine *engine, const struct ow_keyed_request *request,
                     json_t *content, const struct ow_route *route,
                     const struct ow_listener *listener);

/* With no `route` and no `arguments`, it reports on the call that has the identity's id. */
void ow_engine_relay_call(struct ow_engine *engine, const struct ow_wrapped_call *call,
                          json_t *arguments, const struct ow_route *route,
                          const struct ow_listener *listener);

struct ow_relayed_outcome {
    enum ow_ending ending;
    int status;                           /* In the terms of the route's transport. */
    const struct ow_judgement *judgement; /* Where the status does not tell all; else NULL. */
    const char *detail;                   /* One short line, with no secret. */
    const struct ow_text *answer;         /* In the door's own bytes; NULL if none came. */
    bool may_go_on; /* It has no answer, but whoever got it may still be at work. */
    bool is_late;   /* The attempt was reported before, as having no answer. */
};

/* `listener`, which may be NULL, hears of the first try to record it. If the ledger failed, the
 * engine goes on trying by itself. */
void ow_engine_report(struct ow_engine *engine, const struct ow_relayed_attempt *attempt,
                      const struct ow_relayed_outcome *outcome, const struct ow_listener *listener);

/* Carried calls; see transactions/carried.h. If the reply has an attempt, the caller is to make the
 * call and then report on it. */
void ow_engine_carry(struct ow_engine *engine, const char *caller,
                     const struct ow_carried_call *call, const struct ow_listener *listener);

struct ow_carried_outcome {
    size_t attempt;
    enum ow_verdict verdict;
    const char *detail;           /* These three may be NULL. */
    json_t *result;               /* An object, for the record. */
    const struct ow_text *answer; /* What repeats get. */
};

/* The reply is the record. */
void ow_engine_report_carried(struct ow_engine *engine, const char *caller, const char *id,
                              const struct ow_carried_outcome *outcome,
                              const struct ow_listener *listener);

/* An answer that is too large for memory is kept in parts, for as long as its operation is whole.
 * The first reply is {digest}, and the second has the part as its answer. */
void ow_engine_keep_part(struct ow_engine *engine, int64_t serial, const struct ow_text *bytes,
                         const struct ow_listener *listener);
void ow_engine_read_part(struct ow_engine *engine, const char *digest,
                         const struct ow_listener *listener);

/* From now on, the lookups of calls to the server `name` can ask it. Both must outlive the engine.
 */
void ow_engine_use_server(struct ow_engine *engine, const char *name,
                          const struct ow_mcp_connection *connection);

/* One request of an assistant's client. A door says what became of it, and the engine records
 * whether the operation is heard. That is in the ledger before any later request is admitted. */

/* `serial` is that of the call which it is about, or 0 until a request with it tells. */
struct ow_tool_client *ow_tool_client_new(struct ow_engine *engine, int64_t serial);
void ow_tool_client_free(struct ow_tool_client *client); /* Not before its reply. Accepts NULL. */

/* An answer that says `told` has left for the client. With NULL: the client has cancelled or left,
 * whether before its answer or just after it. */
void ow_tool_client_note(struct ow_tool_client *client, const struct ow_told *told);
