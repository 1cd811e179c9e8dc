/* What the proxy's files share. */
#pragma once

#include "doors/daemon.h"
#include "doors/proxy/key.h"
#include "routes/upstream.h"

struct ow_proxy {
    struct ow_daemon daemon;
    const struct ow_proxy_options *options;
    const struct ow_config *config;
    const struct ow_limits *limits;
    struct ow_upstream *upstream;
    const struct ow_route *route;
    char *destination;
    size_t passing; /* Requests with no key that have no answer yet. Their clients may have left. */
    json_t *origins; /* Each that the upstream has allowed, to whether it may bring credentials. */
};

/* One client's request. */
struct ow_visit {
    struct ow_proxy *proxy;
    struct ow_exchange *exchange;
    char *origin; /* Of a browser's page; else NULL. */
};

/* Each takes over the visit, and answers the exchange. */
void ow_proxy_pass(struct ow_visit visit, const struct ow_message *request);
void ow_proxy_guard(struct ow_visit visit, const struct ow_message *request, struct ow_key key);
