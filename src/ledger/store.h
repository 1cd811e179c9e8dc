/* The ledger's contents, as seen from inside one transaction (see ledger.h). A transaction that
 * writes is alone with what its locks name, among all processes. Every failure here is
 * OW_UNAVAILABLE, unless more is said. That of a write undoes the whole transaction, and may show
 * only at its end. */
#pragma once

#include "base/text.h"
#include "core/operation.h"

struct ow_store;

/* This process among the ledger's workers; never 0, and never used again. */
int64_t ow_store_worker(const struct ow_store *store);

/* False once that worker has closed the ledger or died. A stopped process is alive. */
bool ow_store_worker_lives(struct ow_store *store, int64_t worker);

/* False if a worker that does not live may only have lost its connection, and still be sending. */
bool ow_store_sees_deaths(const struct ow_store *store);

/* Operations. The caller owns `*out`, which is NULL if there is no such operation. */

enum ow_code ow_store_find(struct ow_store *store, const char *caller, const char *id,
                           struct ow_operation **out, struct ow_error *err);
enum ow_code ow_store_load(struct ow_store *store, int64_t serial, struct ow_operation **out,
                           struct ow_error *err);
enum ow_code ow_store_content(struct ow_store *store, int64_t serial, json_t **out,
                              struct ow_error *err);

enum ow_code ow_store_oldest(struct ow_store *store, struct ow_operation **out,
                             struct ow_error *err);

/* As ow_store_load(), but it keeps `*operation`, which may be NULL, if that is still what is
 * stored. */
enum ow_code ow_store_refresh(struct ow_store *store, int64_t serial,
                              struct ow_operation **operation, struct ow_error *err);

/* The answer that a relayed operation keeps, added to `answer`, and the number of the attempt that
 * got it: 0 if there is none. */
enum ow_code ow_store_answer(struct ow_store *store, int64_t serial, size_t *attempt,
                             struct ow_text *answer, struct ow_error *err);

/* Keeps the answer to the operation's last attempt. */
enum ow_code ow_store_set_answer(struct ow_store *store, const struct ow_operation *operation,
                                 const struct ow_text *answer, struct ow_error *err);

/* Stores a new operation with its evidence, standing, driver and lease, and sets its `serial` and
 * `stored_length`. */
enum ow_code ow_store_insert(struct ow_store *store, struct ow_operation *operation,
                             const json_t *content, struct ow_error *err);

/* Appends the evidence past `stored_length`, only if the stored evidence still has that length, and
 * stores the standing, driver and lease. This is the compare-and-swap that safety rests on. */
enum ow_code ow_store_append(struct ow_store *store, struct ow_operation *operation,
                             struct ow_error *err);

struct ow_serials {
    int64_t *values; /* The caller frees it. */
    size_t count;
};

void ow_serials_add(struct ow_serials *serials, int64_t serial);

/* Sorts them, newest first, and drops repeats and all past the limit. */
void ow_serials_keep_newest(struct ow_serials *serials, size_t limit);

/* Newest first. */
enum ow_code ow_store_select(struct ow_store *store, const struct ow_selection *selection,
                             struct ow_serials *out, struct ow_error *err);

/* Loads the first of those. The caller owns `*out`, which is NULL if there is none. */
enum ow_code ow_store_newest(struct ow_store *store, struct ow_selection selection,
                             struct ow_operation **out, struct ow_error *err);

/* As ow_store_select(), for a person's filters, any of which may be rare in a long history. It
 * needs a limit. */
enum ow_code ow_store_browse(struct ow_store *store, const struct ow_selection *selection,
                             struct ow_serials *out, struct ow_error *err);

enum { OW_SEARCH_MAX = 1000 };

/* As that, among the operations whose id or subject begins with `prefix`. Only the first
 * OW_SEARCH_MAX of each are looked at, in the order of their bytes. */
enum ow_code ow_store_search(struct ow_store *store, const struct ow_selection *selection,
                             const char *prefix, struct ow_serials *out, bool *is_partial,
                             struct ow_error *err);

/* Adds to `out` those of `serials` whose title has each of the `words`, in any letter case. */
enum ow_code ow_store_search_titles(struct ow_store *store, struct ow_serials serials,
                                    const char *words, struct ow_serials *out,
                                    struct ow_error *err);

/* A place in the order of changes. */
struct ow_cursor {
    int64_t era;
    int64_t stamp;
    int64_t serial;
};

struct ow_changes {
    struct ow_serials serials; /* The caller frees them, also after a failure. */
    struct ow_cursor cursor;   /* To go on from. */
    bool has_more;             /* There may be, even with no serials: a page's work is bounded. */
};

/* Those whose last change is past `after`, which is NULL for the start, in that order. It needs a
 * limit, and obeys only a person's filters; `prefix` may be NULL. This and the next fail with
 * OW_WRONG_STATE where something could be missed, as with a cursor of another era. */
enum ow_code ow_store_changed(struct ow_store *store, const struct ow_selection *selection,
                              const char *prefix, const struct ow_cursor *after,
                              struct ow_changes *out, struct ow_error *err);
enum ow_code ow_store_last_change(struct ow_store *store, struct ow_cursor *out,
                                  struct ow_error *err);

/* Those that need an operator or are unknown, oldest first. `caller` is NULL for everyone's. */
enum ow_code ow_store_inbox(struct ow_store *store, const char *caller, struct ow_serials *out,
                            struct ow_error *err);

/* The operations that have one id. */
struct ow_namesakes {
    int64_t own;              /* The caller's, or 0. */
    struct ow_serials others; /* Other callers' that are unsettled or have the same version. */
    /* Its `bytes` are NULL unless `own` has this very identity, and an answer for every repeat. */
    struct ow_text final_answer;
};

/* With `wants_all`, `others` has the rest too. The caller frees what `*out` holds. */
enum ow_code ow_store_namesakes(struct ow_store *store, const struct ow_identity *identity,
                                bool wants_all, struct ow_namesakes *out, struct ow_error *err);

/* The running operations that are free to take up: they have no driver, or a dead one, or one whose
 * lease ended before `now`. Oldest first. */
enum ow_code ow_store_orphans(struct ow_store *store, int64_t now, struct ow_serials *out,
                              struct ow_error *err);

/* `*out` is a new object, with for each destination that has any: {open: {STATE: count},
 * need_operator, duplicated, denied_routes}. Those are routes whose last answer was a denial. */
enum ow_code ow_store_census(struct ow_store *store, json_t **out, struct ow_error *err);

/* Files, in parts of at most OW_PART_BYTES_MAX, each under "sha256:" and its digest. */

enum ow_code ow_store_has_part(struct ow_store *store, const char *digest, int64_t *size,
                               struct ow_error *err); /* `*size` is -1 if it has none. */
enum ow_code ow_store_part(struct ow_store *store, const char *digest, struct ow_text *bytes,
                           struct ow_error *err);
enum ow_code ow_store_add_part(struct ow_store *store, const char *digest,
                               const struct ow_text *bytes, struct ow_error *err);

/* Keeps `prune` from taking the part while that operation may still send it. */
enum ow_code ow_store_use_part(struct ow_store *store, int64_t serial, const char *digest,
                               struct ow_error *err);

/* Denials, which outlive their operation. `scope` is any string: the engine uses a subject, a
 * version, or "" for the route's last answer to anyone. */
struct ow_denial {
    const char *destination;
    const char *intent;
    const char *step;
    const char *route;
    const char *scope;
    size_t position; /* Of the route in its step. */
};

/* `*out` is a new list of {step, route, position}: all that stand in the scope of `like`. */
enum ow_code ow_store_denials_of(struct ow_store *store, const struct ow_denial *like, json_t **out,
                                 struct ow_error *err);

/* `*out` is a new list of {step, route, scope}: the first `limit` that stand for the intent. */
enum ow_code ow_store_denials(struct ow_store *store, const struct ow_intent *intent, size_t limit,
                              json_t **out, struct ow_error *err);

/* Writes nothing if it is so already. */
enum ow_code ow_store_set_denial(struct ow_store *store, const struct ow_denial *denial,
                                 bool stands, struct ow_error *err);

/* What is remembered of a subject: one JSON object, which the engine gives its shape. */
struct ow_subject {
    const char *destination;
    const char *intent;
    const char *name;
};

/* `*out` is a new object, empty if nothing is remembered. */
enum ow_code ow_store_subject(struct ow_store *store, const struct ow_subject *subject,
                              json_t **out, struct ow_error *err);
enum ow_code ow_store_set_subject(struct ow_store *store, const struct ow_subject *subject,
                                  const json_t *memory, struct ow_error *err);

/* Whether anything is remembered of any subject there. */
enum ow_code ow_store_has_subjects(struct ow_store *store, const char *destination, bool *found,
                                   struct ow_error *err);

/* A ledger that was restored has a gap: it lacks what happened after its backup. */
struct ow_restoration {
    int64_t at;   /* 0 if it never was. */
    bool has_gap; /* No operator has yet said that they have looked at it. */
};

enum ow_code ow_store_restoration(struct ow_store *store, struct ow_restoration *out,
                                  struct ow_error *err);
enum ow_code ow_store_set_restoration(struct ow_store *store, struct ow_restoration restoration,
                                      struct ow_error *err);

/* The real place that a destination's name stands for. `*out` is NULL, or the caller frees it. */
enum ow_code ow_store_target(struct ow_store *store, const char *destination, char **out,
                             struct ow_error *err);
/* If it `is_first`, it fails where another process has set another one meanwhile. */
enum ow_code ow_store_set_target(struct ow_store *store, const char *destination,
                                 const char *target, bool is_first, struct ow_error *err);
