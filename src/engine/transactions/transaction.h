/* This folder is all that the engine does inside a transaction, on the ledger's thread. It is given
 * a store and a time, and knows no event loop, so the simulator runs it as it is.
 *
 * Each kind of request is a struct and a function. The struct's fields are borrowed unless a
 * function frees them. A request that is refused must not have written: its transaction may hold
 * others. */
#pragma once

#include "base/clock.h"
#include "config/callers.h"
#include "ledger/store.h"

/* A destination's share of this process, so that one which stalls delays no other. A send, a lookup
 * or a check needs a slot; a recheck does not. Both threads use these. */
struct ow_slots {
    _Atomic size_t free;
    _Atomic size_t waiting; /* Operations that found none. */
};

/* What a ledger may not know of. It is read once, as the ledger is opened: see restoration.h. */
struct ow_ledger_age {
    bool is_empty;
    bool may_have_gap;
    int64_t is_new_until_at;
};

struct ow_transaction {
    struct ow_store *store;
    int64_t now;
    struct ow_clock clock;
    struct ow_ledger_age age;
    const struct ow_config *config;
    const char *console_url;
    struct ow_slots *slots; /* Those of each destination, and last of all relayed operations. */

    /* What came of it. Each may be NULL, and is for its caller to release. */
    json_t *document; /* The one that was asked for, or the extra members of a problem. */
    json_t *concerns; /* See notices.h. */
};

struct ow_slots *ow_slots_of(const struct ow_transaction *tx, const struct ow_intent *intent);
bool ow_slots_take(struct ow_slots *slots);

/* Who asks, once a door has authenticated them. */
struct ow_actor {
    const char *caller;
    unsigned roles; /* Of enum ow_role. */
};

/* Names an operation. `caller` is NULL for the actor's own. */
struct ow_reference {
    const char *caller;
    const char *id;
};

/* The caller owns `*out`. OW_NOT_FOUND if there is none. */
enum ow_code ow_operation_find(struct ow_transaction *tx, const struct ow_actor *actor,
                               const struct ow_reference *reference, struct ow_operation **out,
                               struct ow_error *err);

/* May take `*other`, and leave NULL. */
typedef enum ow_code ow_visitor(struct ow_transaction *tx, struct ow_operation **other,
                                void *context, struct ow_error *err);

/* Loads each of the selection, newest first. */
enum ow_code ow_operations_visit(struct ow_transaction *tx, const struct ow_selection *selection,
                                 ow_visitor *visit, void *context, struct ow_error *err);

/* Appends, in memory, the verdict `unknown` for an attempt that nobody will answer for. */
void ow_write_off_lost_attempt(const struct ow_transaction *tx, struct ow_operation *operation);

/* Puts `held_by` into the transaction's document. */
void ow_name_holder(struct ow_transaction *tx, const char *caller,
                    const struct ow_operation *holder);

enum ow_code ow_operations_exist(struct ow_store *store, struct ow_selection selection, bool *found,
                                 struct ow_error *err);

/* Such as op-3f9a01c27b6e. The caller frees it. */
char *ow_id_new(const char *prefix);
