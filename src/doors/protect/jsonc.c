#include "doors/protect/jsonc.h"

#include <assert.h>
#include <string.h>

#include "base/json_scan.h"
#include "base/json_write.h"

#define SPACE " \t\r\n"

static size_t string_length(const char *quote)
{
    size_t at = 1;
    while (quote[at] && quote[at] != '"')
        at += quote[at] == '\\' && quote[at + 1] ? 2 : 1;
    return at + (quote[at] == '"');
}

static void blank_comments(char *at)
{
    static const char mark[] = "\uFEFF";
    if (ow_starts_with(at, mark))
        memset(at, ' ', strlen(mark));
    while (*(at += strcspn(at, "\"/"))) {
        const char *end = ow_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (*at == '"')
            at += string_length(at);
        else if (end)
            memset(at, ' ', (size_t)(end + 2 - at));
        else if (at[1] == '/')
            memset(at, ' ', strcspn(at, "\r\n"));
        else
            return;
    }
}

static void blank_trailing_commas(char *at)
{
    for (char last = ','; *(at += strspn(at, SPACE)); at += *at == '"' ? string_length(at) : 1) {
        bool follows_value = !strchr(",[{", last);
        last = *at;
        if (*at == ',' && follows_value && strspn(at + 1 + strspn(at + 1, SPACE), "]}") > 0)
            *at = ' ';
    }
}

static char *copy_of(const char *bytes, size_t length)
{
    return memcpy(ow_alloc(length + 1, 1), bytes, length);
}

size_t ow_jsonc_open(struct ow_jsonc *out, struct ow_span bytes)
{
    *out = (struct ow_jsonc){0};
    ow_text_add_bytes(&out->text, bytes.bytes, bytes.length);
    out->bare = copy_of(out->text.bytes, bytes.length);
    blank_comments(out->bare);
    out->plain = copy_of(out->bare, bytes.length);
    blank_trailing_commas(out->plain);

    const char *start = out->plain + strspn(out->plain, SPACE);
    struct ow_scan_cursor cursor = {start, out->plain + bytes.length};
    if (start == cursor.end)
        return 0;
    if (ow_scan_value(&cursor) && cursor.at + strspn(cursor.at, SPACE) == cursor.end) {
        out->root = (struct ow_span){start, (size_t)(cursor.at - start)};
        return 0;
    }
    size_t line = 1;
    for (size_t at = 0; out->plain + at < cursor.at; at++)
        line += out->text.bytes[at] == '\n';
    return line;
}

void ow_jsonc_close(struct ow_jsonc *document)
{
    ow_text_free(&document->text);
    free(document->bare);
    free(document->plain);
}

static size_t start_of(const struct ow_jsonc *document, struct ow_span span)
{
    return (size_t)(span.bytes - document->plain);
}

struct ow_span ow_jsonc_written(const struct ow_jsonc *document, struct ow_span span)
{
    return (struct ow_span){document->text.bytes + start_of(document, span), span.length};
}

struct ow_span ow_jsonc_key(struct ow_span object, const char *name)
{
    const char *wanted = ow_span_member(object, name).bytes;
    for (struct ow_span key, value = {0}; ow_span_next_member(object, &key, &value);)
        if (value.bytes == wanted)
            return key;
    return (struct ow_span){0};
}

/* Frees `added`. */
static void splice(struct ow_jsonc *document, size_t from, size_t to, struct ow_text *added)
{
    struct ow_text text = {0};
    ow_text_add_bytes(&text, document->text.bytes, from);
    ow_text_add(&text, ow_text_string(added));
    ow_text_add_bytes(&text, document->text.bytes + to, document->text.length - to);
    ow_jsonc_close(document);
    size_t faulty_line = ow_jsonc_open(document, ow_span_of_text(&text));
    assert(faulty_line == 0);
    ow_text_free(&text);
    ow_text_free(added);
}

void ow_jsonc_set(struct ow_jsonc *document, struct ow_span span, const char *string)
{
    struct ow_text added = {0};
    ow_text_add_json_string(&added, string);
    splice(document, start_of(document, span), start_of(document, span) + span.length, &added);
}

/* The line end and the indentation before a container's first part; absent if it has none. */
static struct ow_span line_break_in(const struct ow_jsonc *document, struct ow_span container)
{
    const char *text = ow_jsonc_written(document, container).bytes;
    const char *end = memrchr(text, '\n', 1 + strspn(container.bytes + 1, SPACE));
    if (!end)
        return (struct ow_span){0};
    const char *start = end - (end[-1] == '\r');
    return (struct ow_span){start, (size_t)(end + 1 - start) + strspn(end + 1, " \t")};
}

static void add_elements(struct ow_text *text, const json_t *items, struct ow_span line_break)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        ow_text_add(text, i == 0 ? "" : line_break.bytes ? "," : ", ");
        ow_text_add_bytes(text, line_break.bytes, line_break.length);
        ow_text_add_json(text, json_array_get(items, i));
    }
}

void ow_jsonc_add(struct ow_jsonc *document, struct ow_span object, struct ow_span after,
                  const char *name, const json_t *value)
{
    struct ow_text added = {0};
    struct ow_span line_break = line_break_in(document, object);
    if (after.bytes) {
        ow_text_add(&added, line_break.bytes ? "," : ", ");
        ow_text_add_bytes(&added, line_break.bytes, line_break.length);
    }
    ow_text_add_json_string(&added, name);
    ow_text_add(&added, ": ");
    if (json_is_array(value)) {
        ow_text_add(&added, "[");
        add_elements(&added, value, (struct ow_span){0});
        ow_text_add(&added, "]");
    } else {
        ow_text_add_json(&added, value);
    }
    size_t at =
        after.bytes ? start_of(document, after) + after.length : start_of(document, object) + 1;
    splice(document, at, at, &added);
}

void ow_jsonc_prepend(struct ow_jsonc *document, struct ow_span list, const json_t *items)
{
    struct ow_text added = {0};
    bool is_empty = !ow_span_next(list, &(struct ow_span){0});
    struct ow_span line_break = is_empty ? (struct ow_span){0} : line_break_in(document, list);
    size_t at = start_of(document, list) + 1;
    add_elements(&added, items, line_break);
    if (!is_empty)
        ow_text_add(&added, line_break.bytes ? "," : ", ");
    if (!line_break.bytes)
        at += strspn(document->text.bytes + at, " ");
    splice(document, at, at, &added);
}

void ow_jsonc_remove(struct ow_jsonc *document, struct ow_span key, struct ow_span value)
{
    const char *bare = document->bare;
    const char *text = document->text.bytes;
    size_t from = start_of(document, key);
    size_t to = start_of(document, value) + value.length;
    size_t next = to + strspn(bare + to, SPACE);
    size_t previous = from - 1;
    while (strchr(SPACE, bare[previous]))
        previous--;
    if (bare[previous] == ',') {
        from = previous;
    } else if (bare[next] == ',') {
        /* What follows takes its place, unless a comment stands between. */
        to = next + 1 + strspn(text + next + 1, SPACE);
    }
    struct ow_text comments = {0};
    if (memcmp(bare + from, text + from, to - from) != 0)
        for (size_t at = from; at < to; at++)
            ow_text_add_bytes(&comments, text + at, strchr(SPACE, bare[at]) ? 1 : 0);
    splice(document, from, to, &comments);
}
