/* A job is one request's trip to the ledger: made on the loop, run inside a transaction on the
 * ledger's thread, and finished on the loop after the commit. One thread has it at a time. Each
 * kind of request has a struct of its own, which starts with this one. */
#pragma once

#include "engine/loop/internal.h"

struct ow_job;

struct ow_job_kind {
    size_t size;
    enum ow_code (*work)(struct ow_job *job, struct ow_error *err);
    void (*finish)(struct ow_job *job, const struct ow_error *err);
    void (*free)(struct ow_job *job); /* What its own struct holds; may be NULL. */
};

struct ow_job {
    LIST_ENTRY(ow_job) link;
    struct ow_engine *engine;
    const struct ow_job_kind *kind;
    struct ow_listener listener; /* Its `reply` may be NULL. */
    struct ow_error refusal;     /* That does not depend on the ledger. */
    struct ow_hint hint;
    bool is_suspended; /* `finish` sets it to keep the job, until that is run again. */
    struct ow_transaction tx;
    struct ow_turn turn;
    char *strings[8];
    size_t string_count;
    json_t *kept; /* The request's JSON; may be NULL. */
};

/* `listener` may be NULL. */
void *ow_job_new(struct ow_engine *engine, const struct ow_job_kind *kind,
                 const struct ow_listener *listener);

/* A copy that lasts as long as the job. Accepts NULL. */
const char *ow_job_copy(struct ow_job *job, const char *string);
struct ow_actor ow_job_actor(struct ow_job *job, const struct ow_actor *actor); /* Likewise. */

/* A copy too. It refuses the job unless the actor may see that caller's operations. */
struct ow_reference ow_job_refer(struct ow_job *job, const struct ow_actor *actor,
                                 const struct ow_reference *reference);

/* Queues the job, which frees itself once it has finished. */
void ow_job_run(struct ow_job *job, enum ow_access access);
void ow_job_free(struct ow_job *job);

/* What the transaction came to, as a reply. */
struct ow_reply ow_job_outcome(const struct ow_job *job, const struct ow_error *err);
void ow_job_reply(struct ow_job *job, const struct ow_error *err);

struct ow_tool_client {
    struct ow_engine *engine;
    size_t holders; /* The door, and each note that is with the ledger. */
    _Atomic int64_t serial;
    struct ow_locks locks; /* Of that operation; none until they are known. */
};
