/* The `exec` transport. The answer is what the child wrote until it exited: the end of its pipes
 * is not awaited, since a process that it left behind may hold them open for ever. */
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "routes/transport.h"
#include "routes/transports/launch.h"

enum {
    CHUNK_BYTES = 64 << 10,
    ERRORS_KEPT_BYTES = 64 << 10, /* More than any secret, of which a part may be at the end. */
    ERRORS_SHOWN_BYTES = 300,
};

enum stream { OUTPUT, ERRORS, STREAM_COUNT };

/* Freed once it is both stopped and reaped. */
struct child {
    struct ow_trip *trip; /* NULL once stopped. */
    struct ow_child process;
    bool is_reaped;
    struct event *streams[STREAM_COUNT];
};

/* Secrets are hidden first, so that the cut cannot leave half of one. */
static void keep_end_of_remark(struct ow_answer *answer, size_t bytes_max)
{
    ow_secrets_hide(answer->secrets, &answer->remark);
    if (answer->remark.length <= bytes_max)
        return;
    struct ow_text whole = answer->remark;
    size_t start = whole.length - bytes_max;
    while ((whole.bytes[start] & 0xC0) == 0x80)
        start++; /* To the start of a character. */
    answer->remark = (struct ow_text){0};
    ow_text_add(&answer->remark, "…");
    ow_text_add_bytes(&answer->remark, whole.bytes + start, whole.length - start);
    ow_text_free(&whole);
}

/* Returns how many bytes it took: 0 if there are no more, or none are wanted. */
static size_t read_chunk(struct child *child, enum stream stream)
{
    struct ow_answer *answer = &child->trip->answer;
    char chunk[CHUNK_BYTES];
    ssize_t count = read(event_get_fd(child->streams[stream]), chunk, sizeof chunk);
    if (count == 0)
        event_del(child->streams[stream]);
    if (count <= 0)
        return 0;
    if (stream == OUTPUT)
        return ow_trip_receive(child->trip, chunk, (size_t)count) ? (size_t)count : 0;
    ow_text_add_bytes(&answer->remark, chunk, (size_t)count);
    if (answer->remark.length > (size_t)2 * ERRORS_KEPT_BYTES)
        keep_end_of_remark(answer, ERRORS_KEPT_BYTES);
    return (size_t)count;
}

static void on_readable(evutil_socket_t descriptor, short what, void *context)
{
    (void)what;
    struct child *child = context;
    read_chunk(child, descriptor == event_get_fd(child->streams[OUTPUT]) ? OUTPUT : ERRORS);
}

/* Takes what is in the pipe now, however much more is written to it meanwhile. */
static void read_rest(struct child *child, enum stream stream)
{
    int waiting = 0;
    ioctl(event_get_fd(child->streams[stream]), FIONREAD, &waiting);
    for (size_t count = 1; waiting > 0 && count > 0; waiting -= (int)count)
        count = read_chunk(child, stream);
    event_del(child->streams[stream]);
}

/* It leaves the child unreaped, so that its id is not reused while the loop may yet signal it. */
static void await_exit(void *context)
{
    const struct child *child = context;
    siginfo_t ignored;
    waitid(P_PID, (id_t)child->process.pid, &ignored, WEXITED | WNOWAIT);
}

static void on_exit_seen(void *context)
{
    struct child *child = context;
    struct ow_trip *trip = child->trip;
    int status = 0;
    bool has_status = waitpid(child->process.pid, &status, WNOHANG) == child->process.pid;
    child->is_reaped = true;
    ow_child_release(&child->process);
    if (!trip) {
        free(child);
        return;
    }
    read_rest(child, OUTPUT);
    read_rest(child, ERRORS);
    if (!has_status) {
        ow_trip_give_up(trip, "its exit status was lost");
    } else if (WIFSIGNALED(status)) {
        ow_trip_give_up(trip, "ended by signal %d (%s)", WTERMSIG(status),
                        strsignal(WTERMSIG(status)));
    } else {
        trip->answer.status = WEXITSTATUS(status);
        trip->answer.ending = trip->answer.trouble.length > 0 ? OW_CUT_SHORT : OW_WHOLE;
        ow_trip_finish(trip);
    }
}

static struct child *watch(struct ow_trip *trip, struct ow_child process, const int *outputs)
{
    struct child *child = ow_alloc(1, sizeof *child);
    child->trip = trip;
    child->process = process;
    trip->answer.ending = OW_NO_ANSWER;
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        child->streams[i] =
            ow_must(event_new(trip->loop, outputs[i], EV_READ | EV_PERSIST, on_readable, child));
        event_add(child->streams[i], NULL);
    }
    ow_workers_run(trip->workers, await_exit, on_exit_seen, child);
    return child;
}

static void *start(struct ow_trip *trip, const struct ow_request *request)
{
    struct ow_launch launch = {0};
    struct ow_error err;
    struct child *child = NULL;
    enum ow_code code = ow_launch_prepare(&launch, request, &err);
    if (code == OW_OK && request->purpose == OW_TO_PROBE) {
        trip->answer.ending = OW_WHOLE;
        ow_trip_finish(trip);
    } else if (code == OW_OK && ow_trip_is_in_time(trip)) {
        struct ow_child process;
        int outputs[STREAM_COUNT];
        code = ow_launch_spawn(&launch, &process, outputs, &err);
        child = code == OW_OK ? watch(trip, process, outputs) : NULL;
    }
    if (code != OW_OK)
        ow_trip_give_up(trip, "%s", err.message);
    ow_launch_free(&launch);
    return child;
}

static void stop(void *state)
{
    struct child *child = state;
    if (!child->is_reaped)
        ow_child_signal(&child->process, SIGKILL);
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        int descriptor = event_get_fd(child->streams[i]);
        event_free(child->streams[i]);
        close(descriptor);
    }
    keep_end_of_remark(&child->trip->answer, ERRORS_SHOWN_BYTES);
    child->trip = NULL;
    if (child->is_reaped)
        free(child);
}

static enum ow_verdict verdict(int status)
{
    return status == 0 ? OW_VERDICT_APPLIED : OW_VERDICT_UNKNOWN;
}

const struct ow_transport_table ow_exec_transport = {
    .status_name = "exit status",
    .start = start,
    .stop = stop,
    .verdict = verdict,
};
