/* One request and its answer, over any transport. Sends, lookups, read-backs, probes and
 * preliminaries are all made of these. */
#pragma once

#include "routes/answer.h"
#include "routes/routes.h"

enum ow_purpose {
    OW_TO_SEND_ONCE, /* A lost answer leaves doubt that no repeat can clear. */
    OW_TO_SEND,      /* Under a contract. */
    OW_TO_READ,
    OW_TO_PROBE, /* Nothing is requested: a whole answer means that it could have been. */
};

/* Borrowed only while the exchange starts. */
struct ow_request {
    enum ow_purpose purpose;
    const struct ow_call *call;
    const json_t *fields;    /* As routes.h describes them. */
    const char *key;         /* May be NULL. */
    const char *attachments; /* See routes.h; may be NULL. */
    int64_t deadline_at;
    size_t answer_bytes_max; /* 0: the configured limit. */
    /* May be NULL. Gets the reader's context whenever a line of the body has arrived, and may take
     * from the body's start. It must start no exchange. */
    void (*pour)(void *context, struct ow_answer *answer);
};

/* What becomes of the answer. Exactly one of `report` and `drop` is called, on the loop. */
struct ow_answer_reader {
    /* Notes in the context what the answer means. For a large one it runs on another thread. */
    void (*read)(void *context, const struct ow_answer *answer);
    void (*report)(void *context);
    void (*drop)(void *context); /* The routes are being freed. */
};

/* Calls nothing of `reader` before it returns. The trip is borrowed until `report` or `drop`. */
struct ow_trip *ow_exchange_start(struct ow_routes *routes, const struct ow_request *request,
                                  const struct ow_answer_reader *reader, void *context);
