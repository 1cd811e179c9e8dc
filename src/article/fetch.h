/* The GET of an anonymous reader: no cookies, credentials or proxy, and nothing that gets past a
 * cache. It blocks. */
#pragma once

#include <stdint.h>

#include "base/digest.h"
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
    char *robots;       /* X-Robots-Tag, or NULL. */
    long status;        /* 0 if there was no answer. */
    bool is_elsewhere;  /* `url` is outside the origin, and was not requested. */
    struct ow_text body;
    struct ow_hex file_id; /* Of a file that was read whole; see files.h. */
};

/* Returns NULL for a whole 200 answer, else the fault, which the caller frees. `out` starts as {0}
 * and is to be freed either way. */
char *ow_fetch(const struct ow_reader *reader, const char *url, struct ow_fetched *out);

/* The same for a file of any size, of which `body` gets only the start. The rest is not even read
 * unless `needs_id`. */
char *ow_fetch_file(const struct ow_reader *reader, const char *url, bool needs_id,
                    struct ow_fetched *out);

/* Whether its type or its start is that of a web page. */
bool ow_fetched_is_page(const struct ow_fetched *fetched);

/* Whether the site says that it has nothing there. */
bool ow_fetched_is_gone(const struct ow_fetched *fetched);

void ow_fetched_free(struct ow_fetched *fetched);
