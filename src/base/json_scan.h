/* Finds where JSON's values begin and end, without reading them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { OW_SCAN_DEPTH_MAX = 2048 }; /* What is deeper does not count as JSON. */

struct ow_scan_cursor {
    const char *at;
    const char *end;
};

/* Each moves the cursor past what it finds. A mark is one of `marks`, with any space around it. */
bool ow_scan_value(struct ow_scan_cursor *cursor);
bool ow_scan_mark(struct ow_scan_cursor *cursor, const char *marks);

/* The value that ow_json_parse() would give, or NULL with no reason. It is for requests' bodies:
 * Jansson's own reader takes a long string byte by byte, which is slow. */
json_t *ow_scan_document(const char *bytes, size_t length);
