/* The fault proxy. Every write of a trial goes through it, so it knows what the service was sent
 * and what that answered, whatever onceward was told. */
#pragma once

#include "base/error.h"
#include "drill/trial/cases.h"
#include "routes/routes.h"

/* The writes of one step that reached the service. */
struct ow_traffic {
    size_t sent;
    size_t taken;    /* Not refused: applied, or perhaps applied. */
    size_t applied;  /* The service said so. */
    size_t named;    /* With a result that holds something that the request did not. */
    json_t *results; /* Of the applied: a list, with no two alike. */
};

struct ow_fault_proxy {
    char *url; /* It holds a secret, without which nothing is carried. */
    struct ow_traffic traffic[OW_STEPS_MAX];
    bool has_struck;
    /* Of a second or a late write: whether the service decided on it, and what it said. */
    bool has_decision;
    char *last_word;
    struct ow_fault_proxy_inside *inside;
};

/* `aim` and `routes` are borrowed. `*proxy` must not move, and is to be closed after a failure too.
 */
enum ow_code ow_fault_proxy_open(struct ow_fault_proxy *proxy, struct event_base *loop,
                                 struct ow_routes *routes, const struct ow_aim *aim,
                                 struct ow_error *err);

/* Only while it is not busy. */
void ow_fault_proxy_close(struct ow_fault_proxy *proxy);

/* Ends an outage, and lets a late write go on to the service. No fault strikes after it. */
void ow_fault_proxy_mend(struct ow_fault_proxy *proxy);

/* Whether the service has yet to answer a write. */
bool ow_fault_proxy_is_busy(const struct ow_fault_proxy *proxy);
