/* The life of a command that listens: a loop, an engine and a port, until SIGTERM or Ctrl-C. */
#pragma once

#include "base/signals.h"
#include "engine/engine.h"
#include "http/server.h"

struct ow_daemon {
    struct event_base *loop;
    struct ow_engine
        *engine; /* The command opens this and the server. It is NULL if `part` has it. */
    struct ow_http_server *server;
    struct ow_http_server *monitor; /* For health and metrics alone; may be NULL. */
    /* For one more part that takes time to stop; may be NULL. */
    void (*stop_part)(void *part, void (*stopped)(void *context), void *context);
    void *part;
    void (*reload_part)(void *part); /* See ow_daemon_reload_on_hangup(). */

    struct ow_signals *signals;
    bool borrows_loop;
    bool is_stopping;
    bool was_signalled;
    int parts_running;
};

/* Makes the loop if `loop` is NULL. A signal that comes from here on waits for ow_daemon_run(). */
void ow_daemon_init(struct ow_daemon *daemon, struct event_base *loop);

/* SIGHUP then calls `reload` with `part`, and no longer stops the daemon. */
void ow_daemon_reload_on_hangup(struct ow_daemon *daemon, void (*reload)(void *part));

/* How many clients its server may have. It raises the limit on descriptors as far as is useful. */
size_t ow_daemon_connections_max(void);

/* Returns after a signal, once each attempt has its verdict and each client its answer. */
void ow_daemon_run(struct ow_daemon *daemon);

/* As a signal does. */
void ow_daemon_stop(struct ow_daemon *daemon);

/* Whatever else uses the loop must have been freed. */
void ow_daemon_free(struct ow_daemon *daemon);
