/* What upstream.c and forward.c share. */
#pragma once

#include <sys/queue.h>

#include "routes/transports/transfers.h"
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
};

ow_transfer_ended ow_forward_ended;

/* Ends those that are out, and frees the spare ones. */
void ow_forwards_close(struct ow_upstream *upstream);
