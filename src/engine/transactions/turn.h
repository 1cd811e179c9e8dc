/* A turn is the one way in which an operation moves on. Whatever has happened to it, be that a
 * request, a person's decision or an answer, is first appended to its evidence in memory. The turn
 * then asks core what is next, again and again, appending each conclusion, until core wants
 * something from outside or nothing at all. All of that is stored by one compare-and-swap.
 *
 * If core wants a send, the attempt is among what is stored, and the loop hears of the decision
 * only after the commit. That order is why no request leaves without a durable record. */
#pragma once

#include "base/trace.h"
#include "core/decide.h"
#include "engine/transactions/transaction.h"

struct ow_turn {
    struct ow_trace trace;
    /* What this process can do. */
    bool may_start; /* A send, a lookup or a check. */
    bool has_slot;
    const char *wrapped_server;          /* The one that it can ask; may be NULL. */
    const struct ow_route *client_route; /* See core/relay.h; may be NULL. */
    /* If an assistant's tool call asks: where to put the serial of the call that it will hear of.
     */
    _Atomic int64_t *call_serial;

    /* What it is about. From here on, the turn owns all but `intent`. */
    struct ow_operation *operation;
    const struct ow_intent *intent; /* NULL if the configuration no longer has it. */
    json_t *content;                /* NULL until it is needed. */
    size_t length_before;           /* Of the evidence. */
    bool is_new;
    bool is_replay;
    bool is_recheck;
    bool is_audit; /* That recheck is one; see audit.h. */
    /* An unknown call is looked for before it holds a relayed request, or is reported. The turn is
     * then that call's, and the request must run again after the lookup. */
    bool looks_first;
    bool is_shown; /* The operation goes with a refusal: it is the one that holds the request. */

    /* What the loop is to do. OW_MOVE_AWAIT_VERDICT also stands for "another worker drives it". Of
     * the decision's `entry`, which is in the evidence by now, only the numbers may be read. */
    struct ow_decision decision;
    struct ow_slots *slot;  /* That it took for that move; the loop must give it back. */
    bool needs_slot;        /* The move must wait for one. */
    bool is_paced;          /* It waits for its destination, at the head of the line. */
    json_t *previous;       /* For a check; see ow_subject_previous(). */
    struct ow_spool *spool; /* For a send; may be NULL. */
    json_t *last_result;    /* The subject's; may be NULL. */
    json_t *credentials;    /* Of a result, which the ledger does not get; may be NULL. */
    struct ow_text answer;  /* Of a relayed operation, if one is kept and stands. */
};

void ow_turn_free(struct ow_turn *turn);

/* Takes a stored `operation` as the turn's, and writes off its attempt if that is lost. */
void ow_turn_hold(const struct ow_transaction *tx, struct ow_turn *turn,
                  struct ow_operation *operation);

/* Makes it a new one, of the turn's intent. `accepted` needs only what is particular to it. */
void ow_turn_accept(const struct ow_transaction *tx, struct ow_turn *turn,
                    const struct ow_identity *identity, struct ow_entry accepted);

enum ow_code ow_turn_take(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err);

/* The same for a caller who asks again, and so begins a new round. If that caller `waits`, a failed
 * recheck is repeated: it must not get bad news that is no longer true. */
enum ow_code ow_turn_resume(struct ow_transaction *tx, struct ow_turn *turn, const char *by,
                            const char *note, bool waits, struct ow_error *err);

/* `*out` is a new object: what the step `provides`, and over it `result`, which may be NULL. A
 * credential in it that no template needs is moved to the turn's `credentials`. */
enum ow_code ow_turn_complete_result(struct ow_transaction *tx, struct ow_turn *turn,
                                     const char *step, json_t *result, json_t **out,
                                     struct ow_error *err);
