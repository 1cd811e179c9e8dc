/* A command in the foreground: it has our standard input and environment, hears our signals, and
 * gets the terminal if it asks for that. */
#pragma once

#include <event2/event.h>
#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

struct ow_foreground_job {
    const json_t *argv;
    int64_t timeout_ms;
    /* Told what it writes to `stream`, outside the loop's callbacks, so it may run the loop. */
    void (*output)(void *context, int stream, const char *bytes, size_t length);
    void *context;
    bool keeps_order; /* If our two outputs are one file, all of its own comes as the first. */
};

enum ow_foreground_end {
    OW_FOREGROUND_NOT_STARTED,
    OW_FOREGROUND_EXITED,
    OW_FOREGROUND_KILLED,
    OW_FOREGROUND_TIMED_OUT
};

struct ow_foreground_ending {
    enum ow_foreground_end how;
    int status; /* As a shell has it: 127 for no such program, and 128 more than a signal. */
    struct ow_error trouble; /* Why it was not started. */
};

struct ow_foreground_ending ow_foreground_run(struct event_base *loop,
                                              const struct ow_foreground_job *job);
