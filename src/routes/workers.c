#include "routes/workers.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/platform.h"
#include "base/thread.h"

struct ow_workers {
    int finished[2];      /* A pipe, down which each thread sends its job when it is through. */
    struct event *listen; /* Pending only while there is work, so that an idle loop can end. */
    size_t running;
};

struct job {
    pthread_t thread;
    int finished;
    void (*work)(void *);
    void (*done)(void *);
    void *context;
};

/* Running out of threads is like running out of memory: the ledger makes stopping safe. */
static void require(int error)
{
    if (error == 0)
        return;
    fprintf(stderr, "onceward: cannot start a worker: %s\n", strerror(error));
    abort();
}

static void *run_job(void *context)
{
    struct job *job = context;
    job->work(job->context);
    ssize_t written = write(job->finished, &context, sizeof context);
    assert(written == sizeof context);
    return NULL;
}

static void collect_one(struct ow_workers *workers)
{
    void *sent = NULL;
    if (read(workers->finished[0], &sent, sizeof sent) != sizeof sent)
        return; /* A signal came first. */
    struct job *job = sent;
    pthread_join(job->thread, NULL);
    if (--workers->running == 0)
        event_del(workers->listen);
    job->done(job->context);
    free(job);
}

static void on_finished(evutil_socket_t descriptor, short what, void *workers)
{
    (void)descriptor, (void)what;
    collect_one(workers);
}

struct ow_workers *ow_workers_new(struct event_base *loop)
{
    struct ow_workers *workers = ow_alloc(1, sizeof *workers);
    require(ow_pipe_make(workers->finished) ? 0 : errno);
    workers->listen =
        ow_must(event_new(loop, workers->finished[0], EV_READ | EV_PERSIST, on_finished, workers));
    return workers;
}

void ow_workers_free(struct ow_workers *workers)
{
    while (workers->running > 0)
        collect_one(workers);
    event_free(workers->listen);
    close(workers->finished[0]);
    close(workers->finished[1]);
    free(workers);
}

void ow_workers_run(struct ow_workers *workers, void (*work)(void *), void (*done)(void *),
                    void *context)
{
    struct job *job = ow_alloc(1, sizeof *job);
    *job = (struct job){
        .finished = workers->finished[1], .work = work, .done = done, .context = context};
    if (workers->running++ == 0)
        event_add(workers->listen, NULL);
    require(ow_thread_start(&job->thread, run_job, job));
}
