/* What the files of the upstream share. */
#pragma once

#include <sys/queue.h>

#include "http/client.h"
#include "http/transfers.h"
#include "routes/upstream.h"

struct ow_upstream {
    struct event_base *loop;
    const struct ow_limits *limits;
    struct ow_transfers *transfers;
    CURLU *url;
    char *ca_file;
    char *place;
    char *prefix;
    struct ow_route route; /* It owns the rules. */
    LIST_HEAD(, ow_forward) busy;
    LIST_HEAD(, ow_forward) spare; /* Setting a handle up costs more than a request does. */
    size_t spare_count;
    int64_t reuses_from_at; /* Before this time, each request has a connection of its own. */
};

struct ow_forward {
    LIST_ENTRY(ow_forward) link;
    struct ow_upstream *upstream;
    CURL *handle;
    struct event *timer;
    struct ow_carried {
        struct ow_departure departure;
        struct ow_forward_listener listener;
        struct curl_slist *headers;
        struct ow_tunnel *tunnel; /* NULL unless the request asks for an upgrade. */
        struct ow_text head;
        size_t head_bytes;
        int64_t deadline_at;
        const char *trouble;
        bool has_head;
        bool is_paused;
        bool is_starved; /* It waits for more of the request. */
    } now;
};

ow_transfer_ended ow_forward_ended;

/* What has come from the upstream: a line of the answer's head, and a piece of its body. */
void ow_forward_take_line(struct ow_forward *forward, const char *line, size_t length);
void ow_forward_take_piece(struct ow_forward *forward, const char *bytes, size_t length);

/* tunnel.c */
struct ow_tunnel *ow_tunnel_new(struct ow_forward *forward, const struct ow_message *request);
void ow_tunnel_open(struct ow_tunnel *tunnel); /* Once its handle has connected. */
void ow_tunnel_go_on(struct ow_tunnel *tunnel);
void ow_tunnel_free(struct ow_tunnel *tunnel); /* Accepts NULL. */

/* Ends those that are out, and frees the spare ones. */
void ow_forwards_close(struct ow_upstream *upstream);
