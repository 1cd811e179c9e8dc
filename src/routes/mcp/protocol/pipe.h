/* Messages over a pair of descriptors. It never blocks, and may be freed in `take` or `ended`. */
#pragma once

#include <event2/event.h>

#include "routes/mcp/protocol/message.h"

struct ow_pipe;

struct ow_pipe_options {
    int input;
    int output;
    size_t bytes_max;
    void (*take)(void *context, const struct ow_rpc_message *message);
    void (*ended)(void *context); /* The input has ended, or the output has broken. Called once. */
    void *context;
    bool waits_for_peer; /* No more is read while the peer is far behind with its own reading. */
};

/* A loop that can also watch a standard input that is a file. */
struct event_base *ow_pipe_loop_new(void);

/* It takes over both descriptors. The process must ignore SIGPIPE. */
struct ow_pipe *ow_pipe_new(struct event_base *loop, const struct ow_pipe_options *options);

/* The same over standard input and output, and waiting for its peer. */
struct ow_pipe *ow_pipe_of_process(struct event_base *loop, size_t bytes_max,
                                   void (*take)(void *context,
                                                const struct ow_rpc_message *message),
                                   void (*ended)(void *context), void *context);

/* What is not yet written is dropped. Accepts NULL. */
void ow_pipe_free(struct ow_pipe *pipe);

/* Writes one message. The second frees it. */
void ow_pipe_write(struct ow_pipe *pipe, struct ow_span message);
void ow_pipe_send(struct ow_pipe *pipe, struct ow_text message);

/* Calls `done`, perhaps at once, when all that was written so far has left, or never will. */
void ow_pipe_after_writing(struct ow_pipe *pipe, void (*done)(void *context, bool has_left),
                           void *context);

/* Stops reading `source` whenever the reader of `pipe` is far behind. Either may be freed first. */
void ow_pipe_feed_from(struct ow_pipe *pipe, struct ow_pipe *source);

/* Closes the output once it is written. */
void ow_pipe_close_output(struct ow_pipe *pipe);

/* Takes what is waiting in the input now, and then ends it. */
void ow_pipe_read_rest(struct ow_pipe *pipe);
