#include "doors/proxy/proxy.h"

#include <ctype.h>

#include "base/log.h"
#include "doors/proxy/answers.h"
#include "doors/proxy/key.h"
#include "doors/proxy/request.h"

static bool is_read(const char *method)
{
    return ow_same(method, "GET") || ow_same(method, "HEAD") || ow_same(method, "OPTIONS");
}

static void on_request(void *context, struct ow_exchange *exchange, struct evhttp_request *received)
{
    struct ow_proxy *proxy = context;
    struct ow_text bytes = {0};
    struct ow_error err;
    const char *origin = evhttp_find_header(evhttp_request_get_input_headers(received), "Origin");
    struct ow_visit visit = {proxy, exchange, ow_copy(origin)};
    if (ow_request_for_upstream(received, ow_upstream_prefix(proxy->upstream), &bytes, &err) !=
        OW_OK) {
        /* What follows on this connection may be the rest of a body. */
        ow_exchange_add_header(exchange, "Connection", "close");
        ow_answer_error(&visit, &err);
        free(visit.origin);
        return;
    }
    struct ow_message request;
    ow_message_read(&bytes, &request);
    /* As received: a key that `Connection` names is gone by now, and must not go unnoticed. */
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(received);
    bool wants_key = proxy->options->requires_key || evhttp_find_header(headers, OW_KEY_HEADER) ||
                     evhttp_find_header(headers, OW_OTHER_KEY_HEADER);
    if (wants_key && !is_read(request.first))
        ow_proxy_guard(visit, bytes);
    else
        ow_proxy_pass(visit, bytes);
}

/* Such as proxy-api-example-443. A dot would read as the start of an intent's name. */
static char *name_for(const char *place)
{
    char *name = ow_format("proxy-%s", place);
    for (char *letter = name; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? (char)tolower((unsigned char)*letter) : '-';
    return name;
}

static enum ow_code start(struct ow_proxy *proxy, const struct ow_engine_options *engine,
                          struct ow_error *err)
{
    const struct ow_proxy_options *options = proxy->options;
    struct ow_daemon *daemon = &proxy->daemon;
    const struct ow_http_options http = {.header_bytes_max = proxy->limits->header_bytes,
                                         .body_bytes_max = proxy->limits->content_bytes,
                                         .handle = on_request,
                                         .context = proxy};
    struct ow_authority address;
    if (ow_authority_to_listen_on(options->listen, &address, err) != OW_OK ||
        ow_upstream_open(daemon->loop, options->upstream, options->ca_file, proxy->limits,
                         &proxy->upstream, err) != OW_OK ||
        ow_engine_open(daemon->loop, engine, &daemon->engine, err) != OW_OK ||
        ow_http_server_start(daemon->loop, &address, &http, &daemon->server, err) != OW_OK)
        return err->code;

    proxy->route = ow_upstream_route(proxy->upstream, options->timeout_ms, options->not_applied);
    const char *place = ow_upstream_place(proxy->upstream);
    proxy->destination = options->name ? ow_copy(options->name) : name_for(place);
    OW_INFORM("listening on %s", ow_http_server_url(daemon->server));
    OW_INFORM("forwarding to %s, as the destination %s", place, proxy->destination);
    OW_INFORM("the ledger is %s", engine->config->ledger_name);
    return OW_OK;
}

enum ow_code ow_proxy(const struct ow_config *config, const char *program,
                      const struct ow_proxy_options *options, struct ow_error *err)
{
    const struct ow_engine_options engine = {.config = config, .program = program, .relays = true};
    struct ow_proxy proxy = {
        .options = options, .limits = &config->limits, .origins = json_object()};
    ow_daemon_init(&proxy.daemon, NULL);
    enum ow_code code = start(&proxy, &engine, err);
    if (code == OW_OK)
        ow_daemon_run(&proxy.daemon);
    ow_upstream_close(proxy.upstream);
    ow_daemon_free(&proxy.daemon);
    free(proxy.destination);
    json_decref(proxy.origins);
    return code;
}
