/* The GET of an anonymous reader: no cookies, credentials or proxy, and nothing that gets past a
 * cache. It blocks. */
#pragma once

#include <stdint.h>

#include "base/text.h"

struct ow_reader {
    const char *origin;  /* Nothing outside it is requested. */
    const char *ca_file; /* NULL for the system's authorities. */
    int64_t timeout_ms;  /* For each request. */
    size_t answer_bytes;
    size_t header_bytes;
};

struct ow_fetched {
    char *url;          /* After the redirects. */
    char *content_type; /* "" if the answer names none. */
    char *age;          /* NULL unless a cache answered. */
    struct ow_text body;
};

/* Returns NULL for a whole 200 answer, else the fault, which the caller frees. `out` starts as {0}
 * and is to be freed either way. */
char *ow_fetch(const struct ow_reader *reader, const char *url, struct ow_fetched *out);

void ow_fetched_free(struct ow_fetched *fetched);
