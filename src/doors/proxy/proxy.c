#include "doors/proxy/proxy.h"

#include <ctype.h>

#include "base/log.h"
#include "config/proxied.h"
#include "doors/api/handlers.h"
#include "doors/proxy/answers.h"
#include "doors/proxy/request.h"

enum { MONITOR_CONNECTIONS_MAX = 16 };

static struct ow_visit visit_of(struct ow_proxy *proxy, struct ow_exchange *exchange,
                                const struct ow_message *head)
{
    return (struct ow_visit){proxy, exchange,
                             head ? ow_copy(ow_message_header(head, "Origin")) : NULL};
}

static bool streams(void *proxy, const struct ow_message *head)
{
    return !ow_may_be_guarded(head, ((const struct ow_proxy *)proxy)->options);
}

static void on_refusal(void *proxy, struct ow_exchange *exchange, const struct ow_message *head,
                       json_t *problem)
{
    struct ow_visit visit = visit_of(proxy, exchange, head);
    ow_answer_problem(&visit, problem);
    free(visit.origin);
}

static void on_request(void *context, struct ow_exchange *exchange,
                       const struct ow_message *request)
{
    struct ow_proxy *proxy = context;
    struct ow_visit visit = visit_of(proxy, exchange, request);
    struct ow_key key;
    struct ow_error err;
    enum ow_code code = ow_key_read(request, proxy->options, &key, &err);
    if (*ow_upstream_prefix(proxy->upstream) && ow_request_climbs(request))
        code = ow_fail(&err, OW_INVALID, "the path has a \"..\"; nothing was sent");
    if (code != OW_OK) {
        ow_answer_error(&visit, &err);
        free(visit.origin);
    } else if (key.source == OW_KEY_NONE) {
        ow_proxy_pass(visit, request);
    } else {
        ow_proxy_guard(visit, request, key);
    }
}

static void on_monitor(void *proxy, struct ow_exchange *exchange, const struct ow_message *request)
{
    char *path = ow_message_path(request);
    const struct ow_api_request read = {.engine = ((struct ow_proxy *)proxy)->daemon.engine,
                                        .exchange = exchange,
                                        .actor.caller = OW_LOCAL_CALLER,
                                        .view = ow_same(path, "/healthz")   ? ow_view_health
                                                : ow_same(path, "/metrics") ? ow_view_census
                                                                            : NULL};
    struct ow_error err;
    ow_fail(&err, OW_NOT_FOUND, "this address has only /healthz and /metrics");
    if (read.view)
        ow_api_read(&read);
    else
        ow_exchange_refuse(exchange, &err);
    free(path);
}

static enum ow_code start_monitor(struct ow_proxy *proxy, struct ow_error *err)
{
    const struct ow_http_options http = {.header_bytes_max = proxy->limits->header_bytes,
                                         .connections_max = MONITOR_CONNECTIONS_MAX,
                                         .makes_room = true,
                                         .handle = on_monitor,
                                         .context = proxy};
    struct ow_daemon *daemon = &proxy->daemon;
    struct ow_authority address;
    if (!proxy->options->metrics)
        return OW_OK;
    if (ow_authority_to_listen_on(proxy->options->metrics, &address, err) != OW_OK ||
        ow_http_server_start(daemon->loop, &address, &http, &daemon->monitor, err) != OW_OK)
        return ow_fail(err, err->code, "--metrics: %s", err->message);
    OW_INFORM("health and metrics are at %s", ow_http_server_url(daemon->monitor));
    return OW_OK;
}

/* Such as proxy-api-example-443. A dot would read as the start of an intent's name. */
static char *name_for(const char *place)
{
    char *name = ow_format("proxy-%s", place);
    for (char *letter = name; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? (char)tolower((unsigned char)*letter) : '-';
    return name;
}

static enum ow_code start(struct ow_proxy *proxy, const char *program, struct ow_error *err)
{
    const struct ow_proxy_options *options = proxy->options;
    struct ow_daemon *daemon = &proxy->daemon;
    const struct ow_http_options http = {.header_bytes_max = proxy->limits->header_bytes,
                                         .body_bytes_max = proxy->limits->content_bytes,
                                         .connections_max = ow_daemon_connections_max(),
                                         .handle = on_request,
                                         .streams = streams,
                                         .refuse = on_refusal,
                                         .context = proxy};
    struct ow_authority address;
    if (ow_authority_to_listen_on(options->listen, &address, err) != OW_OK ||
        ow_upstream_open(daemon->loop, options->upstream, options->ca_file, proxy->limits,
                         &proxy->upstream, err) != OW_OK)
        return err->code;
    const char *place = ow_upstream_place(proxy->upstream);
    proxy->destination = options->name ? ow_copy(options->name) : name_for(place);
    const struct ow_engine_options engine = {.config = proxy->config,
                                             .program = program,
                                             .relays = true,
                                             .guarded.destination = proxy->destination};
    if (ow_engine_open(daemon->loop, &engine, &daemon->engine, err) != OW_OK ||
        start_monitor(proxy, err) != OW_OK ||
        ow_http_server_start(daemon->loop, &address, &http, &daemon->server, err) != OW_OK)
        return err->code;

    proxy->route = ow_upstream_route(proxy->upstream, options->timeout_ms, options->not_applied);
    OW_INFORM("listening on %s", ow_http_server_url(daemon->server));
    OW_INFORM("forwarding to %s, as the destination %s", place, proxy->destination);
    OW_INFORM("the ledger is %s", proxy->config->ledger_name);
    if (proxy->config->proxied_paths && !ow_proxied_path(proxy->config, proxy->destination, NULL))
        OW_WARN("the configuration's `proxy` has nothing for the name %s; --name chooses another",
                proxy->destination);
    return OW_OK;
}

enum ow_code ow_proxy(const struct ow_config *config, const char *program,
                      const struct ow_proxy_options *options, struct ow_error *err)
{
    struct ow_proxy proxy = {
        .options = options, .config = config, .limits = &config->limits, .origins = json_object()};
    ow_daemon_init(&proxy.daemon, NULL);
    enum ow_code code = start(&proxy, program, err);
    if (code == OW_OK)
        ow_daemon_run(&proxy.daemon);
    ow_upstream_close(proxy.upstream);
    ow_daemon_free(&proxy.daemon);
    free(proxy.destination);
    json_decref(proxy.origins);
    return code;
}
