/* The `traceparent` of W3C Trace Context, by which a caller finds an operation in its traces. */
#pragma once

#define OW_TRACE_VARIABLE "TRACEPARENT"

struct ow_trace {
    char text[sizeof "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"];
};

/* Empty for NULL and for one that is malformed, which the standard says to ignore. */
struct ow_trace ow_trace_read(const char *text);
