#include "doors/run/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/platform.h"
#include "routes/transports/launch.h"

enum {
    GRACE_MS = 5000,
    LINGER_MS = 200, /* A daemon that it leaves behind may keep its output open for ever. */
    PIECE_BYTES = 64 << 10,
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128,
};

static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};

struct running {
    struct ow_child child;
    int outputs[2]; /* -1 once it has ended. */
    struct event *readers[2];
    struct event *signals[OW_COUNT(watched)];
    struct event *timer;
    int terminal; /* While the child has it; else -1. */
    bool is_interrupted;
    bool has_ended;
    bool has_lingered;
    struct ow_foreground_ending ending;
};

static void set_timer(const struct running *running, int64_t delay_ms)
{
    const struct timeval delay = ow_timeval(delay_ms);
    evtimer_add(running->timer, &delay);
}

static void take_terminal_back(struct running *running)
{
    if (running->terminal < 0)
        return;
    tcsetpgrp(running->terminal, getpgrp());
    close(running->terminal);
    running->terminal = -1;
}

/* It has a process group of its own, so it is stopped when it first reads the terminal. */
static void hear_stop(struct running *running, int number)
{
    bool had_terminal = running->terminal >= 0;
    if (number == SIGSTOP)
        return;
    take_terminal_back(running);
    int terminal = open(_PATH_TTY, O_RDWR | O_CLOEXEC);
    if (terminal >= 0 && (had_terminal || tcgetpgrp(terminal) != getpgrp()))
        raise(SIGTSTP); /* Our own shell then has its turn, until `fg`. */
    if (terminal >= 0 && tcgetpgrp(terminal) == getpgrp()) {
        signal(SIGTTOU, SIG_IGN);
        tcsetpgrp(terminal, getpgid(running->child.pid));
        running->terminal = terminal;
    } else if (terminal >= 0) {
        close(terminal);
    }
    ow_child_signal(&running->child, SIGCONT);
}

static void on_signal(evutil_socket_t number, short events, void *context)
{
    (void)events;
    struct running *running = context;
    int status = 0;
    if (running->has_ended)
        return;
    if (number != SIGCHLD) {
        running->is_interrupted = true; /* It may well exit with 0, and its work half done. */
        ow_child_signal(&running->child, number);
        return;
    }
    if (waitpid(running->child.pid, &status, WNOHANG | WUNTRACED) <= 0)
        return;
    if (WIFSTOPPED(status)) {
        hear_stop(running, WSTOPSIG(status));
        return;
    }
    running->has_ended = true;
    running->ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    if (running->ending.how != OW_FOREGROUND_TIMED_OUT)
        running->ending.how = WIFEXITED(status) && !running->is_interrupted ? OW_FOREGROUND_EXITED
                                                                            : OW_FOREGROUND_KILLED;
    /* What it started must not go on to make the effect that a check has found absent. */
    if (running->ending.how != OW_FOREGROUND_EXITED)
        kill(-running->child.keeper, SIGKILL);
    set_timer(running, LINGER_MS);
}

static void on_timer(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct running *running = context;
    running->has_lingered = running->has_ended;
    if (running->has_ended)
        return;
    ow_child_signal(&running->child,
                    running->ending.how == OW_FOREGROUND_TIMED_OUT ? SIGKILL : SIGTERM);
    running->ending.how = OW_FOREGROUND_TIMED_OUT;
    set_timer(running, GRACE_MS);
}

static void wake(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events, (void)context;
}

static void close_output(struct running *running, int index)
{
    if (running->readers[index])
        event_free(running->readers[index]);
    if (running->outputs[index] >= 0)
        close(running->outputs[index]);
    running->readers[index] = NULL;
    running->outputs[index] = -1;
}

static void pass_output(struct running *running, const struct ow_foreground_job *job, int index)
{
    char bytes[PIECE_BYTES];
    ssize_t length =
        running->outputs[index] < 0 ? 0 : read(running->outputs[index], bytes, sizeof bytes);
    if (length > 0)
        job->output(job->context, STDOUT_FILENO + index, bytes, (size_t)length);
    else if (length == 0 || (errno != EAGAIN && errno != EINTR))
        close_output(running, index);
}

/* As after 2>&1. Two pipes would then lose the order of its lines. */
static bool outputs_are_one(void)
{
    struct stat out;
    struct stat error;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
           out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

/* As a shell does with a file that has no #! line. */
static int start_as_script(struct running *running, struct ow_launch launch, const int streams[3])
{
    size_t count = 0;
    while (launch.argv[count])
        count++;
    char **argv = ow_alloc(count + 2, sizeof *argv);
    memcpy(argv + 1, launch.argv, count * sizeof *argv);
    argv[1] = launch.program;
    argv[0] = launch.program = _PATH_BSHELL;
    launch.argv = argv;
    int error = ow_launch_start(&launch, streams, &running->child);
    free(argv);
    return error;
}

/* What it has left running would die at its next write, so `cat` passes that on from here. */
static void hand_on_output(const struct running *running, int index)
{
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    if (running->outputs[index] < 0 || fcntl(running->outputs[index], F_SETFL, 0) != 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, running->outputs[index], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO + index, STDOUT_FILENO);
    ow_spawn_confine(&actions, STDERR_FILENO + 1, "/");
    (void)posix_spawn(&pid, _PATH_BSHELL, &actions, NULL, (char *[]){"sh", "-c", "exec cat", NULL},
                      (char *[]){"PATH=" _PATH_DEFPATH, NULL});
    posix_spawn_file_actions_destroy(&actions);
}

/* Returns 0, or an errno. */
static int start(struct running *running, struct ow_launch launch, bool keeps_order)
{
    int streams[3] = {STDIN_FILENO, -1, -1};
    int error = 0;
    for (int i = 0; i < 2 && !error; i++) {
        int ends[2] = {-1, -1};
        error = ow_pipe_make(ends) && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 ? 0 : errno;
        running->outputs[i] = ends[0];
        streams[i + 1] = ends[1];
    }
    if (keeps_order && !error && outputs_are_one())
        dup2(streams[STDOUT_FILENO], streams[STDERR_FILENO]);
    launch.environment = environ; /* It is the user's own command, so nothing is withheld. */
    error = error ? error : ow_launch_start(&launch, streams, &running->child);
    if (error == ENOEXEC)
        error = start_as_script(running, launch, streams);
    close(streams[STDOUT_FILENO]);
    close(streams[STDERR_FILENO]);
    return error;
}

static void follow(struct event_base *loop, struct running *running,
                   const struct ow_foreground_job *job)
{
    set_timer(running, job->timeout_ms);
    for (int i = 0; i < 2; i++)
        running->readers[i] = ow_must(event_new(loop, running->outputs[i], EV_READ, wake, NULL));
    while (!running->has_ended ||
           (!running->has_lingered && (running->readers[0] || running->readers[1]))) {
        for (int i = 0; i < 2; i++)
            if (running->readers[i])
                event_add(running->readers[i], NULL);
        event_base_loop(loop, EVLOOP_ONCE);
        pass_output(running, job, 0);
        pass_output(running, job, 1);
    }
    /* A slow reader of ours may have used up the lingering, while the pipes were still full. */
    for (int i = 0; i < 2; i++) {
        pass_output(running, job, i);
        hand_on_output(running, i);
    }
}

struct ow_foreground_ending ow_foreground_run(struct event_base *loop,
                                              const struct ow_foreground_job *job)
{
    struct running running = {.outputs = {-1, -1}, .terminal = -1, .ending.status = NOT_FOUND};
    running.timer = ow_must(evtimer_new(loop, on_timer, &running));
    for (size_t i = 0; i < OW_COUNT(watched); i++) {
        struct sigaction before;
        sigaction(watched[i], NULL, &before);
        running.signals[i] = ow_must(evsignal_new(loop, watched[i], on_signal, &running));
        if (watched[i] == SIGCHLD || before.sa_handler != SIG_IGN) /* As `nohup` leaves it. */
            evsignal_add(running.signals[i], NULL);
    }
    json_t *fields = json_pack("{sO}", "argv", job->argv);
    struct ow_launch launch = {0};
    struct ow_error *trouble = &running.ending.trouble;
    if (ow_launch_prepare(&launch,
                          &(struct ow_request){.call = &(struct ow_call){0}, .fields = fields},
                          trouble) == OW_OK) {
        int error = start(&running, launch, job->keeps_order);
        running.ending.status = CANNOT_RUN;
        if (error)
            ow_fail(trouble, OW_INVALID, "cannot run %s: %s", launch.argv[0], strerror(error));
        else
            follow(loop, &running, job);
    }
    take_terminal_back(&running);
    ow_child_release(&running.child);
    ow_launch_free(&launch);
    json_decref(fields);
    for (int i = 0; i < 2; i++)
        close_output(&running, i);
    for (size_t i = 0; i < OW_COUNT(watched); i++)
        event_free(running.signals[i]);
    event_free(running.timer);
    return running.ending;
}
