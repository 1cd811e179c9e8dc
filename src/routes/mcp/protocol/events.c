#include "routes/mcp/protocol/events.h"

#include <string.h>

static bool read_field(struct ow_span line, const char *start, struct ow_span *value)
{
    if (!ow_starts_with(line.bytes, start))
        return false;
    size_t skipped = strlen(start) + (line.bytes[strlen(start)] == ' ');
    *value = (struct ow_span){line.bytes + skipped, line.length - skipped};
    return true;
}

bool ow_event_read(const char **at, struct ow_event *event)
{
    while (**at) {
        const struct ow_span line = {*at, strcspn(*at, "\r\n")};
        struct ow_span data;
        if (read_field(line, "data:", &data)) {
            ow_text_add(&event->data, event->data.length > 0 ? " " : "");
            ow_text_add_bytes(&event->data, data.bytes, data.length);
        }
        read_field(line, "id:", &event->id);
        read_field(line, "retry:", &event->retry);
        *at += line.length;
        *at += **at == '\r';
        *at += **at == '\n';
        if (line.length == 0)
            return true;
    }
    return false;
}

void ow_text_add_flattened(struct ow_text *text, struct ow_span json)
{
    size_t start = text->length;
    ow_text_add_bytes(text, json.bytes, json.length);
    for (size_t i = start; i < text->length; i++)
        if (text->bytes[i] == '\n' || text->bytes[i] == '\r')
            text->bytes[i] = ' ';
}
