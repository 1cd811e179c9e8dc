#include "doors/api/serve.h"

#include <stdio.h>
#include <unistd.h>

#include "article/site/server.h"
#include "base/log.h"
#include "doors/api/input.h"
#include "doors/api/router.h"
#include "doors/daemon.h"
#include "doors/mcp/host/host.h"
#include "doors/mcp/server.h"

struct serving {
    const struct ow_config *config;
    bool is_attached;
    struct event *lifeline; /* Standard input, if it is attached. */
    struct ow_daemon daemon;
    struct ow_api api;
    struct ow_site_server **sites; /* One for each destination; NULL where it serves nothing. */
};

static void start_sites(struct serving *serving)
{
    for (size_t i = 0; i < serving->config->destination_count; i++) {
        const struct ow_destination *destination = &serving->config->destinations[i];
        if (!destination->serves.folder)
            continue;
        serving->sites[i] = ow_site_server_start(serving->daemon.loop, &destination->serves);
        if (ow_site_server_listens(serving->sites[i]))
            OW_INFORM("serving the pages of %s at %s", destination->name, destination->serves.url);
        else
            OW_WARN("will serve the pages of %s once %s is free", destination->name,
                    destination->serves.listen);
    }
}

/* Not an error, so that a destination can be taken out without editing every caller. */
static void warn_of_idle_permissions(const struct ow_config *config)
{
    for (size_t i = 0; i < config->caller_count; i++)
        for (const char *const *may = config->callers[i].may; *may; may++)
            if (!ow_permission_is_known(config, *may))
                OW_WARN("callers.%s.may has \"%s\", which names no destination or intent",
                        config->callers[i].name, *may);
}

/* On standard output, to keep the link's token out of the log. A browser never sends a fragment. */
static void offer_console(const struct serving *serving)
{
    const char *token = serving->api.guard.link_token.text;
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
           serving->api.guard.link_token.text);
    fflush(stdout);
    serving->lifeline = ow_must(
        event_new(serving->daemon.loop, STDIN_FILENO, EV_READ | EV_PERSIST, on_lifeline, serving));
    /* The loop refuses a file, which has no more to say. */
    if (event_add(serving->lifeline, NULL) != 0)
        ow_daemon_stop(&serving->daemon);
}

/* The port opens last, so that a client that can connect can also be served. */
static enum ow_code start(struct serving *serving, const char *program, const char *listen,
                          const struct ow_authority *address, struct ow_error *err)
{
    const struct ow_config *config = serving->config;
    const struct ow_engine_options engine = {.config = config,
                                             .program = program,
                                             .listen = listen,
                                             .drives_all = !serving->is_attached,
                                             .relays = true,
                                             .reads_apart = true};
    const struct ow_http_options http = {.header_bytes_max = config->limits.header_bytes,
                                         .body_bytes_max = ow_input_bytes_max(&config->limits),
                                         .connections_max = ow_daemon_connections_max(),
                                         .handle = ow_api_route,
                                         .context = &serving->api};

    if (ow_engine_open(serving->daemon.loop, &engine, &serving->daemon.engine, err) != OW_OK ||
        ow_guard_open(config, &serving->api.guard, err) != OW_OK ||
        ow_http_server_start(serving->daemon.loop, address, &http, &serving->daemon.server, err) !=
            OW_OK)
        return err->code;

    serving->api.engine = serving->daemon.engine;
    serving->api.mcp = ow_mcp_server_new(&(struct ow_mcp_options){
        serving->daemon.loop, serving->daemon.engine, config, OW_ANSWER_WITHIN_MS, false});
    serving->daemon.part = serving->api.host = ow_host_new(serving->daemon.loop, config, program);
    serving->daemon.stop_part = ow_host_stop;
    if (serving->is_attached) {
        attach(serving);
        return OW_OK;
    }
    OW_INFORM("listening on %s", ow_http_server_url(serving->daemon.server));
    OW_INFORM("the ledger is %s", config->ledger_name);
    if (config->caller_count == 0)
        OW_INFORM("the operator's token is in %s", serving->api.guard.token_path);
    warn_of_idle_permissions(config);
    start_sites(serving);
    offer_console(serving);
    return OW_OK;
}

static void finish(struct serving *serving)
{
    for (size_t i = 0; i < serving->config->destination_count; i++)
        ow_site_server_free(serving->sites[i]);
    free((void *)serving->sites);
    if (serving->lifeline)
        event_free(serving->lifeline);
    ow_mcp_server_free(serving->api.mcp);
    ow_host_free(serving->api.host);
    ow_daemon_free(&serving->daemon);
    ow_guard_free(&serving->api.guard);
}

enum ow_code ow_serve(struct event_base *loop, const struct ow_config *config, const char *program,
                      const char *listen, bool is_attached, struct ow_error *err)
{
    struct ow_authority address;
    if (ow_guard_address(config, listen ? listen : config->listen, &address, err) != OW_OK)
        return err->code;

    struct serving serving = {
        .config = config,
        .is_attached = is_attached,
        .api = {.limits = config->limits},
        .sites = (struct ow_site_server **)ow_alloc(config->destination_count, sizeof(void *)),
    };
    ow_daemon_init(&serving.daemon, loop);
    enum ow_code code = start(&serving, program, listen, &address, err);
    if (code == OW_OK)
        ow_daemon_run(&serving.daemon);
    finish(&serving);
    return code;
}
