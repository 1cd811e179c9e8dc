#include "doors/daemon.h"

#include "base/descriptors.h"
#include "base/log.h"

static void on_part_stopped(void *context)
{
    struct ow_daemon *daemon = context;
    if (--daemon->parts_running == 0)
        event_base_loopexit(daemon->loop, NULL);
}

void ow_daemon_stop(struct ow_daemon *daemon)
{
    if (daemon->is_stopping)
        return;
    daemon->is_stopping = true;
    daemon->parts_running =
        1 + (daemon->engine != NULL) + (daemon->monitor != NULL) + (daemon->stop_part != NULL);
    if (daemon->stop_part)
        daemon->stop_part(daemon->part, on_part_stopped, daemon);
    if (daemon->monitor)
        ow_http_server_stop(daemon->monitor, on_part_stopped, daemon);
    ow_http_server_stop(daemon->server, on_part_stopped, daemon);
    if (daemon->engine)
        ow_engine_stop(daemon->engine, on_part_stopped, daemon);
}

static void on_stop_signal(void *daemon)
{
    OW_INFORM("stopping once the attempts that are out have their verdicts");
    ((struct ow_daemon *)daemon)->was_signalled = true;
    ow_daemon_stop(daemon);
}

/* Changes to one socket's events within a turn of the loop then cost one system call. */
static struct event_base *new_loop(void)
{
    struct event_config *config = ow_must(event_config_new());
    event_config_set_flag(config, EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
    struct event_base *loop = ow_must(event_base_new_with_config(config));
    event_config_free(config);
    return loop;
}

void ow_daemon_init(struct ow_daemon *daemon, struct event_base *loop)
{
    *daemon = (struct ow_daemon){.loop = loop ? loop : new_loop(), .borrows_loop = loop != NULL};
    daemon->signals = ow_signals_watch(daemon->loop, on_stop_signal, daemon);
}

static void on_hangup(void *context)
{
    const struct ow_daemon *daemon = context;
    if (!daemon->is_stopping)
        daemon->reload_part(daemon->part);
}

void ow_daemon_reload_on_hangup(struct ow_daemon *daemon, void (*reload)(void *part))
{
    daemon->reload_part = reload;
    ow_signals_divert_hangup(daemon->signals, on_hangup);
}

/* Each client may have an attempt out, on a descriptor of its own. */
size_t ow_daemon_connections_max(void)
{
    return ow_raise_descriptor_limit() / 2;
}

void ow_daemon_run(struct ow_daemon *daemon)
{
    event_base_dispatch(daemon->loop);
    if (daemon->was_signalled)
        OW_INFORM("stopped");
}

void ow_daemon_free(struct ow_daemon *daemon)
{
    ow_http_server_free(daemon->server);
    ow_http_server_free(daemon->monitor);
    ow_engine_close(daemon->engine);
    ow_signals_free(daemon->signals);
    if (!daemon->borrows_loop)
        event_base_free(daemon->loop);
}
