/* The queue, and the thread that commits it in groups. */
#include "ledger/ledger.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/thread.h"
#include "ledger/backend.h"

/* A group is bounded, so that its first job is answered and other processes get their turn. */
enum { GROUP_JOBS_MAX = 512, GROUP_US_MAX = 50000, GROUP_JOBS_USUAL = 32 };

enum { LONG_EVIDENCE = 16 };

/* Before work that is blocked tries again. */
enum { NAP_US_MIN = 1000, NAP_US_MAX = 50000 };

const uint64_t ow_commit_bounds_us[OW_COMMIT_BOUNDS] = {500,   1000,   2500,   5000,    10000,
                                                        25000, 100000, 250000, 1000000, 5000000};

struct job {
    STAILQ_ENTRY(job) link;
    enum ow_access access;
    struct ow_hint hint;
    ow_ledger_work *work;
    ow_ledger_done *done; /* NULL: the job is on the stack of a thread that waits for it. */
    void *context;
    uint64_t blocked_at_us; /* When it first lacked a lock; else 0. */
    bool is_over;
    struct ow_error err;
};

STAILQ_HEAD(jobs, job);

struct ow_ledger {
    pthread_t thread;
    struct ow_store *store; /* The thread's alone, but for its `spares`. */
    const char *location;   /* Borrowed while it opens. */
    unsigned how;           /* Of enum ow_opening. */
    struct job opening;
    struct jobs blocked; /* The thread's alone. They go before the next that write. */

    int bell[2]; /* A pipe, written when `finished` gets a job. */
    struct event *listener;
    bool is_delivering; /* A `done` may close the ledger; the delivery then frees it. */

    pthread_mutex_t mutex; /* Guards what follows, and each job's `is_over`. */
    pthread_cond_t has_work;
    pthread_cond_t has_finished;
    struct jobs queued;
    struct jobs finished;
    bool is_closing;
    /* By the first bound that each kept; the last is for those that kept none. */
    _Atomic uint64_t commits[OW_COMMIT_BOUNDS + 1];
    _Atomic uint64_t commit_us;
};

static uint64_t steady_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static struct job *pop(struct jobs *jobs)
{
    struct job *job = STAILQ_FIRST(jobs);
    if (job)
        STAILQ_REMOVE_HEAD(jobs, link);
    return job;
}

/* The ledger's thread. */

static void nap(struct ow_ledger *ledger)
{
    uint64_t nap_us = (steady_us() - STAILQ_FIRST(&ledger->blocked)->blocked_at_us) / 4;
    nap_us = nap_us < NAP_US_MIN ? NAP_US_MIN : nap_us > NAP_US_MAX ? NAP_US_MAX : nap_us;
    uint64_t until_us = steady_us() + nap_us;
    const struct timespec until = {(time_t)(until_us / 1000000), (long)(until_us % 1000000) * 1000};
    pthread_cond_clockwait(&ledger->has_work, &ledger->mutex, CLOCK_MONOTONIC, &until);
}

/* Waits for work, and tells what the first job needs. False when there will be no more. */
static bool await_work(struct ow_ledger *ledger, enum ow_access *access)
{
    pthread_mutex_lock(&ledger->mutex);
    bool has_blocked = !STAILQ_EMPTY(&ledger->blocked);
    if (has_blocked && STAILQ_EMPTY(&ledger->queued))
        nap(ledger);
    while (!has_blocked && STAILQ_EMPTY(&ledger->queued) && !ledger->is_closing)
        pthread_cond_wait(&ledger->has_work, &ledger->mutex);
    const struct job *first = STAILQ_FIRST(&ledger->queued);
    if (first)
        *access = first->access;
    if (has_blocked && (!first || first->access != OW_READS)) {
        STAILQ_CONCAT(&ledger->blocked, &ledger->queued);
        STAILQ_CONCAT(&ledger->queued, &ledger->blocked);
        *access = OW_WRITES;
    }
    pthread_mutex_unlock(&ledger->mutex);
    return first || has_blocked;
}

/* The next job, if a transaction with this access can hold it. */
static struct job *take(struct ow_ledger *ledger, enum ow_access access)
{
    pthread_mutex_lock(&ledger->mutex);
    const struct job *first = STAILQ_FIRST(&ledger->queued);
    bool fits =
        first && (access == OW_WRITES || first->access == OW_READS || first->access == access);
    struct job *job = fits ? pop(&ledger->queued) : NULL;
    pthread_mutex_unlock(&ledger->mutex);
    return job;
}

/* Fails every queued job that needs this access, so that each does not wait out a stuck lock in its
 * turn. They keep their places, as work that has nothing left to do. */
static void refuse_queued(struct ow_ledger *ledger, enum ow_access access,
                          const struct ow_error *cause)
{
    pthread_mutex_lock(&ledger->mutex);
    for (struct job *job = STAILQ_FIRST(&ledger->queued); job; job = STAILQ_NEXT(job, link)) {
        if (job->access == access) {
            job->access = OW_READS;
            job->err = *cause;
        }
    }
    pthread_mutex_unlock(&ledger->mutex);
}

/* Of the jobs that will write next. One that reads gets a transaction that sees no others'. */
static void list_hints(struct ow_ledger *ledger, enum ow_access access, struct ow_group *out)
{
    pthread_mutex_lock(&ledger->mutex);
    for (const struct job *job = STAILQ_FIRST(&ledger->queued);
         job && out->count < OW_GROUP_MAX && (job->access == access || job->access == OW_NOTES);
         job = STAILQ_NEXT(job, link)) {
        out->is_blocked[out->count] = false;
        out->hints[out->count++] = job->hint;
    }
    pthread_mutex_unlock(&ledger->mutex);
}

/* False once it has waited too long, and has failed. */
static bool waits_for_lock(const struct ow_store *store, struct job *job)
{
    if (!job->blocked_at_us)
        job->blocked_at_us = steady_us();
    if (steady_us() - job->blocked_at_us < (uint64_t)OW_LOCK_PATIENCE_MS * 1000)
        return true;
    ow_fail(&job->err, OW_UNAVAILABLE, "the ledger %s is locked by another process; try again",
            store->name);
    return false;
}

static void perform(struct ow_store *store, struct job *job)
{
    if (job->err.code != OW_OK)
        return;
    int64_t writes = ow_store_writes(store);
    job->err.code = job->work(store, job->context, &job->err);
    if (job->err.code != OW_OK && ow_store_writes(store) != writes)
        ow_store_spoil(store, &job->err);
}

/* `outcome` is the transaction's. If that failed, even a refusal may rest on what was undone. */
static void finish(struct ow_ledger *ledger, struct jobs *group, const struct ow_error *outcome)
{
    pthread_mutex_lock(&ledger->mutex);
    bool was_empty = STAILQ_EMPTY(&ledger->finished);
    for (struct job *job; (job = pop(group));) {
        if (outcome->code != OW_OK)
            job->err = *outcome;
        job->is_over = true;
        if (job->done)
            STAILQ_INSERT_TAIL(&ledger->finished, job, link);
    }
    bool rings = was_empty && !STAILQ_EMPTY(&ledger->finished);
    pthread_cond_broadcast(&ledger->has_finished);
    pthread_mutex_unlock(&ledger->mutex);
    if (rings)
        ow_pipe_ring(ledger->bell[1]);
}

static void count_commit(struct ow_ledger *ledger, uint64_t took_us)
{
    size_t bound = 0;
    while (bound < OW_COMMIT_BOUNDS && took_us > ow_commit_bounds_us[bound])
        bound++;
    ledger->commits[bound]++;
    ledger->commit_us += took_us;
}

/* A group takes all that waits, but latecomers only up to its usual size. If it took them all, it
 * would gather every client's job, and the loop and this thread would work by turns. */
static size_t group_size(struct ow_ledger *ledger)
{
    size_t waiting = 0;
    pthread_mutex_lock(&ledger->mutex);
    for (const struct job *job = STAILQ_FIRST(&ledger->queued); job && waiting < GROUP_JOBS_MAX;
         job = STAILQ_NEXT(job, link))
        waiting++;
    pthread_mutex_unlock(&ledger->mutex);
    return waiting > GROUP_JOBS_USUAL ? waiting : GROUP_JOBS_USUAL;
}

static void run_group(struct ow_ledger *ledger, enum ow_access access)
{
    struct ow_store *store = ledger->store;
    struct jobs group = STAILQ_HEAD_INITIALIZER(group);
    struct ow_error outcome = {0};
    int64_t changes = ow_store_changes(store);
    struct ow_group listed;
    listed.count = 0;
    if (access != OW_READS && ow_store_wants_hints(store))
        list_hints(ledger, access, &listed);

    if (ow_store_begin_for(store, access, listed.count ? &listed : NULL, &outcome) != OW_OK) {
        refuse_queued(ledger, access, &outcome);
        struct job *first = take(ledger, access);
        STAILQ_INSERT_TAIL(&group, first, link);
        finish(ledger, &group, &outcome);
        return;
    }
    uint64_t full_at_us = steady_us() + GROUP_US_MAX;
    size_t size = listed.count ? listed.count : group_size(ledger);
    struct job *job = NULL;
    for (size_t count = 0; count < size && (job = take(ledger, access)); count++) {
        if (listed.count && listed.is_blocked[count] && waits_for_lock(store, job)) {
            STAILQ_INSERT_TAIL(&ledger->blocked, job, link);
            continue;
        }
        STAILQ_INSERT_TAIL(&group, job, link);
        perform(store, job);
        if (ow_store_is_spoiled(store) || steady_us() >= full_at_us)
            break;
    }
    uint64_t began_us = steady_us();
    if (ow_store_end(store, &outcome) == OW_OK && ow_store_changes(store) != changes)
        count_commit(ledger, steady_us() - began_us);
    finish(ledger, &group, &outcome);
}

/* Opening and closing write too, so they are also done here, where SIGXFSZ is only an error. */
static void *run_thread(void *context)
{
    struct ow_ledger *ledger = context;
    struct ow_error outcome = {0};
    struct jobs group = STAILQ_HEAD_INITIALIZER(group);
    STAILQ_INSERT_TAIL(&group, &ledger->opening, link);
    ow_store_open(ledger->location, ledger->how, &ledger->store, &outcome);
    finish(ledger, &group, &outcome);

    for (enum ow_access access = OW_READS; await_work(ledger, &access);)
        run_group(ledger, access);
    ow_store_close(ledger->store);
    return NULL;
}

/* The loop's thread. */

static void free_ledger(struct ow_ledger *ledger)
{
    for (struct job *job; (job = pop(&ledger->finished));)
        free(job);
    if (ledger->listener)
        event_free(ledger->listener);
    for (size_t i = 0; i < OW_COUNT(ledger->bell); i++)
        if (ledger->bell[i] >= 0)
            close(ledger->bell[i]);
    pthread_cond_destroy(&ledger->has_finished);
    pthread_cond_destroy(&ledger->has_work);
    pthread_mutex_destroy(&ledger->mutex);
    free(ledger);
}

static void deliver(evutil_socket_t bell, short events, void *context)
{
    (void)events;
    struct ow_ledger *ledger = context;
    if (read(bell, &(char){0}, 1) != 1)
        return;

    struct jobs ready = STAILQ_HEAD_INITIALIZER(ready);
    pthread_mutex_lock(&ledger->mutex);
    STAILQ_CONCAT(&ready, &ledger->finished);
    pthread_mutex_unlock(&ledger->mutex);

    ledger->is_delivering = true;
    for (struct job *job; (job = pop(&ready)); free(job)) {
        if (!ledger->is_closing)
            job->done(job->context, &job->err);
    }
    ledger->is_delivering = false;
    if (ledger->is_closing)
        free_ledger(ledger);
}

static void enqueue(struct ow_ledger *ledger, struct job *job)
{
    pthread_mutex_lock(&ledger->mutex);
    STAILQ_INSERT_TAIL(&ledger->queued, job, link);
    pthread_mutex_unlock(&ledger->mutex);
    pthread_cond_signal(&ledger->has_work);
}

static enum ow_code await_job(struct ow_ledger *ledger, const struct job *job, struct ow_error *err)
{
    pthread_mutex_lock(&ledger->mutex);
    while (!job->is_over)
        pthread_cond_wait(&ledger->has_finished, &ledger->mutex);
    pthread_mutex_unlock(&ledger->mutex);
    if (job->err.code != OW_OK)
        *err = job->err;
    return job->err.code;
}

enum ow_code ow_ledger_open(struct event_base *loop, const char *location, unsigned opening,
                            struct ow_ledger **out, struct ow_error *err)
{
    *out = NULL;
    struct ow_ledger *ledger = ow_alloc(1, sizeof *ledger);
    ledger->location = location;
    ledger->how = opening;
    pthread_mutex_init(&ledger->mutex, NULL);
    pthread_cond_init(&ledger->has_work, NULL);
    pthread_cond_init(&ledger->has_finished, NULL);
    STAILQ_INIT(&ledger->blocked);
    STAILQ_INIT(&ledger->queued);
    STAILQ_INIT(&ledger->finished);

    ledger->bell[0] = ledger->bell[1] = -1;
    int failure =
        !ow_pipe_make(ledger->bell) ? errno : ow_thread_start(&ledger->thread, run_thread, ledger);
    if (failure) {
        free_ledger(ledger);
        return ow_fail(err, OW_UNAVAILABLE, "cannot start the ledger's thread: %s",
                       strerror(failure));
    }
    if (await_job(ledger, &ledger->opening, err) != OW_OK) {
        ow_ledger_close(ledger);
        return err->code;
    }
    ledger->listener =
        ow_must(event_new(loop, ledger->bell[0], EV_READ | EV_PERSIST, deliver, ledger));
    event_add(ledger->listener, NULL);
    *out = ledger;
    return OW_OK;
}

void ow_ledger_close(struct ow_ledger *ledger)
{
    if (!ledger)
        return;
    pthread_mutex_lock(&ledger->mutex);
    ledger->is_closing = true;
    pthread_mutex_unlock(&ledger->mutex);
    pthread_cond_signal(&ledger->has_work);
    pthread_join(ledger->thread, NULL);
    if (!ledger->is_delivering)
        free_ledger(ledger);
}

void ow_ledger_run(struct ow_ledger *ledger, enum ow_access access, struct ow_hint hint,
                   ow_ledger_work *work, ow_ledger_done *done, void *context)
{
    struct job *job = ow_alloc(1, sizeof *job);
    *job = (struct job){
        .access = access, .hint = hint, .work = work, .done = done, .context = context};
    enqueue(ledger, job);
}

enum ow_code ow_ledger_run_now(struct ow_ledger *ledger, enum ow_access access,
                               ow_ledger_work *work, void *context, struct ow_error *err)
{
    struct job job = {.access = access, .work = work, .context = context};
    enqueue(ledger, &job);
    return await_job(ledger, &job, err);
}

void ow_ledger_recycle(struct ow_ledger *ledger, struct ow_operation **operation)
{
    struct ow_operation *spare = *operation;
    if (ledger && spare && spare->stored_length == spare->facts.length &&
        (spare->stored_length >= LONG_EVIDENCE || ow_facts_attempt_out(&spare->facts)))
        spare = atomic_exchange(&ledger->store->spares[spare->serial % OW_SPARES], spare);
    ow_operation_free(spare);
    *operation = NULL;
}

struct ow_ledger_counts ow_ledger_counts(const struct ow_ledger *ledger)
{
    struct ow_ledger_counts counts = {.commit_us = ledger->commit_us};
    for (size_t i = 0; i < OW_COMMIT_BOUNDS; i++) {
        counts.commits += ledger->commits[i];
        counts.commits_within[i] = counts.commits;
    }
    counts.commits += ledger->commits[OW_COMMIT_BOUNDS];
    return counts;
}
