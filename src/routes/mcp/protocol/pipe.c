#include "routes/mcp/protocol/pipe.h"

#include <errno.h>
#include <event2/buffer.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 << 10, UNSENT_BYTES_MAX = 1 << 20 };

struct mark {
    STAILQ_ENTRY(mark) link;
    size_t position; /* In all that was ever written. */
    void (*done)(void *context, bool has_left);
    void *context;
};

struct ow_pipe {
    struct ow_pipe_options options;
    struct ow_rpc_framer framer;
    struct event *readable;
    struct event *writable; /* NULL once the output is closed. */
    int output_flags;
    struct evbuffer *unsent;
    size_t sent_bytes;
    STAILQ_HEAD(, mark) marks;
    struct ow_pipe *source;
    struct ow_pipe *sink;
    bool closes_output;
    bool is_broken;
    bool has_ended;
    bool is_reading;
    bool is_freed;
};

struct event_base *ow_pipe_loop_new(void)
{
    struct event_config *config = ow_must(event_config_new());
    event_config_require_features(config, EV_FEATURE_FDS);
    struct event_base *loop = ow_must(event_base_new_with_config(config));
    event_config_free(config);
    return loop;
}

static bool is_backed_up(const struct ow_pipe *pipe)
{
    return pipe && evbuffer_get_length(pipe->unsent) > UNSENT_BYTES_MAX;
}

static void regulate_input(const struct ow_pipe *pipe)
{
    if (!pipe || pipe->has_ended)
        return;
    if (is_backed_up(pipe->sink) || (pipe->options.waits_for_peer && is_backed_up(pipe)))
        event_del(pipe->readable);
    else
        event_add(pipe->readable, NULL);
}

static void pass_marks(struct ow_pipe *pipe)
{
    for (struct mark *mark; (mark = STAILQ_FIRST(&pipe->marks));) {
        bool has_left = mark->position <= pipe->sent_bytes;
        if (!has_left && pipe->writable)
            return;
        STAILQ_REMOVE_HEAD(&pipe->marks, link);
        mark->done(mark->context, has_left);
        free(mark);
    }
}

static void shut_output(struct ow_pipe *pipe)
{
    if (!pipe->writable)
        return;
    event_free(pipe->writable);
    pipe->writable = NULL;
    fcntl(pipe->options.output, F_SETFL, pipe->output_flags); /* A terminal is shared. */
    close(pipe->options.output);
    evbuffer_drain(pipe->unsent, evbuffer_get_length(pipe->unsent));
}

static void flush(struct ow_pipe *pipe)
{
    int count = 0;
    while (evbuffer_get_length(pipe->unsent) > 0 &&
           (count = evbuffer_write(pipe->unsent, pipe->options.output)) > 0)
        pipe->sent_bytes += (size_t)count;
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
        pipe->is_broken = true;
        shut_output(pipe);
        event_active(pipe->readable, EV_READ, 0);
    } else if (evbuffer_get_length(pipe->unsent) > 0) {
        event_add(pipe->writable, NULL);
    } else if (pipe->closes_output) {
        shut_output(pipe);
    }
    regulate_input(pipe->source);
    if (pipe->options.waits_for_peer)
        regulate_input(pipe);
    pass_marks(pipe);
}

static void on_writable(evutil_socket_t descriptor, short what, void *pipe)
{
    (void)descriptor, (void)what;
    flush(pipe);
}

static void hand_over(void *context, const struct ow_rpc_message *message)
{
    const struct ow_pipe *pipe = context;
    if (!pipe->is_freed)
        pipe->options.take(pipe->options.context, message);
}

static void release(struct ow_pipe *pipe)
{
    ow_text_free(&pipe->framer.line);
    free(pipe);
}

/* False if a callback has freed the pipe. */
static bool feed(struct ow_pipe *pipe, const char *bytes, size_t length)
{
    pipe->is_reading = true;
    ow_rpc_framer_feed(&pipe->framer, bytes, length);
    pipe->is_reading = false;
    if (!pipe->is_freed)
        return true;
    release(pipe);
    return false;
}

void ow_pipe_read_rest(struct ow_pipe *pipe)
{
    if (pipe->has_ended)
        return;
    pipe->has_ended = true;
    event_del(pipe->readable);
    char chunk[CHUNK_BYTES];
    int waiting = 0;
    ioctl(pipe->options.input, FIONREAD, &waiting);
    for (ssize_t count; waiting > 0 && (count = read(pipe->options.input, chunk, sizeof chunk)) > 0;
         waiting -= (int)count)
        if (!feed(pipe, chunk, (size_t)count))
            return;
    if (feed(pipe, "\n", 1))
        pipe->options.ended(pipe->options.context);
}

static void on_readable(evutil_socket_t descriptor, short what, void *context)
{
    (void)what;
    struct ow_pipe *pipe = context;
    char chunk[CHUNK_BYTES];
    ssize_t count = pipe->is_broken ? 0 : read(descriptor, chunk, sizeof chunk);
    if (count > 0)
        feed(pipe, chunk, (size_t)count);
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        ow_pipe_read_rest(pipe);
}

struct ow_pipe *ow_pipe_new(struct event_base *loop, const struct ow_pipe_options *options)
{
    struct ow_pipe *pipe = ow_alloc(1, sizeof *pipe);
    *pipe = (struct ow_pipe){
        .options = *options,
        .framer = {.bytes_max = options->bytes_max, .take = hand_over, .context = pipe},
        .readable =
            ow_must(event_new(loop, options->input, EV_READ | EV_PERSIST, on_readable, pipe)),
        .writable = ow_must(event_new(loop, options->output, EV_WRITE, on_writable, pipe)),
        .output_flags = fcntl(options->output, F_GETFL),
        .unsent = ow_must(evbuffer_new()),
    };
    STAILQ_INIT(&pipe->marks);
    fcntl(options->output, F_SETFL, pipe->output_flags | O_NONBLOCK);
    event_add(pipe->readable, NULL);
    return pipe;
}

struct ow_pipe *ow_pipe_of_process(struct event_base *loop, size_t bytes_max,
                                   void (*take)(void *context,
                                                const struct ow_rpc_message *message),
                                   void (*ended)(void *context), void *context)
{
    const struct ow_pipe_options options = {.input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                                            .output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
                                            .bytes_max = bytes_max,
                                            .waits_for_peer = true,
                                            .take = take,
                                            .ended = ended,
                                            .context = context};
    return ow_pipe_new(loop, &options);
}

void ow_pipe_free(struct ow_pipe *pipe)
{
    if (!pipe)
        return;
    shut_output(pipe);
    regulate_input(pipe->source);
    pass_marks(pipe);
    if (pipe->source)
        pipe->source->sink = NULL;
    if (pipe->sink)
        pipe->sink->source = NULL;
    event_free(pipe->readable);
    close(pipe->options.input);
    evbuffer_free(pipe->unsent);
    pipe->is_freed = true;
    if (!pipe->is_reading)
        release(pipe);
}

void ow_pipe_write(struct ow_pipe *pipe, struct ow_span message)
{
    if (!pipe->writable)
        return;
    evbuffer_expand(pipe->unsent, message.length + 1);
    evbuffer_add(pipe->unsent, message.bytes, message.length);
    evbuffer_add(pipe->unsent, "\n", 1);
    flush(pipe);
}

void ow_pipe_send(struct ow_pipe *pipe, struct ow_text message)
{
    ow_pipe_write(pipe, ow_span_of_text(&message));
    ow_text_free(&message);
}

void ow_pipe_after_writing(struct ow_pipe *pipe, void (*done)(void *context, bool has_left),
                           void *context)
{
    size_t unsent_bytes = evbuffer_get_length(pipe->unsent);
    if (unsent_bytes == 0) {
        done(context, !pipe->is_broken);
        return;
    }
    struct mark *mark = ow_alloc(1, sizeof *mark);
    *mark = (struct mark){
        .position = pipe->sent_bytes + unsent_bytes, .done = done, .context = context};
    STAILQ_INSERT_TAIL(&pipe->marks, mark, link);
}

void ow_pipe_feed_from(struct ow_pipe *pipe, struct ow_pipe *source)
{
    pipe->source = source;
    source->sink = pipe;
}

void ow_pipe_close_output(struct ow_pipe *pipe)
{
    pipe->closes_output = true;
    if (pipe->writable)
        flush(pipe);
}
