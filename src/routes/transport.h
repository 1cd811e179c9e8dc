/* What a transport provides, and what it may use. A transport only carries: it knows nothing of
 * results, conditions or paging. To add one, write its table and list it in exchange.c. */
#pragma once

#include "routes/exchange.h"
#include "routes/workers.h"

/* A transport's view of its exchange. */
struct ow_trip {
    struct event_base *loop;
    struct ow_routes *routes; /* For a transport that is made of other exchanges. */
    struct ow_workers *workers;
    void **shared; /* For what this transport's exchanges have in common; NULL at first. */
    int64_t deadline_at;
    size_t answer_bytes_max;
    const struct ow_secrets *tokens; /* That the transport got for itself; may be NULL. */
    /* To be kept true at every moment, since the deadline can end the exchange at any. */
    struct ow_answer answer;
};

struct ow_transport_table {
    const char *status_name; /* As in "HTTP 404"; NULL if a status would mean nothing to people. */

    /* Returns the state for `stop`; or NULL, having given up or finished already. */
    void *(*start)(struct ow_trip *trip, const struct ow_request *request);

    /* Called once, finished or not. After it nothing may touch the trip. */
    void (*stop)(void *state);

    /* What a status means where the route has no rule for it. */
    enum ow_verdict (*verdict)(int status);

    void (*free_shared)(void *shared); /* May be NULL if it owns nothing shared. */
};

extern const struct ow_transport_table ow_http_transport;
extern const struct ow_transport_table ow_exec_transport;
extern const struct ow_transport_table ow_file_transport;
extern const struct ow_transport_table ow_mcp_transport;
extern const struct ow_transport_table ow_git_transport;
extern const struct ow_transport_table ow_smtp_transport;
extern const struct ow_transport_table ow_imap_transport;

/* The answer is as complete as it will get. `stop` follows later, from the loop. */
void ow_trip_finish(struct ow_trip *trip);

/* Finishes with this trouble, unless it has finished already. */
void ow_trip_give_up(struct ow_trip *trip, const char *format, ...) OW_PRINTF(2, 3);

/* Gives up, and lets nothing leave that has not left yet. */
void ow_trip_call_off(struct ow_trip *trip);

/* Adds to the body. Past the limit it gives up, and returns false. */
bool ow_trip_receive(struct ow_trip *trip, const char *bytes, size_t length);

/* The last check before the first byte leaves. If it is too late, it gives up. */
bool ow_trip_is_in_time(struct ow_trip *trip);
