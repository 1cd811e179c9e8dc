/* What a send, a lookup or a check came to, on its way into the evidence. */
#pragma once

#include "engine/job.h"

struct ow_news {
    STAILQ_ENTRY(ow_news) link;
    struct ow_entry entry;
    int64_t began_at; /* Of a lookup. */
};
STAILQ_HEAD(ow_news_queue, ow_news);

/* `entry` is copied. */
struct ow_news *ow_news_new(const struct ow_entry *entry, int64_t began_at);
void ow_news_free(struct ow_news *news); /* Accepts NULL. */

/* The `until_at` of news whose service asked for this pause, which may be 0. */
int64_t ow_quiet_until(int64_t retry_after_ms);

/* A driver's turn: appends the job's news, if it has any, and decides what is next. */
ow_job_work ow_news_record;
