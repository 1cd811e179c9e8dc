/* One trip to the ledger: made on the loop, worked on inside a transaction, and finished on the
 * loop after the commit. Only one thread has it at a time. */
#pragma once

#include "core/action.h"
#include "core/decide.h"
#include "engine/internal.h"

struct ow_job;

typedef enum ow_code ow_job_work(struct ow_job *job, struct ow_store *store, struct ow_error *err);
typedef void ow_job_finish(struct ow_job *job, const struct ow_error *err);

/* The job owns every pointer but `engine`, `driver` and `intent`. */
struct ow_job {
    LIST_ENTRY(ow_job) link;
    struct ow_engine *engine;
    ow_job_work *work;
    ow_job_finish *finish;
    void *context;                /* Whatever else those two share. */
    void (*free_context)(void *); /* NULL if the job does not own it. */
    bool is_suspended;

    /* What is asked. */
    struct ow_listener listener;
    char *actor;
    unsigned roles;
    char *caller; /* With `id`, names the operation. */
    char *id;
    bool names_caller;
    enum ow_action_kind action;
    json_t *input;
    struct ow_news *news;
    struct ow_version version; /* Of a request's content. */
    struct ow_driver *driver;  /* Whose turn it is, if no listener asked. Only for the loop. */
    int64_t serial;
    bool may_start;          /* A send, a lookup or a check. */
    bool has_place;          /* In the lane. */
    struct ow_error refusal; /* That does not depend on the ledger. */

    /* What came of it. */
    json_t *answer; /* The document asked for, or the extra members of a problem. */
    struct ow_operation *operation;
    const struct ow_intent *intent;
    size_t length_before; /* Of the evidence. */
    bool replayed;
    bool accepted;
    bool is_recheck;
    struct ow_decision decision; /* Its `entry` is spent. */
    struct ow_lane *place;       /* That it took for that move. */
    bool needs_place;            /* The move must wait for one. */
    bool is_promised_ticket;
    json_t *content;
    json_t *previous;       /* For a check; see ow_subject_previous(). */
    struct ow_spool *spool; /* For a send; may be NULL. */
    json_t *last_result;    /* The subject's; may be NULL. */
    json_t *concerns;       /* For notices.h; NULL while it has raised none. */
};

/* `actor` and `listener` may be NULL. The job replies with `answer` unless `finish` is changed. */
struct ow_job *ow_job_new(struct ow_engine *engine, const struct ow_actor *actor,
                          const struct ow_listener *listener, ow_job_work *work);

/* Refuses the job unless the actor may see that caller's operations. */
void ow_job_refer(struct ow_job *job, const struct ow_reference *reference);

/* Queues the job, which frees itself once it has finished. */
void ow_job_run(struct ow_job *job, enum ow_access access);
void ow_job_free(struct ow_job *job);

/* For `finish`: the job lives on, until ow_job_resume() gives it another trip. */
void ow_job_suspend(struct ow_job *job);
void ow_job_resume(struct ow_job *job);

/* Takes `operation` as the one that the job is about. */
void ow_job_hold(struct ow_job *job, struct ow_operation *operation);

/* Holds the operation that the job refers to, or fails with OW_NOT_FOUND. */
enum ow_code ow_job_find(struct ow_job *job, struct ow_store *store, struct ow_error *err);

/* Replies with the problem, or else with `answer`. */
void ow_job_reply(struct ow_job *job, const struct ow_error *err);

/* `members` may be NULL. */
void ow_reply_problem(const struct ow_listener *listener, const struct ow_error *err,
                      json_t *members);
