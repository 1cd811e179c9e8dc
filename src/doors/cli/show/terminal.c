#include "doors/cli/show/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/json.h"
#include "base/json_write.h"

enum { MARK_COLUMNS = 2, COLUMNS_USUAL = 80, COLUMNS_READABLE = 100, PIECE_BYTES_MAX = 64 << 10 };

static const struct {
    const char *colour;
    const char *mark;
} styles[] = {
    [OW_PLAIN] = {NULL, "·"},   [OW_STRONG] = {"1", "·"},   [OW_FAINT] = {"2", "·"},
    [OW_GOOD] = {"32", "✓"},    [OW_WARNING] = {"33", "?"}, [OW_BAD] = {"31", "✗"},
    [OW_COMMAND] = {"36", "→"},
};

struct ow_terminal ow_terminal_of(FILE *file)
{
    struct ow_terminal terminal = {.file = file, .columns = SIZE_MAX};
    if (!isatty(fileno(file)))
        return terminal;
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = {0};
    bool has_size = ioctl(fileno(file), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    terminal.is_watched = true;
    terminal.redraws = !ow_same(getenv("TERM"), "dumb");
    terminal.has_colour = terminal.redraws && !(no_colour && *no_colour);
    terminal.columns = has_size ? size.ws_col : COLUMNS_USUAL;
    return terminal;
}

static void put(const struct ow_terminal *terminal, enum ow_style style, const char *bytes,
                size_t length)
{
    char *safe = ow_excerpt(bytes, length, PIECE_BYTES_MAX);
    if (terminal->has_colour && styles[style].colour)
        fprintf(terminal->file, "\033[%sm%s\033[0m", styles[style].colour, safe);
    else
        fputs(safe, terminal->file);
    free(safe);
}

OW_PRINTF(3, 0)
static void put_formatted(const struct ow_terminal *terminal, enum ow_style style,
                          const char *format, va_list arguments)
{
    struct ow_text text = {0};
    ow_text_vprintf(&text, format, arguments);
    put(terminal, style, text.bytes, text.length);
    ow_text_free(&text);
}

void ow_print(const struct ow_terminal *terminal, enum ow_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(terminal, style, format, arguments);
    va_end(arguments);
}

void ow_print_line(const struct ow_terminal *terminal, enum ow_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(terminal, style, format, arguments);
    va_end(arguments);
    ow_print_break(terminal);
}

void ow_print_break(const struct ow_terminal *terminal)
{
    fputc('\n', terminal->file);
}

void ow_print_heading(const struct ow_terminal *terminal, const char *heading)
{
    ow_print_break(terminal);
    ow_print_line(terminal, OW_STRONG, "%s", heading);
}

static size_t columns_of(const char *bytes, size_t length)
{
    size_t columns = 0;
    for (size_t at = 0; at < length;) {
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t width = utf8proc_iterate((const utf8proc_uint8_t *)bytes + at,
                                                  (utf8proc_ssize_t)(length - at), &character);
        bool is_replaced = width <= 0 || utf8proc_category(character) == UTF8PROC_CATEGORY_CC;
        columns += is_replaced ? 1 : (size_t)utf8proc_charwidth(character);
        at += width > 0 ? (size_t)width : 1;
    }
    return columns;
}

size_t ow_columns_of(const char *text)
{
    return columns_of(text, strlen(text));
}

/* How many bytes of whole words fit in `room` columns; at least one word. */
static size_t line_length(const char *text, size_t room)
{
    size_t length = strcspn(text, " ");
    size_t used = columns_of(text, length);
    while (text[length]) {
        size_t word = 1 + strcspn(text + length + 1, " ");
        used += columns_of(text + length, word);
        if (used > room)
            break;
        length += word;
    }
    return length;
}

void ow_print_wrapped(const struct ow_terminal *terminal, enum ow_style style, size_t indent,
                      const char *text)
{
    size_t columns = terminal->columns;
    if (terminal->is_watched && columns > COLUMNS_READABLE)
        columns = COLUMNS_READABLE;
    for (;;) {
        size_t length = line_length(text, columns > indent ? columns - indent : 0);
        put(terminal, style, text, length);
        ow_print_break(terminal);
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        ow_print_padded(terminal, OW_PLAIN, indent, "");
    }
}

void ow_print_padded(const struct ow_terminal *terminal, enum ow_style style, size_t columns,
                     const char *text)
{
    size_t used = ow_columns_of(text);
    put(terminal, style, text, strlen(text));
    fprintf(terminal->file, "%*s", used < columns ? (int)(columns - used) : 0, "");
}

void ow_print_mark(const struct ow_terminal *terminal, enum ow_style style)
{
    ow_print(terminal, style, "%s ", styles[style].mark);
}

void ow_print_marked(const struct ow_terminal *terminal, enum ow_style style, const char *text)
{
    ow_print_mark(terminal, style);
    ow_print_wrapped(terminal, OW_PLAIN, MARK_COLUMNS, text);
}

void ow_print_json(const struct ow_terminal *terminal, const json_t *document)
{
    char *line = ow_json_write(document);
    fprintf(terminal->file, "%s\n", line);
    free(line);
}

bool ow_terminal_can_ask(const struct ow_terminal *terminal)
{
    return terminal->is_watched && isatty(STDIN_FILENO);
}

bool ow_terminal_agrees(const struct ow_terminal *terminal)
{
    char answer[16];
    ow_print(terminal, OW_STRONG, " [y/N] ");
    fflush(terminal->file);
    return fgets(answer, sizeof answer, stdin) && rpmatch(answer) == 1;
}

const char *ow_shown(const json_t *object, const char *key)
{
    const char *text = ow_json_text(object, key);
    return text ? text : "";
}
