#include "routes/mcp/peer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/platform.h"
#include "routes/transports/launch.h"

enum { KILL_AFTER_MS = 500, MUTE_GRACE_MS = 200 };

struct ow_peer {
    struct ow_peer_options options;
    struct ow_child process;
    struct ow_pipe *pipe;
    struct event *child_changed;
    struct event *escalation;
    int next_signal;
    bool is_mute;
    char *how; /* NULL until it is reaped. */
};

static void take(void *context, const struct ow_rpc_message *message)
{
    const struct ow_peer *peer = context;
    peer->options.take(peer->options.context, message);
}

static void escalate(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_peer *peer = context;
    struct timeval delay = ow_timeval(KILL_AFTER_MS);
    ow_child_signal(&peer->process, peer->next_signal);
    peer->next_signal = SIGKILL;
    evtimer_add(peer->escalation, &delay);
}

void ow_peer_dismiss(struct ow_peer *peer, int64_t grace_ms)
{
    struct timeval delay = ow_timeval(grace_ms);
    ow_pipe_close_output(peer->pipe);
    if (!peer->how && peer->next_signal == SIGTERM)
        evtimer_add(peer->escalation, &delay);
}

static void on_mute(void *context)
{
    struct ow_peer *peer = context;
    peer->is_mute = true;
    if (peer->how)
        peer->options.ended(peer->options.context, peer->how);
    else if (!evtimer_pending(peer->escalation, NULL))
        ow_peer_dismiss(peer, MUTE_GRACE_MS);
}

/* The end of its output is not awaited: a process that it left behind may hold that open. */
static void on_child_changed(evutil_socket_t number, short what, void *context)
{
    (void)number, (void)what;
    struct ow_peer *peer = context;
    int status = 0;
    if (peer->how || waitpid(peer->process.pid, &status, WNOHANG) != peer->process.pid)
        return;
    evtimer_del(peer->escalation);
    peer->how = WIFSIGNALED(status) ? ow_format("was ended by signal %d", WTERMSIG(status))
                                    : ow_format("exited with status %d", WEXITSTATUS(status));
    if (peer->is_mute)
        on_mute(peer);
    else
        ow_pipe_read_rest(peer->pipe);
}

static enum ow_code spawn(struct ow_peer *peer, struct event_base *loop,
                          const struct ow_launch *launch, struct ow_error *err)
{
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    int error = ow_pipe_make(input) && ow_pipe_make(output)
                    ? ow_launch_start(launch, (int[]){input[0], output[1], peer->options.errors},
                                      &peer->process)
                    : errno;
    const int unused[] = {input[0], output[1], error ? input[1] : -1, error ? output[0] : -1};
    for (size_t i = 0; i < OW_COUNT(unused); i++)
        if (unused[i] >= 0)
            close(unused[i]);
    if (error)
        return ow_fail(err, OW_UNAVAILABLE, "cannot run %s: %s", launch->argv[0], strerror(error));
    peer->pipe = ow_pipe_new(loop, &(struct ow_pipe_options){.input = output[0],
                                                             .output = input[1],
                                                             .bytes_max = peer->options.bytes_max,
                                                             .take = take,
                                                             .ended = on_mute,
                                                             .context = peer});
    return OW_OK;
}

enum ow_code ow_peer_start(struct event_base *loop, const struct ow_peer_options *options,
                           struct ow_peer **out, struct ow_error *err)
{
    struct ow_peer *peer = ow_alloc(1, sizeof *peer);
    *peer = (struct ow_peer){
        .options = *options,
        .child_changed = ow_must(evsignal_new(loop, SIGCHLD, on_child_changed, peer)),
        .escalation = ow_must(evtimer_new(loop, escalate, peer)),
        .next_signal = SIGTERM,
    };
    evsignal_add(peer->child_changed, NULL);

    const struct ow_request request = {.call = &(struct ow_call){.folder = options->folder},
                                       .fields = options->fields,
                                       .key = options->key};
    struct ow_launch launch = {0};
    enum ow_code code = ow_launch_prepare(&launch, &request, err);
    if (code == OW_OK)
        code = spawn(peer, loop, &launch, err);
    ow_launch_free(&launch);
    *out = code == OW_OK ? peer : NULL;
    if (!*out)
        ow_peer_free(peer);
    return code;
}

struct ow_pipe *ow_peer_pipe(const struct ow_peer *peer)
{
    return peer->pipe;
}

void ow_peer_free(struct ow_peer *peer)
{
    if (!peer)
        return;
    if (peer->pipe && !peer->how) {
        ow_child_signal(&peer->process, SIGKILL);
        waitpid(peer->process.pid, NULL, 0);
    }
    ow_child_release(&peer->process);
    ow_pipe_free(peer->pipe);
    event_free(peer->child_changed);
    event_free(peer->escalation);
    free(peer->how);
    free(peer);
}
