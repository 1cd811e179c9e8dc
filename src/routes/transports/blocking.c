#include "routes/transports/blocking.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json_write.h"
#include "base/platform.h"

/* The loop and the thread race to leave UNDECIDED, so a request that was reported as not sent can
 * never go out after all. */
enum commitment { UNDECIDED, COMMITTED, CALLED_OFF };

enum stage { WAITING, WORKING, THROUGH };

/* Freed once it is stopped and no thread works on it. */
struct task {
    struct ow_blocking blocking; /* First, so that it is its task. */
    int stopper;                 /* The other end of its `stop_descriptor`. */
    struct ow_trip *trip;        /* NULL once stopped. */
    struct ow_workers *workers;
    ow_blocking_work *work;
    int64_t deadline_at;
    atomic_int commitment;
    enum stage stage;
    char *resource;
    struct queue *queue;
    TAILQ_ENTRY(task) link;
};

/* A transport's tasks that are not through, oldest first. */
TAILQ_HEAD(queue, task);

bool ow_blocking_is_stopped(const struct ow_blocking *blocking)
{
    return poll(&(struct pollfd){.fd = blocking->stop_descriptor, .events = POLLIN}, 1, 0) > 0;
}

bool ow_blocking_commit(struct ow_blocking *blocking)
{
    struct task *task = (struct task *)blocking;
    int commitment = UNDECIDED;
    if (ow_now() < task->deadline_at &&
        atomic_compare_exchange_strong(&task->commitment, &commitment, COMMITTED)) {
        blocking->answer.ending = OW_NO_ANSWER;
        return true;
    }
    ow_blocking_fail(blocking, "timed out before anything was sent");
    return false;
}

void ow_blocking_fail(struct ow_blocking *blocking, const char *format, ...)
{
    if (blocking->answer.trouble.length > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    ow_text_vprintf(&blocking->answer.trouble, format, arguments);
    va_end(arguments);
}

void ow_blocking_answer(struct ow_blocking *blocking, int status, json_t *body)
{
    blocking->answer.ending = OW_WHOLE;
    blocking->answer.status = status;
    if (body)
        ow_text_add_json(&blocking->answer.body, body);
    json_decref(body);
}

static void free_task(struct task *task)
{
    close(task->blocking.stop_descriptor);
    close(task->stopper);
    ow_answer_free(&task->blocking.answer);
    json_decref(task->blocking.fields);
    free(task->blocking.key);
    free(task->blocking.attachments);
    free(task->resource);
    free(task);
}

static struct task *first_for_resource(const struct queue *queue, const char *resource)
{
    struct task *task = TAILQ_FIRST(queue);
    while (task && !ow_same(task->resource, resource))
        task = TAILQ_NEXT(task, link);
    return task;
}

static void run_work(void *context)
{
    struct task *task = context;
    task->work(&task->blocking);
}

static void on_through(void *context);

static void begin(struct task *task)
{
    task->stage = WORKING;
    ow_workers_run(task->workers, run_work, on_through, task);
}

static void on_through(void *context)
{
    struct task *task = context;
    task->stage = THROUGH;
    TAILQ_REMOVE(task->queue, task, link);
    struct task *next = task->resource ? first_for_resource(task->queue, task->resource) : NULL;
    if (next)
        begin(next);
    if (!task->trip) {
        free_task(task);
        return;
    }
    task->trip->answer = task->blocking.answer;
    task->blocking.answer = (struct ow_answer){0};
    ow_trip_finish(task->trip);
}

void *ow_blocking_start(struct ow_trip *trip, const struct ow_request *request,
                        ow_blocking_work *work, const char *resource)
{
    int stop[2];
    if (!ow_pipe_make(stop)) {
        ow_trip_give_up(trip, "cannot start: %s", strerror(errno));
        return NULL;
    }
    if (!*trip->shared) {
        struct queue *queue = *trip->shared = ow_alloc(1, sizeof *queue);
        TAILQ_INIT(queue);
    }
    struct task *task = ow_alloc(1, sizeof *task);
    *task = (struct task){
        .blocking = {.purpose = request->purpose,
                     .call = *request->call,
                     .fields = json_deep_copy(request->fields),
                     .key = ow_copy(request->key),
                     .attachments = ow_copy(request->attachments),
                     .answer_bytes_max = trip->answer_bytes_max,
                     .stop_descriptor = stop[0],
                     .answer = trip->answer},
        .stopper = stop[1],
        .trip = trip,
        .workers = trip->workers,
        .work = work,
        .deadline_at = request->deadline_at,
        .resource = ow_copy(resource),
        .queue = *trip->shared,
    };
    trip->answer.ending = OW_NO_ANSWER; /* Until ow_blocking_stop() knows better. */
    TAILQ_INSERT_TAIL(task->queue, task, link);
    if (!resource || first_for_resource(task->queue, resource) == task)
        begin(task);
    return task;
}

void ow_blocking_stop(void *state)
{
    struct task *task = state;
    struct ow_answer *answer = &task->trip->answer;
    int commitment = UNDECIDED;
    if (task->stage != THROUGH &&
        atomic_compare_exchange_strong(&task->commitment, &commitment, CALLED_OFF)) {
        answer->ending = OW_NOTHING_LEFT;
        ow_text_add(&answer->trouble, ", before anything was sent");
    }
    task->trip = NULL;
    if (task->stage == WORKING) {
        ow_pipe_ring(task->stopper);
        return;
    }
    if (task->stage == WAITING)
        TAILQ_REMOVE(task->queue, task, link);
    free_task(task);
}
