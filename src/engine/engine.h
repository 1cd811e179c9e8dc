/* What the doors may ask for. The engine asks core what is next, does it, and appends what
 * happened; no rule about sending lives outside those two.
 *
 * Arguments are borrowed only for the call. Each request gets one reply, on the loop, and never
 * before the call returns. A listener cannot be withdrawn, so hanging up cancels nothing. */
#pragma once

#include <event2/event.h>

#include "config/callers.h"
#include "core/entry.h"
#include "core/identity.h"

struct ow_asker;  /* See asker.h. */
struct ow_detour; /* See routes/routes.h. */
struct ow_engine;

/* Who asks, once a door has authenticated them. */
struct ow_actor {
    const char *caller;
    unsigned roles; /* Of enum ow_role. */
};

/* Borrowed for the callback. With OW_OK, `body` is the document asked for. Otherwise it is the
 * problem's own members: {code, detail}, with `held_by`, `differs` or `missing_files` where they
 * apply. */
struct ow_reply {
    enum ow_code code;
    json_t *body;
};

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
    /* For an assistant's tool call, which has the holds of core/hearing.h too; else NULL. */
    struct ow_asker *asker;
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
    const struct ow_detour *detour; /* May be NULL. Must outlive the engine. */
};

/* Opens the ledger, and refuses a configuration whose targets are not the ledger's. It blocks. */
enum ow_code ow_engine_open(struct event_base *loop, const struct ow_engine_options *options,
                            struct ow_engine **out, struct ow_error *err);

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

/* The reply is the {id} that such a request would get with none. It changes nothing. */
void ow_engine_choose_id(struct ow_engine *engine, const struct ow_actor *actor,
                         const json_t *request, const struct ow_listener *listener);

/* Stores one part of a file, for a request to name by its `digest`. The reply is {digest, size}. */
void ow_engine_put_file(struct ow_engine *engine, const struct ow_actor *actor, const char *digest,
                        const struct ow_text *bytes, const struct ow_listener *listener);

/* Names an operation. `caller` is NULL for the actor's own. */
struct ow_reference {
    const char *caller;
    const char *id;
};

/* `action` is a name such as "resume", and `body` its unchecked object or NULL. The reply is the
 * record; an unknown action is OW_NOT_FOUND. */
void ow_engine_act(struct ow_engine *engine, const struct ow_actor *actor,
                   const struct ow_reference *reference, const char *action, const json_t *body,
                   const struct ow_listener *listener);

/* OW_FORBIDDEN unless the actor may take `action`, or with NULL read, among the operations of
 * `caller`, which is NULL for its own. Every request is checked so; a door need not ask first. */
enum ow_code ow_actor_check_access(const struct ow_actor *actor, const char *caller,
                                   const char *action, struct ow_error *err);

/* These change nothing. They reply with the record, and with {evidence: [...]}. */
void ow_engine_record(struct ow_engine *engine, const struct ow_actor *actor,
                      const struct ow_reference *reference, const struct ow_listener *listener);
void ow_engine_evidence(struct ow_engine *engine, const struct ow_actor *actor,
                        const struct ow_reference *reference, const struct ow_listener *listener);

/* The reply is all that a person needs to decide on an operation: {operation, revision, content,
 * target?, plan?, previous?, actions, step_in_doubt?, evidence}. */
void ow_engine_review(struct ow_engine *engine, const struct ow_actor *actor,
                      const struct ow_reference *reference, const struct ow_listener *listener);

/* The reply is {destinations: [...]}: those that the actor may use, or with a role all. */
void ow_engine_destinations(struct ow_engine *engine, const struct ow_actor *actor,
                            const struct ow_listener *listener);

/* `filter` is an unchecked object of strings, all optional: {state, destination, intent, subject,
 * search, caller, own, evidence, limit, after}. The reply is {operations: [...], next: cursor or
 * null}, newest first, with `partial` if a search was too wide to finish. */
void ow_engine_list(struct ow_engine *engine, const struct ow_actor *actor, const json_t *filter,
                    const struct ow_listener *listener);

/* What is unknown or needs a person, oldest first. `filter` may have `limit` and `after`, and the
 * reply is a list's, with the `total`. */
void ow_engine_inbox(struct ow_engine *engine, const struct ow_actor *actor, const json_t *filter,
                     const struct ow_listener *listener);

/* `request` is an unchecked {destination, intent, subject}, with `result` to adopt. The reply has
 * the same members and a `summary`, and the `title` of what was adopted if the intent reads that.
 */
void ow_engine_adopt(struct ow_engine *engine, const struct ow_actor *actor, const json_t *request,
                     const struct ow_listener *listener);
void ow_engine_release(struct ow_engine *engine, const struct ow_actor *actor,
                       const json_t *request, const struct ow_listener *listener);

/* The reply has the ledger's {open: {STATE: count}, need_operator, duplicated, denied_routes,
 * oldest_unknown_seconds}, and this process's {accepted, replayed, verdicts: {VERDICT: count},
 * lookups: {FINDING: count}, concerns: {REASON: count}, notices_withheld, commit_seconds: {buckets:
 * [[bound, count]], sum, count}}. */
void ow_engine_measure(struct ow_engine *engine, const struct ow_listener *listener);

/* The reply is {status: "ok"} if the ledger can be read. */
void ow_engine_health(struct ow_engine *engine, const struct ow_listener *listener);
