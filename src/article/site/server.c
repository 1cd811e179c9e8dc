#include "article/site/server.h"

#include <event2/http.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "article/media.h"
#include "article/site/layout.h"
#include "base/clock.h"
#include "http/server.h"

enum { BIND_AGAIN_MS = 100, BODY_BYTES_MAX = 1024 };

struct ow_site_server {
    const char *folder;
    char *prefix; /* The URL's path, decoded, with no final slash. */
    struct ow_authority address;
    struct event *bind_again;
    struct ow_http_server *http; /* NULL until it listens. */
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

static void add_headers(struct ow_exchange *exchange, const char *type)
{
    ow_exchange_add_header(exchange, "Content-Type", type);
    ow_exchange_add_header(exchange, "Cache-Control", "no-cache");
    ow_exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
    if (ow_same(type, ow_media_type(".svg"))) /* Opened by itself, a drawing could run scripts. */
        ow_exchange_add_header(exchange, "Content-Security-Policy", "script-src 'none'");
}

static void answer_in_words(struct ow_exchange *exchange, int status, const char *words)
{
    add_headers(exchange, content_type(".txt"));
    ow_exchange_answer(exchange, status, NULL, words, strlen(words));
}

static void redirect_to_folder(struct ow_exchange *exchange, const char *path, const char *query)
{
    char *location = ow_format("%s/%s%s", path, *query ? "?" : "", query);
    ow_exchange_add_header(exchange, "Location", location);
    answer_in_words(exchange, OW_HTTP_MOVED, "This address ends with a slash.\n");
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

static void on_request(void *server, struct ow_exchange *exchange, const struct ow_message *request)
{
    if (!ow_same(request->first, "GET") && !ow_same(request->first, "HEAD")) {
        ow_exchange_add_header(exchange, "Allow", "GET, HEAD");
        answer_in_words(exchange, OW_HTTP_WRONG_METHOD, "These pages can only be read.\n");
        return;
    }
    char *asked = ow_message_path(request);
    char *path = locate(server, asked);
    /* Without O_NONBLOCK, a named pipe in the folder would stop the loop. */
    int descriptor = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    struct stat file;
    bool found = descriptor >= 0 && fstat(descriptor, &file) == 0;

    if (found && S_ISDIR(file.st_mode) && !ow_ends_with(asked, "/")) {
        redirect_to_folder(exchange, asked, ow_message_query(request));
    } else if (!found || !S_ISREG(file.st_mode)) {
        answer_in_words(exchange, OW_HTTP_NOT_FOUND, "There is no such page.\n");
    } else {
        add_headers(exchange, content_type(path));
        ow_exchange_answer_file(exchange, descriptor, (size_t)file.st_size);
    }
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    free(asked);
}

static void try_to_listen(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_site_server *server = context;
    const struct ow_http_options options = {.header_bytes_max = OW_DEFAULT_LIMITS.header_bytes,
                                            .body_bytes_max = BODY_BYTES_MAX,
                                            .connections_max = OW_SITE_CONNECTIONS_MAX,
                                            .makes_room = true,
                                            .handle = on_request,
                                            .context = server};
    const struct timeval delay = ow_timeval(BIND_AGAIN_MS);
    if (ow_http_server_start(event_get_base(server->bind_again), &server->address, &options,
                             &server->http, &(struct ow_error){0}) != OW_OK)
        evtimer_add(server->bind_again, &delay);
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
    server->bind_again = ow_must(evtimer_new(base, try_to_listen, server));
    if (ow_authority_to_listen_on(served->listen, &server->address, &(struct ow_error){0}) == OW_OK)
        try_to_listen(-1, 0, server);
    return server;
}

bool ow_site_server_listens(const struct ow_site_server *server)
{
    return server->http != NULL;
}

void ow_site_server_free(struct ow_site_server *server)
{
    if (!server)
        return;
    ow_http_server_free(server->http);
    event_free(server->bind_again);
    free(server->prefix);
    free(server);
}
