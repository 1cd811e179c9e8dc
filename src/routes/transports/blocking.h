/* Carries an exchange on a thread of its own, for a transport whose library or program blocks. Such
 * a transport provides one function that works from top to bottom. */
#pragma once

#include "routes/transport.h"

/* The thread's own copy of the request, and its answer. */
struct ow_blocking {
    enum ow_purpose purpose;
    struct ow_call call;
    json_t *fields;
    char *key;
    char *attachments;
    size_t answer_bytes_max;
    int stop_descriptor; /* Becomes readable once nobody waits for the answer. */
    struct ow_answer answer;
};

typedef void ow_blocking_work(struct ow_blocking *blocking);

/* For a transport's table. Exchanges of one `resource` take turns; it may be NULL, and is copied.
 */
void *ow_blocking_start(struct ow_trip *trip, const struct ow_request *request,
                        ow_blocking_work *work, const char *resource);
void ow_blocking_stop(void *state);

/* The rest is for the thread. */

bool ow_blocking_is_stopped(const struct ow_blocking *blocking);

/* Asks to do the one thing that can have an effect. After true, a lost answer leaves doubt. After
 * false it is too late: the exchange counts as not sent, so the thread must not do it. */
bool ow_blocking_commit(struct ow_blocking *blocking);

/* There is no answer, for this reason. The first reason stays. */
void ow_blocking_fail(struct ow_blocking *blocking, const char *format, ...) OW_PRINTF(2, 3);

/* There is a whole answer. `body` is taken, and may be NULL. */
void ow_blocking_answer(struct ow_blocking *blocking, int status, json_t *body);
