#include "routes/transports/blocking.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json_write.h"

/* The loop and the thread race to leave UNDECIDED, so a request that was reported as not sent can
 * never go out after all. */
enum fate { UNDECIDED, COMMITTED, CALLED_OFF };

enum stage { WAITING, WORKING, THROUGH };

/* Freed once it is stopped and no thread works on it. */
struct shift {
    struct ow_blocking blocking;  /* First, so that it is its shift. */
    struct ow_carriage *carriage; /* NULL once stopped. */
    struct ow_workers *workers;
    ow_blocking_work *work;
    int64_t deadline_at;
    atomic_int fate;
    enum stage stage;
    char *lane;
    struct queue *queue;
    TAILQ_ENTRY(shift) link;
};

/* A transport's shifts that are not through, oldest first. */
TAILQ_HEAD(queue, shift);

bool ow_blocking_is_stopped(const struct ow_blocking *blocking)
{
    return poll(&(struct pollfd){.fd = blocking->stop_descriptor, .events = POLLIN}, 1, 0) > 0;
}

bool ow_blocking_commit(struct ow_blocking *blocking)
{
    struct shift *shift = (struct shift *)blocking;
    int fate = UNDECIDED;
    if (ow_now() < shift->deadline_at &&
        atomic_compare_exchange_strong(&shift->fate, &fate, COMMITTED)) {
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

static void free_shift(struct shift *shift)
{
    close(shift->blocking.stop_descriptor);
    ow_answer_free(&shift->blocking.answer);
    json_decref(shift->blocking.fields);
    free(shift->blocking.key);
    free(shift->blocking.attachments);
    free(shift->lane);
    free(shift);
}

static struct shift *first_in_lane(const struct queue *queue, const char *lane)
{
    struct shift *shift = TAILQ_FIRST(queue);
    while (shift && !ow_same(shift->lane, lane))
        shift = TAILQ_NEXT(shift, link);
    return shift;
}

static void run_work(void *context)
{
    struct shift *shift = context;
    shift->work(&shift->blocking);
}

static void on_through(void *context);

static void begin(struct shift *shift)
{
    shift->stage = WORKING;
    ow_workers_run(shift->workers, run_work, on_through, shift);
}

static void on_through(void *context)
{
    struct shift *shift = context;
    shift->stage = THROUGH;
    TAILQ_REMOVE(shift->queue, shift, link);
    struct shift *next = shift->lane ? first_in_lane(shift->queue, shift->lane) : NULL;
    if (next)
        begin(next);
    if (!shift->carriage) {
        free_shift(shift);
        return;
    }
    shift->carriage->answer = shift->blocking.answer;
    shift->blocking.answer = (struct ow_answer){0};
    ow_carriage_finish(shift->carriage);
}

void *ow_blocking_start(struct ow_carriage *carriage, const struct ow_request *request,
                        ow_blocking_work *work, const char *lane)
{
    int stop_descriptor = eventfd(0, EFD_CLOEXEC);
    if (stop_descriptor < 0) {
        ow_carriage_give_up(carriage, "cannot start: %s", strerror(errno));
        return NULL;
    }
    if (!*carriage->shared) {
        struct queue *queue = *carriage->shared = ow_alloc(1, sizeof *queue);
        TAILQ_INIT(queue);
    }
    struct shift *shift = ow_alloc(1, sizeof *shift);
    *shift = (struct shift){
        .blocking = {.purpose = request->purpose,
                     .call = *request->call,
                     .fields = json_deep_copy(request->fields),
                     .key = ow_copy(request->key),
                     .attachments = ow_copy(request->attachments),
                     .answer_bytes_max = carriage->answer_bytes_max,
                     .stop_descriptor = stop_descriptor,
                     .answer = carriage->answer},
        .carriage = carriage,
        .workers = carriage->workers,
        .work = work,
        .deadline_at = request->deadline_at,
        .lane = ow_copy(lane),
        .queue = *carriage->shared,
    };
    carriage->answer.ending = OW_NO_ANSWER; /* Until ow_blocking_stop() knows better. */
    TAILQ_INSERT_TAIL(shift->queue, shift, link);
    if (!lane || first_in_lane(shift->queue, lane) == shift)
        begin(shift);
    return shift;
}

void ow_blocking_stop(void *state)
{
    struct shift *shift = state;
    struct ow_answer *answer = &shift->carriage->answer;
    int fate = UNDECIDED;
    if (shift->stage != THROUGH &&
        atomic_compare_exchange_strong(&shift->fate, &fate, CALLED_OFF)) {
        answer->ending = OW_NOTHING_LEFT;
        ow_text_add(&answer->trouble, ", before anything was sent");
    }
    shift->carriage = NULL;
    if (shift->stage == WORKING) {
        eventfd_write(shift->blocking.stop_descriptor, 1);
        return;
    }
    if (shift->stage == WAITING)
        TAILQ_REMOVE(shift->queue, shift, link);
    free_shift(shift);
}
