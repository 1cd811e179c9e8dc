/* `onceward serve`: the HTTP API, and the worker that drives every open operation. */
#pragma once

#include <event2/event.h>

#include "config/config.h"

/* Serves until SIGTERM or SIGINT, and then returns OW_OK once the answers still out are recorded.
 * `program` is the absolute path of onceward; `listen` is HOST:PORT, or NULL for the configured.
 * `loop` is NULL unless other work is to share it. One that `is_attached` serves only the program
 * that started it: it prints {url, token}, and stops when its standard input ends. */
enum ow_code ow_serve(struct event_base *loop, const struct ow_config *config, const char *program,
                      const char *listen, bool is_attached, struct ow_error *err);
