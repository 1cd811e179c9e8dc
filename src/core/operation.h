/* An operation: who asked for what, the evidence so far, and the facts that follow from it. */
#pragma once

#include "base/error.h"
#include "core/entry.h"
#include "core/facts.h"
#include "core/identity.h"

struct ow_operation {
    struct ow_identity identity; /* Its strings belong to the operation. */
    struct ow_entry *evidence;   /* `facts.length` copies; it only grows. */
    struct ow_facts facts;       /* Borrows from `evidence`. */

    /* The ledger's own. */
    int64_t serial;       /* Rises with each accepted operation; 0 until it is stored. */
    size_t stored_length; /* How much of the evidence is in the ledger. */
    int64_t driver;       /* The worker that drives it, or 0. */
    int64_t lease_end_at; /* When another worker may take over from a live driver. */
    /* Set before it is first stored, to spare the ledger a write at a random place. */
    bool is_sought_by_id_alone;
};

/* With no evidence yet. `identity` is copied. */
struct ow_operation *ow_operation_new(const struct ow_identity *identity);
void ow_operation_free(struct ow_operation *operation); /* Accepts NULL. */

/* Adds something that has just happened. `entry` is copied. */
void ow_operation_append(struct ow_operation *operation, const struct ow_entry *entry);

/* A new list of the entries in their stored form. */
json_t *ow_operation_evidence(const struct ow_operation *operation);

/* Adds an element of such a list. OW_UNAVAILABLE if it makes no sense here. */
enum ow_code ow_operation_restore(struct ow_operation *operation, const json_t *stored,
                                  struct ow_error *err);

/* The caller owns it. */
struct ow_operation *ow_operation_copy(const struct ow_operation *operation);

/* Forgets the entries after the first `length`, none of which may be stored. */
void ow_operation_rewind(struct ow_operation *operation, size_t length);

/* Whether the entries that are not yet stored say more than who has heard, or that it is pruned. */
bool ow_operation_has_changed(const struct ow_operation *operation);

/* What the ledger keeps beside the evidence, so that operations can be found without reading it. */
enum ow_mark {
    OW_MARK_OPEN = 1 << 0,
    OW_MARK_RUNNING = 1 << 1, /* Open, and able to go on by itself. */
    OW_MARK_NEEDS_OPERATOR = 1 << 2,
    OW_MARK_UNSETTLED = 1 << 3,  /* Open, or abandoned and not released. */
    OW_MARK_OCCUPIES = 1 << 4,   /* Complete, abandoned or reached anything; not released. */
    OW_MARK_SENT = 1 << 5,       /* A request has left, or may have. */
    OW_MARK_TOUCHED = 1 << 6,    /* A request was applied, or may have been. */
    OW_MARK_RELEASABLE = 1 << 7, /* Not open, and not released. */
    OW_MARK_UNHEARD = 1 << 8,    /* A tool call that is not heard, and has not ended. */
    OW_MARK_DUPLICATED = 1 << 9, /* Its duplicates are not acknowledged. */
    /* Its client waits in the process that drives it or drove it, and it is in no doubt. While that
     * process lives, it holds no call in other words. Older ledgers lack this mark. */
    OW_MARK_AWAITED = 1 << 10,
    OW_MARK_UNEXPLAINED = 1 << 11, /* See ow_facts_unexplained(). */
};

struct ow_standing {
    enum ow_state state;
    unsigned marks; /* Of enum ow_mark. */
    int64_t created_at;
    int64_t updated_at;
    int64_t closed_at; /* When it completed or ended; 0 while it is open. */
};

struct ow_standing ow_operation_standing(const struct ow_operation *operation);

/* Which operations a rule is about. A field left NULL or 0 selects everything. */
struct ow_selection {
    const char *caller;
    const char *destination;
    const char *intent;
    const char *subject;
    const char *version;   /* With a NULL `subject`, it is sought among those that have one. */
    unsigned states;       /* Any of these; bit N is the state N. */
    unsigned marks;        /* All of these; of enum ow_mark. */
    int64_t open_since_at; /* Still unsettled, or closed at or after this time. */
    int64_t after_serial;
    int64_t before_serial;
    int64_t unless_awaited_in; /* With OW_MARK_UNHEARD: but for those that this worker awaits. */
    /* Only unknown, denied or abandoned ones, but for the proxy's; and either those with
     * OW_MARK_UNEXPLAINED or those without it. */
    bool is_contested;
    size_t limit;
};
