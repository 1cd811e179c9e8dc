/* `onceward serve`: the HTTP API, and the worker that drives every open operation. */
#pragma once

#include <event2/event.h>

#include "config/config.h"

struct ow_serve_options {
    const char *program; /* The absolute path of onceward. */
    const char *listen;  /* HOST:PORT, or NULL for the configured. */
    /* It serves only the program that started it: it prints {url, token}, and stops when its
     * standard input ends. */
    bool is_attached;
    const struct ow_config_source *source; /* To read again on SIGHUP; NULL if that stops it. */
};

/* Serves until SIGTERM or SIGINT, and then returns OW_OK once the answers still out are recorded.
 * `loop` is NULL unless other work is to share it. */
enum ow_code ow_serve(struct event_base *loop, const struct ow_config *config,
                      const struct ow_serve_options *options, struct ow_error *err);
