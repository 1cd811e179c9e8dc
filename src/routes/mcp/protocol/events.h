/* Server-sent events, as Streamable HTTP carries messages in them. Nothing here does I/O. */
#pragma once

#include "routes/mcp/protocol/span.h"

#define OW_EVENT_STREAM "text/event-stream"

/* Starts as {0}. The spans borrow from the stream, and are absent if the event lacks the field. */
struct ow_event {
    struct ow_text data; /* As one line. The caller frees it. */
    struct ow_span id;
    struct ow_span retry;
};

/* Moves `*at` past one event. False if the stream breaks off before the event's end. */
bool ow_event_read(const char **at, struct ow_event *event);

/* Adds JSON as one line, which both an event and a pipe need. */
void ow_text_add_flattened(struct ow_text *text, struct ow_span json);
