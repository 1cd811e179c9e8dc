/* The sizes past which input is refused. Each is a setting; see docs/limits.md. */
#pragma once

#include <stddef.h>

/* These two are fixed. A larger file is kept and sent to a server in several parts. */
#define OW_PART_BYTES_MAX ((size_t)4 << 20)
#define OW_FILES_BYTES_MAX ((size_t)512 << 20) /* Of one operation. */

struct ow_limits {
    size_t content_bytes;
    size_t json_depth;
    size_t answer_bytes; /* A service's answer, or a page. */
    size_t header_bytes;
    size_t waiting_operations; /* For one destination, in one process. */
    size_t calls;              /* That proxy, wrap or mcp works on at once. */
    size_t sessions;           /* Of the servers that `serve` hosts. */
};

#define OW_DEFAULT_LIMITS \
    ((struct ow_limits){.content_bytes = (size_t)8 << 20, \
                        .json_depth = 64, \
                        .answer_bytes = (size_t)16 << 20, \
                        .header_bytes = (size_t)64 << 10, \
                        .waiting_operations = 100000, \
                        .calls = 1024, \
                        .sessions = 64})
