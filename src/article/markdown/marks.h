/* Only the parser knows whether some text is prose, code or a link's target, and it does not say
 * where that text stood. So a mark, one plain word that holds the offset, is put into a copy of the
 * source, and is then sought in what the parser made of it. */
#pragma once

#include "base/digest.h"
#include "base/text.h"

struct ow_marks {
    const char *source;
    struct ow_hex prefix;
    struct ow_text marked;
    size_t copied;
};

struct ow_marks ow_marks_of(const char *source); /* `source` is borrowed. */

/* Offsets must rise. */
void ow_marks_put(struct ow_marks *marks, size_t offset);

/* The marked copy, which the caller frees. */
char *ow_marks_take(struct ow_marks *marks);

/* Whether `text` starts with a mark; if so, gives its offset. */
bool ow_marks_read(const struct ow_marks *marks, const char *text, size_t *offset);

/* Counts from 1. */
size_t ow_line_at(const char *text, size_t offset);
