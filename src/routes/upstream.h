/* The service behind the proxy. Each request goes out at most once, as it was given, on a
 * connection that is kept for the next; no redirect is followed and no body is decoded. */
#pragma once

#include <event2/event.h>

#include "http/message.h"
#include "routes/answer.h"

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

/* False unless the whole `answer`, a message, fits one of the user's `rules`, which may be NULL, or
 * says more than its status does. `path` is the request's. */
bool ow_upstream_judge(const char *path, const struct ow_text *answer,
                       const struct ow_reading *rules, const struct ow_limits *limits,
                       struct ow_judgement *out);

#define OW_FORWARD_WAIT SIZE_MAX

struct ow_forward_listener {
    /* The final answer's head, borrowed. */
    void (*head)(void *context, const struct ow_message *answer);
    void (*body)(void *context, const char *bytes, size_t length);
    /* Called once, last, and never before ow_forward_start() returns. The forward is then gone.
     * `trouble` is NULL if the whole answer came. */
    void (*ended)(void *context, enum ow_ending ending, const char *trouble);
    void *context;
    /* NULL if the request has its body. Else it gives the next piece of that, or of the other
     * protocol after an upgrade: 0 bytes at the end, and OW_FORWARD_WAIT if none has come. */
    size_t (*read)(void *context, char *bytes, size_t length_max);
};

/* `request` is borrowed until `ended`. It has no Host, and no framing but the Content-Length of a
 * body that is yet to be read. No byte leaves after the deadline. With an Upgrade header, the
 * answer's body is all that the upstream sends after its head. */
struct ow_forward *ow_forward_start(struct ow_upstream *upstream, const struct ow_message *request,
                                    int64_t deadline_at,
                                    const struct ow_forward_listener *listener);

void ow_forward_set_deadline(struct ow_forward *forward, int64_t deadline_at);

/* Tries again to read the request. While it `is_paused`, no more of the answer is taken. */
void ow_forward_go_on(struct ow_forward *forward, bool is_paused);

/* Ends it soon, with this trouble, which must be static. Only `ended` is called from here on. */
void ow_forward_give_up(struct ow_forward *forward, const char *trouble);
