/* The requests that only read. Each runs in a transaction, on the thread that reads the ledger, and
 * gives the transaction its document. */
#pragma once

#include "engine/transactions/transaction.h"

struct ow_query {
    struct ow_actor actor;
    struct ow_reference reference;
    const json_t *filter;         /* An unchecked object of strings, all optional. */
    _Atomic int64_t *call_serial; /* As a turn's. */

    /* What `reference` names, if that was asked for. Its caller frees the operation. */
    struct ow_operation *operation;
    const struct ow_intent *intent;
};

typedef enum ow_code ow_view(struct ow_transaction *tx, struct ow_query *query,
                             struct ow_error *err);

/* It gives only the operation, and no document. */
ow_view ow_view_record;

/* {evidence: [...]} */
ow_view ow_view_evidence;

/* All that a person needs to decide on an operation: {operation, revision, content, target?, plan?,
 * previous?, actions, step_in_doubt?, step_to_correct?, rejections, rivals?, holds?, evidence}. */
ow_view ow_view_review;

/* Adds a review's `previous` to the transaction's document. `own` is the operation's content. */
enum ow_code ow_view_add_previous(struct ow_transaction *tx, const struct ow_query *query,
                                  json_t *own, struct ow_error *err);

/* {destinations: [...]}: those that the actor may use, or with a role all. */
ow_view ow_view_destinations;

/* {operations: [...], next: cursor or null}, newest first, with `partial` or `older_titles`
 * if a search could not look at all. The filter has {state, destination, intent, subject, search,
 * caller, own, evidence, limit, after}. With `changed_after` it is in the order of changes, and has
 * `more`. */
ow_view ow_view_list;

/* What is unknown or needs a person, oldest first: a list's document, with the `total`. */
ow_view ow_view_inbox;

/* {articles: [...], next: cursor or null}: each subject of an article intent, the last worked on
 * first. The filter has {destination, limit, after}. */
ow_view ow_view_articles;

/* Whether one of those was ever complete, and so can be rechecked. */
bool ow_article_is_auditable(const json_t *article);

/* {destinations: {NAME: {open: {STATE: count}, need_operator, duplicated, denied_routes,
 * oldest_unknown_seconds}}} */
ow_view ow_view_census;

/* {status: "ok"} */
ow_view ow_view_health;

/* Adds, in memory, what its sender's death means for an operation that no turn has seen since. */
void ow_view_catch_up(const struct ow_transaction *tx, struct ow_operation *operation);

/* A new list. A result's credential is in the evidence if a later step needs it, but is not shown.
 */
json_t *ow_evidence_to_show(const struct ow_operation *operation);
