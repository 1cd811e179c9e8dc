/* The service behind the proxy. Each request goes out at most once, as it was given, on a
 * connection that is kept for the next; no redirect is followed and no body is decoded. */
#pragma once

#include <event2/event.h>

#include "routes/answer.h"
#include "routes/message.h"

struct ow_upstream;
struct ow_forward;

/* `ca_file` may be NULL. `limits` must outlive the upstream. */
enum ow_code ow_upstream_open(struct event_base *loop, const char *url, const char *ca_file,
                              const struct ow_limits *limits, struct ow_upstream **out,
                              struct ow_error *err);

/* Ends the requests that are still out, and tells their listeners. Accepts NULL. */
void ow_upstream_close(struct ow_upstream *upstream);

/* As HOST:PORT, borrowed. */
const char *ow_upstream_place(const struct ow_upstream *upstream);

/* The path of its URL, which comes before each request's own; "" if it has none. Borrowed. */
const char *ow_upstream_prefix(const struct ow_upstream *upstream);

/* The route that a client's requests take. The statuses in `not_applied`, a list of numbers, are
 * the operator's word that nothing was applied. It is asked once, and lasts as long as the
 * upstream. */
const struct ow_route *ow_upstream_route(struct ow_upstream *upstream, int64_t timeout_ms,
                                         const json_t *not_applied);

/* False unless the whole `answer`, a message, says more than its status does. */
bool ow_upstream_judge(const struct ow_text *answer, struct ow_judgement *out);

struct ow_forward_listener {
    /* The final answer's head, borrowed. */
    void (*head)(void *context, const struct ow_message *answer);
    void (*body)(void *context, const char *bytes, size_t length);
    /* Called once, last, and never before ow_forward_start() returns. The forward is then gone.
     * `trouble` is NULL if the whole answer came. */
    void (*ended)(void *context, enum ow_ending ending, const char *trouble);
    void *context;
};

/* `request` is borrowed until `ended`. It has no Host and nothing on framing, which are added here.
 * No byte leaves after the deadline. */
struct ow_forward *ow_forward_start(struct ow_upstream *upstream, const struct ow_message *request,
                                    int64_t deadline_at,
                                    const struct ow_forward_listener *listener);

void ow_forward_set_deadline(struct ow_forward *forward, int64_t deadline_at);

/* While it is paused, no more of the answer is read. */
void ow_forward_pause(struct ow_forward *forward, bool paused);

/* Ends it soon, with this trouble, which must be static. Only `ended` is called from here on. */
void ow_forward_give_up(struct ow_forward *forward, const char *trouble);
