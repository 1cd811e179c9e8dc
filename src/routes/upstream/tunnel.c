/* A connection that is to change its protocol, as a WebSocket's does. libcurl makes it, with TLS,
 * and from then on only moves its bytes. */
#include <event2/buffer.h>

#include "routes/upstream/internal.h"

enum { PIECE_BYTES = 32 << 10 }; /* A TLS record fits, so none waits unseen inside the library. */

struct ow_tunnel {
    struct ow_forward *forward;
    struct evbuffer *outgoing;
    struct evbuffer *head; /* What has come, until the answer's head is whole. */
    struct event *readable;
    struct event *writable; /* Both are NULL until it is open. */
};

struct ow_tunnel *ow_tunnel_new(struct ow_forward *forward, const struct ow_message *request)
{
    struct ow_tunnel *tunnel = ow_alloc(1, sizeof *tunnel);
    *tunnel =
        (struct ow_tunnel){forward, ow_must(evbuffer_new()), ow_must(evbuffer_new()), NULL, NULL};
    struct ow_text lines = {0};
    ow_text_add_header_lines(&lines, request->headers);
    evbuffer_add_printf(tunnel->outgoing, "%s %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", request->first,
                        request->second, forward->upstream->place, lines.bytes);
    ow_text_free(&lines);
    curl_easy_setopt(forward->handle, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(forward->handle, CURLOPT_FRESH_CONNECT, 1L);
    return tunnel;
}

static void take_head(struct ow_tunnel *tunnel, const char *bytes, size_t length)
{
    struct ow_forward *forward = tunnel->forward;
    evbuffer_add(tunnel->head, bytes, length);
    for (char *line; !forward->now.has_head &&
                     (line = evbuffer_readln(tunnel->head, &length, EVBUFFER_EOL_CRLF));
         free(line))
        ow_forward_take_line(forward, line, length);
    length = evbuffer_get_length(tunnel->head);
    /* That is the start of the body, or else a line that is past the limit. */
    if (forward->now.has_head && length > 0)
        ow_forward_take_piece(forward, (char *)evbuffer_pullup(tunnel->head, -1), length);
    else if (length > forward->upstream->limits->header_bytes)
        ow_forward_take_line(forward, (char *)evbuffer_pullup(tunnel->head, -1), length);
}

static void on_readable(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_tunnel *tunnel = context;
    struct ow_forward *forward = tunnel->forward;
    char bytes[PIECE_BYTES];
    size_t length = 0;
    CURLcode code = curl_easy_recv(forward->handle, bytes, sizeof bytes, &length);
    if (code == CURLE_AGAIN)
        return;
    if (length == 0)
        ow_forward_ended(forward, forward->now.has_head ? CURLE_OK : CURLE_GOT_NOTHING);
    else if (forward->now.has_head)
        ow_forward_take_piece(forward, bytes, length);
    else
        take_head(tunnel, bytes, length);
}

static void on_writable(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_tunnel *tunnel = context;
    struct ow_carried *now = &tunnel->forward->now;
    char bytes[PIECE_BYTES];
    size_t length = 0;
    if (evbuffer_get_length(tunnel->outgoing) == 0 && now->has_head)
        length = now->listener.read(now->listener.context, bytes, sizeof bytes);
    if (length != OW_FORWARD_WAIT)
        evbuffer_add(tunnel->outgoing, bytes, length);
    length = evbuffer_get_length(tunnel->outgoing);
    if (length == 0)
        return;
    now->departure.has_left = true;
    size_t sent = 0;
    CURLcode code = curl_easy_send(tunnel->forward->handle, evbuffer_pullup(tunnel->outgoing, -1),
                                   length, &sent);
    evbuffer_drain(tunnel->outgoing, sent);
    if (code == CURLE_OK || code == CURLE_AGAIN) /* Else reading will find the end. */
        event_add(tunnel->writable, NULL);
}

void ow_tunnel_open(struct ow_tunnel *tunnel)
{
    struct event_base *loop = tunnel->forward->upstream->loop;
    curl_socket_t descriptor = CURL_SOCKET_BAD;
    curl_easy_getinfo(tunnel->forward->handle, CURLINFO_ACTIVESOCKET, &descriptor);
    tunnel->readable =
        ow_must(event_new(loop, descriptor, EV_READ | EV_PERSIST, on_readable, tunnel));
    tunnel->writable = ow_must(event_new(loop, descriptor, EV_WRITE, on_writable, tunnel));
    event_add(tunnel->readable, NULL);
    /* At once: until it is used, libcurl takes the connection for an idle one. */
    on_writable(descriptor, EV_WRITE, tunnel);
}

void ow_tunnel_go_on(struct ow_tunnel *tunnel)
{
    if (!tunnel->readable)
        return;
    if (tunnel->forward->now.is_paused)
        event_del(tunnel->readable);
    else
        event_add(tunnel->readable, NULL);
    event_active(tunnel->writable, EV_WRITE, 0);
}

void ow_tunnel_free(struct ow_tunnel *tunnel)
{
    if (!tunnel)
        return;
    if (tunnel->readable) {
        event_free(tunnel->readable);
        event_free(tunnel->writable);
    }
    evbuffer_free(tunnel->outgoing);
    evbuffer_free(tunnel->head);
    free(tunnel);
}
