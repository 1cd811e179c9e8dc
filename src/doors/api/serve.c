#include "doors/api/serve.h"

#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "core/relay.h"
#include "doors/api/generation.h"
#include "doors/api/input.h"
#include "doors/daemon.h"

struct serving {
    const struct ow_serve_options *options;
    struct event *lifeline; /* Standard input, if it is attached. */
    struct ow_daemon daemon;
    struct ow_generation *current;
    size_t stopping_count;          /* Generations that were told to stop, and have not yet. */
    void (*stopped)(void *context); /* NULL until the daemon stops. */
    void *stopped_context;
};

/* On standard output, to keep the link's token out of the log. A browser never sends a fragment. */
static void offer_console(const struct serving *serving)
{
    const char *token = serving->current->api.guard.link_token.text;
    printf("The console: %s/%s%s\n", ow_http_server_url(serving->daemon.server),
           *token ? "#token=" : "", token);
    fflush(stdout);
    clearerr(stdout); /* A server may well have nobody to read this. */
}

static void on_lifeline(evutil_socket_t input, short events, void *context)
{
    (void)events;
    struct serving *serving = context;
    char bytes[BUFSIZ];
    if (read(input, bytes, sizeof bytes) > 0)
        return;
    event_del(serving->lifeline);
    ow_daemon_stop(&serving->daemon);
}

static void attach(struct serving *serving)
{
    printf("{\"url\": \"%s\", \"token\": \"%s\"}\n", ow_http_server_url(serving->daemon.server),
           serving->current->api.guard.link_token.text);
    fflush(stdout);
    serving->lifeline = ow_must(
        event_new(serving->daemon.loop, STDIN_FILENO, EV_READ | EV_PERSIST, on_lifeline, serving));
    /* The loop refuses a file, which has no more to say. */
    if (event_add(serving->lifeline, NULL) != 0)
        ow_daemon_stop(&serving->daemon);
}

static void on_request(void *serving, struct ow_exchange *exchange, const struct ow_message *http)
{
    ow_api_route(&((struct serving *)serving)->current->api, exchange, http);
}

static struct ow_engine_options engine_options(const struct ow_serve_options *options,
                                               const struct ow_config *config)
{
    return (struct ow_engine_options){.config = config,
                                      .program = options->program,
                                      .listen = options->listen,
                                      .drives_all = !options->is_attached,
                                      .relays = true,
                                      .reads_apart = true,
                                      .guarded.destination =
                                          options->is_attached ? OW_FUNCTIONS : NULL};
}

static void on_generation_stopped(struct ow_generation *generation, void *context)
{
    struct serving *serving = context;
    if (generation != serving->current)
        ow_generation_free(generation);
    if (--serving->stopping_count == 0 && serving->stopped)
        serving->stopped(serving->stopped_context);
}

static void stop_generation(struct serving *serving, struct ow_generation *generation)
{
    serving->stopping_count++;
    ow_generation_stop(generation, on_generation_stopped, serving);
}

static void stop(void *context, void (*stopped)(void *context), void *stopped_context)
{
    struct serving *serving = context;
    serving->stopped = stopped;
    serving->stopped_context = stopped_context;
    stop_generation(serving, serving->current);
}

static void hand_over(void *serving, int64_t serial)
{
    ow_engine_take_up(((struct serving *)serving)->current->api.engine, serial);
}

/* The port and the ledger stay open through a reload. */
static enum ow_code check_fit(const struct serving *serving, const struct ow_config *config,
                              struct ow_error *err)
{
    const struct ow_config *old = serving->current->config;
    const char *listen = serving->options->listen;
    const char *fixed = !ow_same(config->ledger, old->ledger)                     ? "ledger"
                        : !listen && !ow_same(config->listen, old->listen)        ? "listen"
                        : config->limits.header_bytes != old->limits.header_bytes ? "limits.headers"
                        : config->limits.content_bytes != old->limits.content_bytes
                            ? "limits.content"
                            : NULL;
    if (fixed)
        return ow_fail(err, OW_INVALID, "another `%s` takes a restart", fixed);
    /* A file that is read while it is being saved must not open the server to everyone. */
    if (old->caller_count > 0 && config->caller_count == 0)
        return ow_fail(err, OW_INVALID, "doing without `callers` takes a restart");
    return OW_OK;
}

static enum ow_code make_successor(struct serving *serving, struct ow_generation **out,
                                   struct ow_error *err)
{
    struct ow_config *config = NULL;
    if (ow_config_load(serving->options->source, &config, err) != OW_OK ||
        check_fit(serving, config, err) != OW_OK) {
        ow_config_free(config);
        return OW_INVALID;
    }
    const struct ow_engine_options engine = engine_options(serving->options, config);
    enum ow_code code = ow_generation_new(serving->daemon.loop, config, out, err);
    (*out)->own_config = config;
    if (code == OW_OK)
        code = ow_engine_succeed(serving->current->api.engine, &engine, hand_over, serving,
                                 &(*out)->api.engine, err);
    if (code != OW_OK)
        ow_generation_free(*out);
    return code;
}

static void reload(void *context)
{
    struct serving *serving = context;
    struct ow_generation *old = serving->current;
    struct ow_generation *next = NULL;
    struct ow_error err;
    if (make_successor(serving, &next, &err) != OW_OK) {
        ow_log_event(OW_LOG_ERROR, "reload_refused", NULL, "the old configuration stays: %s",
                     err.message);
        return;
    }
    next->api.guard.link_token = old->api.guard.link_token;
    serving->current = next;
    ow_generation_close_sites(old);
    stop_generation(serving, old);
    ow_generation_start(next, serving->options->program);
    ow_generation_go_public(next);
    ow_log_event(OW_LOG_INFO, "reloaded", NULL, "the configuration was read again");
}

/* The port opens last, so that a client that can connect can also be served. */
static enum ow_code start(struct serving *serving, const struct ow_config *config,
                          const struct ow_authority *address, struct ow_error *err)
{
    struct ow_daemon *daemon = &serving->daemon;
    const struct ow_engine_options engine = engine_options(serving->options, config);
    const struct ow_http_options http = {.header_bytes_max = config->limits.header_bytes,
                                         .body_bytes_max = ow_input_bytes_max(&config->limits),
                                         .connections_max = ow_daemon_connections_max(),
                                         .handle = on_request,
                                         .context = serving};
    struct ow_engine *opened = NULL;
    if (ow_engine_open(daemon->loop, &engine, &opened, err) != OW_OK)
        return err->code;
    enum ow_code code = ow_generation_new(daemon->loop, config, &serving->current, err);
    serving->current->api.engine = opened;
    if (code != OW_OK ||
        ow_http_server_start(daemon->loop, address, &http, &daemon->server, err) != OW_OK)
        return err->code;

    ow_generation_start(serving->current, serving->options->program);
    if (serving->options->is_attached) {
        attach(serving);
        return OW_OK;
    }
    OW_INFORM("listening on %s", ow_http_server_url(daemon->server));
    OW_INFORM("the ledger is %s", config->ledger_name);
    ow_generation_go_public(serving->current);
    offer_console(serving);
    return OW_OK;
}

enum ow_code ow_serve(struct event_base *loop, const struct ow_config *config,
                      const struct ow_serve_options *options, struct ow_error *err)
{
    struct ow_authority address;
    if (ow_guard_address(config, options->listen ? options->listen : config->listen, &address,
                         err) != OW_OK)
        return err->code;

    struct serving serving = {.options = options};
    ow_daemon_init(&serving.daemon, loop);
    serving.daemon.part = &serving;
    serving.daemon.stop_part = stop;
    if (options->source)
        ow_daemon_reload_on_hangup(&serving.daemon, reload);
    enum ow_code code = start(&serving, config, &address, err);
    if (code == OW_OK)
        ow_daemon_run(&serving.daemon);
    if (serving.lifeline)
        event_free(serving.lifeline);
    if (serving.current)
        ow_generation_free(serving.current);
    ow_daemon_free(&serving.daemon);
    return code;
}
