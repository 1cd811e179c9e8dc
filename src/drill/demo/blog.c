#include "drill/demo/blog.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "drill/loopback.h"

struct ow_blog_inside {
    struct ow_http_server *http;
    int dead_socket; /* Keeps the port of an API that is down from being given to anyone else. */
    struct ow_blog_faults faults;
    json_t *index;     /* {id, url, key} of each post. */
    json_t *newest;    /* {title, html, url} */
    json_t *delivered; /* Likewise; NULL until readers have one. */
};

static bool strikes_once(bool *fault)
{
    bool strikes = *fault;
    *fault = false;
    return strikes;
}

static void save(struct ow_blog *blog, struct ow_exchange *exchange,
                 const struct ow_message *request)
{
    struct ow_blog_inside *inside = blog->inside;
    json_t *post = json_loadb(request->body, request->body_length, 0, NULL);
    if (!ow_json_text(post, "title") || !ow_json_text(post, "html")) {
        json_decref(post);
        ow_loopback_reply(exchange, OW_HTTP_BAD_REQUEST, "text/plain",
                          "a post needs a title and html");
        return;
    }
    size_t id = ++blog->counts.posts;
    json_t *url = json_sprintf("%s/%zu/", blog->url, id);
    json_t *entry = json_pack("{sI sO sO*}", "id", (json_int_t)id, "url", url, "key",
                              json_object_get(post, "key"));
    json_array_append_new(inside->index, entry);
    json_object_set_new(post, "url", url);
    json_decref(inside->newest);
    inside->newest = post;

    if (strikes_once(&inside->faults.loses_answer))
        ow_exchange_end(exchange, false);
    else
        ow_exchange_answer_json(exchange, OW_HTTP_CREATED, entry);
}

static void deliver(struct ow_blog *blog, struct ow_exchange *exchange)
{
    struct ow_blog_inside *inside = blog->inside;
    if (strikes_once(&inside->faults.fails_delivery)) {
        ow_loopback_reply(exchange, OW_HTTP_UNPROCESSABLE, "text/plain",
                          "the theme does not build");
        return;
    }
    blog->counts.deliveries++;
    json_decref(inside->delivered);
    inside->delivered = json_incref(inside->newest);
    ow_loopback_reply(exchange, OW_HTTP_OK, "application/json", "{}");
}

static void serve_entrance(struct ow_blog *blog, struct ow_exchange *exchange,
                           const struct ow_message *request)
{
    if (ow_same(request->first, "GET"))
        ow_exchange_answer_json(exchange, OW_HTTP_OK, blog->inside->index);
    else if (ow_ends_with(request->second, "/deliver"))
        deliver(blog, exchange);
    else
        save(blog, exchange, request);
}

/* A paragraph that opens with a shortcode may become nothing, so no reader would miss it. */
static size_t last_paragraph_at(const char *html)
{
    const char *last = html;
    for (const char *at = strstr(html, "<p>"); at; at = strstr(at + 1, "<p>"))
        if (!ow_starts_with(at, "<p>{{"))
            last = at;
    return (size_t)(last - html);
}

static void add_article(struct ow_text *page, struct ow_blog *blog)
{
    const json_t *post = blog->inside->delivered;
    const char *html = ow_json_text(post, "html");
    bool cut = strikes_once(&blog->inside->faults.drops_last_paragraph);
    blog->counts.whole_pages += !cut;

    ow_text_add(page, "<title>");
    ow_text_add_html(page, ow_json_text(post, "title"));
    ow_text_printf(page, "</title><link rel=\"canonical\" href=\"%s\"><article>",
                   ow_json_text(post, "url"));
    ow_text_add_bytes(page, html, cut ? last_paragraph_at(html) : strlen(html));
    ow_text_add(page, "</article>");
}

static void add_front_page(struct ow_text *page, const json_t *post)
{
    ow_text_printf(page, "<title>A blog</title><a href=\"%s\">", ow_json_text(post, "url"));
    ow_text_add_html(page, ow_json_text(post, "title"));
    ow_text_add(page, "</a>");
}

static void serve_reader(struct ow_blog *blog, struct ow_exchange *exchange, const char *path)
{
    const json_t *post = blog->inside->delivered;
    struct ow_text page = {0};
    ow_text_add(&page, "<!doctype html>");
    int status = OW_HTTP_OK;
    if (post && ow_same(path, "/"))
        add_front_page(&page, post);
    else if (post && ow_same(path, ow_json_text(post, "url") + strlen(blog->url)))
        add_article(&page, blog);
    else
        status = OW_HTTP_NOT_FOUND;
    ow_loopback_reply(exchange, status, "text/html; charset=utf-8", page.bytes);
    ow_text_free(&page);
}

static void serve(void *context, struct ow_exchange *exchange, const struct ow_message *request)
{
    struct ow_blog *blog = context;
    const char *path = request->second;
    bool by_api = ow_starts_with(path, "/api/");
    bool by_webhook = ow_starts_with(path, "/webhook/");
    blog->counts.webhook_requests += by_webhook;

    if (by_api && blog->inside->faults.api_denies)
        ow_loopback_reply(exchange, OW_HTTP_FORBIDDEN, "text/plain", "this account may not post");
    else if (by_api || by_webhook)
        serve_entrance(blog, exchange, request);
    else
        serve_reader(blog, exchange, path);
}

/* Binds a free port and does not listen, so that connections to it are refused. 0 if it
 * cannot. */
static int take_dead_port(int *descriptor)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    *descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*descriptor >= 0 && bind(*descriptor, (struct sockaddr *)&address, sizeof address) == 0)
        getsockname(*descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return ntohs(address.sin_port);
}

enum ow_code ow_blog_open(struct ow_blog *blog, struct event_base *loop,
                          struct ow_blog_faults faults, struct ow_error *err)
{
    struct ow_blog_inside *inside = ow_alloc(1, sizeof *inside);
    *inside = (struct ow_blog_inside){.dead_socket = -1, .faults = faults, .index = json_array()};
    *blog = (struct ow_blog){.inside = inside};
    if (ow_loopback_start(loop, serve, blog, &inside->http, err) != OW_OK)
        return err->code;
    int dead_port = take_dead_port(&inside->dead_socket);
    if (dead_port == 0)
        return ow_fail(err, OW_UNAVAILABLE, "cannot listen on 127.0.0.1: %s", strerror(errno));
    blog->url = ow_copy(ow_http_server_url(inside->http));
    blog->webhook_url = ow_format("%s/webhook", blog->url);
    blog->api_url = faults.api_is_down ? ow_format("http://127.0.0.1:%d/api", dead_port)
                                       : ow_format("%s/api", blog->url);
    return OW_OK;
}

void ow_blog_close(struct ow_blog *blog)
{
    struct ow_blog_inside *inside = blog->inside;
    ow_http_server_free(inside->http);
    if (inside->dead_socket >= 0)
        close(inside->dead_socket);
    json_decref(inside->index);
    json_decref(inside->newest);
    json_decref(inside->delivered);
    free(inside);
    free(blog->url);
    free(blog->api_url);
    free(blog->webhook_url);
}
