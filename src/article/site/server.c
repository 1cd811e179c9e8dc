#include "article/site/server.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "article/media.h"
#include "article/site/gate.h"
#include "article/site/layout.h"
#include "base/clock.h"

#define BIND_AGAIN_MS 100
#define SILENCE_SECONDS_MAX 15
#define HEADER_BYTES_MAX (64 << 10)
#define BODY_BYTES_MAX 1024

struct ow_site_server {
    const char *folder;
    char *prefix;                    /* The URL's path, decoded, with no final slash. */
    struct evutil_addrinfo *address; /* NULL if `listen` names none. */
    struct evhttp *http;
    struct event *bind_again;
    struct ow_gate *gate; /* NULL until it listens. */
};

static const char *content_type(const char *path)
{
    static const struct {
        const char *ending, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".xml", "application/xml"},
        {".json", "application/json"},
        {".woff2", "font/woff2"},
    };
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < OW_COUNT(types); i++)
        if (strcasecmp(ending, types[i].ending) == 0)
            return types[i].type;
    return ow_media_type(path) ? ow_media_type(path) : "application/octet-stream";
}

static void add_header(struct evhttp_request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

static void reply(struct evhttp_request *request, int status, const char *type, size_t length)
{
    struct evbuffer *body = evhttp_request_get_output_buffer(request);
    /* libevent would send a body even in answer to HEAD. */
    if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
        evbuffer_drain(body, length);
    char *digits = ow_format("%zu", length);
    add_header(request, "Content-Length", digits);
    add_header(request, "Content-Type", type);
    add_header(request, "Cache-Control", "no-cache");
    add_header(request, "X-Content-Type-Options", "nosniff");
    if (ow_same(type, ow_media_type(".svg"))) /* Opened by itself, a drawing could run scripts. */
        add_header(request, "Content-Security-Policy", "script-src 'none'");
    evhttp_send_reply(request, status, NULL, NULL);
    free(digits);
}

static void reply_in_words(struct evhttp_request *request, int status, const char *words)
{
    evbuffer_add(evhttp_request_get_output_buffer(request), words, strlen(words));
    reply(request, status, content_type(".txt"), strlen(words));
}

static void redirect_to_folder(struct evhttp_request *request)
{
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
    const char *query = evhttp_uri_get_query(uri);
    char *location =
        ow_format("%s/%s%s", evhttp_uri_get_path(uri), query ? "?" : "", query ? query : "");
    add_header(request, "Location", location);
    reply_in_words(request, HTTP_MOVEPERM, "This address ends with a slash.\n");
    free(location);
}

/* The rest of `path` if it is `folder` or lies in it with no hidden part, else NULL. */
static const char *visible_within(const char *folder, const char *path)
{
    if (!ow_starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return (!*rest || *rest == '/') && !strstr(rest, "/.") && !strstr(rest, "//") ? rest : NULL;
}

/* What a request names, with symbolic links resolved; NULL if readers may get no such thing. */
static char *locate(const struct ow_site_server *server, const char *encoded_path)
{
    size_t length = 0;
    char *path = ow_must(evhttp_uridecode(encoded_path, 0, &length));
    const char *rest = length == strlen(path) ? visible_within(server->prefix, path) : NULL;
    char *root = rest ? realpath(server->folder, NULL) : NULL;
    char *found = NULL;
    if (root) {
        char *named = ow_format("%s%s%s", root, rest, ow_ends_with(rest, "/") ? OW_SITE_INDEX : "");
        found = realpath(named, NULL);
        free(named);
    }
    if (found && !visible_within(root, found)) {
        free(found);
        found = NULL;
    }
    free(root);
    free(path);
    return found;
}

static bool attach_file(struct evhttp_request *request, int descriptor, off_t size)
{
    if (size == 0)
        return true;
    /* The segment maps the file at once, so the descriptor stays the caller's to close. */
    struct evbuffer_file_segment *segment =
        evbuffer_file_segment_new(descriptor, 0, size, EVBUF_FS_DISABLE_SENDFILE);
    if (!segment ||
        evbuffer_add_file_segment(evhttp_request_get_output_buffer(request), segment, 0, size) != 0)
        return false;
    evbuffer_file_segment_free(segment);
    return true;
}

static void on_request(struct evhttp_request *request, void *server)
{
    if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
        add_header(request, "Allow", "GET, HEAD");
        reply_in_words(request, HTTP_BADMETHOD, "These pages can only be read.\n");
        return;
    }
    const char *asked = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    char *path = asked ? locate(server, asked) : NULL;
    /* Without O_NONBLOCK, a named pipe in the folder would stop the loop. */
    int descriptor = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    struct stat file;
    bool found = descriptor >= 0 && fstat(descriptor, &file) == 0;

    if (found && S_ISDIR(file.st_mode) && !ow_ends_with(asked, "/"))
        redirect_to_folder(request);
    else if (!found || !S_ISREG(file.st_mode))
        reply_in_words(request, HTTP_NOTFOUND, "There is no such page.\n");
    else if (attach_file(request, descriptor, file.st_size))
        reply(request, HTTP_OK, content_type(path), (size_t)file.st_size);
    else
        reply_in_words(request, HTTP_INTERNAL, "The page cannot be read.\n");
    if (descriptor >= 0)
        close(descriptor);
    free(path);
}

static void try_to_listen(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_site_server *server = context;
    struct evconnlistener *listener = evconnlistener_new_bind(
        event_get_base(server->bind_again), NULL, NULL,
        LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE, SOMAXCONN,
        server->address->ai_addr, (int)server->address->ai_addrlen);
    if (!listener) {
        struct timeval delay = ow_timeval(BIND_AGAIN_MS);
        evtimer_add(server->bind_again, &delay);
        return;
    }
    setsockopt(evconnlistener_get_fd(listener), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    server->gate = ow_gate_open(server->http, listener);
}

/* HOST:PORT or [IPV6]:PORT. */
static struct evutil_addrinfo *resolve(const char *listen)
{
    const char *colon = strrchr(listen, ':');
    if (!colon)
        return NULL;
    int brackets = listen[0] == '[';
    char *host = ow_format("%.*s", (int)(colon - listen) - 2 * brackets, listen + brackets);
    struct evutil_addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct evutil_addrinfo *address = NULL;
    int failure = evutil_getaddrinfo(host, colon + 1, &hints, &address);
    free(host);
    return failure ? NULL : address;
}

static char *prefix_of(const char *url)
{
    struct evhttp_uri *uri = evhttp_uri_parse_with_flags(url, EVHTTP_URI_NONCONFORMANT);
    size_t length = 0;
    char *prefix = ow_must(evhttp_uridecode(uri ? evhttp_uri_get_path(uri) : "", 0, &length));
    while (length > 0 && prefix[length - 1] == '/')
        prefix[--length] = '\0';
    if (uri)
        evhttp_uri_free(uri);
    return prefix;
}

struct ow_site_server *ow_site_server_start(struct event_base *base,
                                            const struct ow_served_folder *served)
{
    struct ow_site_server *server = ow_alloc(1, sizeof *server);
    server->folder = served->folder;
    server->prefix = prefix_of(served->url);
    server->address = resolve(served->listen);
    server->bind_again = ow_must(evtimer_new(base, try_to_listen, server));
    server->http = ow_must(evhttp_new(base));
    evhttp_set_timeout(server->http, SILENCE_SECONDS_MAX);
    evhttp_set_max_headers_size(server->http, HEADER_BYTES_MAX);
    evhttp_set_max_body_size(server->http, BODY_BYTES_MAX);
    evhttp_set_gencb(server->http, on_request, server);
    if (server->address)
        try_to_listen(-1, 0, server);
    return server;
}

bool ow_site_server_listens(const struct ow_site_server *server)
{
    return server->gate != NULL;
}

void ow_site_server_free(struct ow_site_server *server)
{
    if (!server)
        return;
    ow_gate_free(server->gate);
    evhttp_free(server->http);
    event_free(server->bind_again);
    if (server->address)
        evutil_freeaddrinfo(server->address);
    free(server->prefix);
    free(server);
}
