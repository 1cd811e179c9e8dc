/* The requests that write. Each is first read, on any thread, from what its caller gave: that finds
 * all that is wrong with it whatever the ledger holds. It is then run in a transaction. */
#pragma once

#include "core/action.h"
#include "core/calls/hearing.h"
#include "core/relay.h"
#include "engine/transactions/turn.h"

/* A new operation, the repeat of an old one, or a refusal. */
struct ow_submission {
    const char *caller;
    char *id; /* Its own. If it is NULL, one is chosen. */
    const json_t *request;
    bool waits; /* Its caller would stay for a check. */
    /* It stops before the first write, and leaves the turn its operation, stored or not. */
    bool is_dry;
    struct ow_version version;
    struct ow_admission *article; /* Its own; NULL unless the content is one. */
};

/* Gives the turn its intent and content. */
enum ow_code ow_submission_read(const struct ow_config *config, struct ow_submission *submission,
                                struct ow_turn *turn, struct ow_error *err);

/* If the turn is left with no operation, the article must be inspected, and this run again. */
enum ow_code ow_submission_run(struct ow_transaction *tx, struct ow_submission *submission,
                               struct ow_turn *turn, struct ow_error *err);

/* Only settles its `id`, and writes nothing. */
enum ow_code ow_submission_identify(struct ow_transaction *tx, struct ow_submission *submission,
                                    struct ow_turn *turn, struct ow_error *err);
void ow_submission_free(struct ow_submission *submission);

/* A person's action on an operation. */
struct ow_action_request {
    struct ow_actor actor;
    struct ow_reference reference;
    const json_t *body;
    bool waits;
    enum ow_action_kind kind;
};

/* Sets `kind`. */
enum ow_code ow_action_read(const char *name, struct ow_action_request *request,
                            struct ow_error *err);
enum ow_code ow_action_run(struct ow_transaction *tx, const struct ow_action_request *request,
                           struct ow_turn *turn, struct ow_error *err);

/* What other operations have against an action that is in `operation`'s evidence. It only reads. */
enum ow_code ow_action_check_others(struct ow_transaction *tx, const struct ow_actor *actor,
                                    enum ow_action_kind kind, const struct ow_operation *operation,
                                    const struct ow_intent *intent, struct ow_error *err);

/* Whether it enters a result about which the destination should be asked first. */
bool ow_action_has_claim(const struct ow_action_request *request);

/* For that question: refuses as ow_action_run() would, but only reads. The turn gets the operation,
 * its content and the last result. `*step` is the one that the result is for, or NULL. */
enum ow_code ow_action_rehearse(struct ow_transaction *tx, const struct ow_action_request *request,
                                struct ow_turn *turn, const struct ow_step **step,
                                struct ow_error *err);

/* OW_FORBIDDEN unless the actor may take `action`, or with NULL read, among the operations of
 * `caller`, which is NULL for its own. Every request is checked so; a door need not ask first. */
enum ow_code ow_actor_check_access(const struct ow_actor *actor, const char *caller,
                                   const char *action, struct ow_error *err);

/* An operator says that a subject was made without onceward, or is gone. */
struct ow_reset {
    struct ow_actor actor;
    const json_t *request;
    bool adopts;
    const struct ow_intent *intent;
    bool was_read; /* The intent's `adopt` has been asked, and gave this `title` or NULL. */
    char *title;
    json_t *known; /* For that: a new reference to the result that the subject has, or NULL. */
};

/* Sets `intent`. */
enum ow_code ow_reset_read(const struct ow_config *config, struct ow_reset *reset,
                           struct ow_error *err);

/* If it leaves no document, the intent's `adopt` must be asked, and this run again. */
enum ow_code ow_reset_run(struct ow_transaction *tx, struct ow_reset *reset, struct ow_error *err);

/* Whether the ledger has made, adopted or renamed the subject, or is still at work on it. */
enum ow_code ow_subject_is_ours(struct ow_store *store, const struct ow_subject *subject, bool *out,
                                struct ow_error *err);

/* The two requests of a relayed operation (core/relay.h) differ only in how a repeat is known. The
 * turn brings the client's route and the content, and gets the answer that stands. */

/* By an id of its caller's choosing, or by its exact content. Where a repeat's answer is final, no
 * operation is read. */
enum ow_code ow_relay_by_id(struct ow_transaction *tx, const struct ow_keyed_request *request,
                            struct ow_turn *turn, struct ow_error *err);

/* By its likeness to earlier calls, as core/calls/hearing.h says. */
struct ow_wrapped_call {
    struct ow_identity identity;
    json_t *distinct_from;         /* May be NULL. */
    struct ow_hearing_rules rules; /* With a repeat window below 0, the tool's name chooses one. */
    const char *account;           /* These two may be NULL. */
    const char *server;            /* Its name for people. */
    const char *literal_version;   /* See survey.h. */
    bool brings_input;             /* It answers the question of an earlier round. */

    /* If it holds the call, the transaction's document is what `distinct_from` would let it go.
     * If it is sent, that is the keys which it must carry in place of its own, or NULL. */
    enum ow_ruling ruling;
    bool is_foreign;        /* The turn's operation is of another tool, server or account. */
    int64_t looked_through; /* The serial of the last unknown call that was looked for first. */
};

/* Completes an identity that has its destination and intent. `*strings` is a new value that the
 * identity borrows from, and `*content` a new one of the arguments as the ledger keeps them. */
enum ow_code ow_wrapped_call_read(const struct ow_config *config, json_t *arguments,
                                  struct ow_wrapped_call *call, json_t **strings, json_t **content,
                                  struct ow_error *err);

/* A copy with its credentials hidden. */
json_t *ow_content_to_keep(const struct ow_config *config, const json_t *arguments);

/* A new object of what lists show of it: its `server`, and a `title` of its telling arguments. */
json_t *ow_wrapped_call_about(const struct ow_config *config, const struct ow_wrapped_call *call,
                              const json_t *content);

/* With no client's route, it only reports on the call that has the identity's id. */
enum ow_code ow_relay_by_likeness(struct ow_transaction *tx, struct ow_wrapped_call *call,
                                  struct ow_turn *turn, struct ow_error *err);

/* Whether the intent's lookup would ask with an argument that was hidden when `content` was stored.
 * It would find nothing, and might call that proof. */
bool ow_lookup_needs_hidden(const struct ow_intent *intent, const struct ow_identity *identity,
                            json_t *content);
