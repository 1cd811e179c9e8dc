#include "article/markdown/marks.h"

#include <string.h>

enum { PREFIX_DIGITS = 16 };

struct ow_marks ow_marks_of(const char *source)
{
    struct ow_marks marks = {.source = source, .prefix = ow_random_hex(PREFIX_DIGITS)};
    marks.prefix.text[0] = 'z'; /* Unlike the rest, so that no text before a mark can mimic it. */
    return marks;
}

void ow_marks_put(struct ow_marks *marks, size_t offset)
{
    ow_text_add_bytes(&marks->marked, marks->source + marks->copied, offset - marks->copied);
    ow_text_printf(&marks->marked, "%s%zuz", marks->prefix.text, offset);
    marks->copied = offset;
}

char *ow_marks_take(struct ow_marks *marks)
{
    ow_text_add(&marks->marked, marks->source + marks->copied);
    return ow_text_take(&marks->marked);
}

bool ow_marks_read(const struct ow_marks *marks, const char *text, size_t *offset)
{
    if (*text != *marks->prefix.text || !ow_starts_with(text, marks->prefix.text))
        return false;
    *offset = strtoul(text + PREFIX_DIGITS, NULL, 10);
    return true;
}

size_t ow_line_at(const char *text, size_t offset)
{
    size_t line = 1;
    for (size_t at = 0; at < offset; at++)
        line += text[at] == '\n';
    return line;
}
