#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { SHORT_BYTES = 240 };

static void reserve(struct ow_text *text, size_t more)
{
    if (text->bytes && text->length + more < text->capacity)
        return;
    text->capacity = text->length * 2 + more + SHORT_BYTES;
    text->bytes = ow_must(realloc(text->bytes, text->capacity));
}

void ow_text_add_bytes(struct ow_text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    if (length > 0)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void ow_text_add(struct ow_text *text, const char *string)
{
    ow_text_add_bytes(text, string, strlen(string));
}

void ow_text_vprintf(struct ow_text *text, const char *format, va_list arguments)
{
    char *added = NULL;
    int length = vasprintf(&added, format, arguments);
    ow_text_add_bytes(text, ow_must(length < 0 ? NULL : added), (size_t)length);
    free(added);
}

void ow_text_add_integer(struct ow_text *text, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    char *const end = digits + sizeof digits;
    char *first = end;
    /* Not snprintf(), which took a thirtieth of the ledger's thread. */
    for (uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number; rest || first == end;
         rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0)
        *--first = '-';
    ow_text_add_bytes(text, first, (size_t)(end - first));
}

void ow_text_printf(struct ow_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ow_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void ow_text_add_html(struct ow_text *text, const char *string)
{
    for (;; string++) {
        size_t plain = strcspn(string, "&<>\"'");
        ow_text_add_bytes(text, string, plain);
        string += plain;
        switch (*string) {
        case '&': ow_text_add(text, "&amp;"); break;
        case '<': ow_text_add(text, "&lt;"); break;
        case '>': ow_text_add(text, "&gt;"); break;
        case '"': ow_text_add(text, "&quot;"); break;
        case '\'': ow_text_add(text, "&#39;"); break;
        default: return;
        }
    }
}

void ow_text_add_percent_encoded(struct ow_text *text, const char *bytes, size_t length)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t at = 0; at < length; at++) {
        unsigned char byte = (unsigned char)bytes[at];
        if (isalnum(byte) || (byte && strchr("-._~", byte)))
            ow_text_add_bytes(text, bytes + at, 1);
        else
            ow_text_add_bytes(text, (const char[]){'%', digits[byte >> 4], digits[byte & 15]}, 3);
    }
}

void ow_text_add_shell_word(struct ow_text *text, const char *word)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._:/@%+,-";
    if (*word && word[strspn(word, plain)] == '\0') {
        ow_text_add(text, word);
        return;
    }
    ow_text_add(text, "'");
    for (; *word; word++) {
        if (*word == '\'')
            ow_text_add(text, "'\\''");
        else
            ow_text_add_bytes(text, word, 1);
    }
    ow_text_add(text, "'");
}

const char *ow_text_string(const struct ow_text *text)
{
    return text->bytes ? text->bytes : "";
}

char *ow_text_take(struct ow_text *text)
{
    /* Much that is taken is short and is kept, and its spare room would be most of its memory. */
    bool is_short = text->length < SHORT_BYTES;
    char *bytes = is_short ? ow_must(malloc(text->length + 1)) : text->bytes;
    if (is_short) {
        memcpy(bytes, ow_text_string(text), text->length);
        bytes[text->length] = '\0';
        free(text->bytes);
    }
    *text = (struct ow_text){0};
    return bytes;
}

void ow_text_free(struct ow_text *text)
{
    free(text->bytes);
    *text = (struct ow_text){0};
}

/* The width of the character at `bytes`, or 0 if it is not UTF-8. */
static size_t read_character(const char *bytes, size_t length, utf8proc_int32_t *character)
{
    utf8proc_ssize_t width =
        utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, character);
    return width > 0 ? (size_t)width : 0;
}

bool ow_is_ascii(const char *string)
{
    while (*string && (unsigned char)*string < 0x80)
        string++;
    return !*string;
}

size_t ow_utf8_prefix(const char *bytes, size_t length)
{
    size_t at = 0;
    for (uint64_t word = 0; length - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080)) /* Not all of it is ASCII. */
            break;
    }
    while (at < length && isascii(bytes[at]))
        at++;
    utf8proc_int32_t character = 0;
    for (size_t width = 1; at < length && width > 0; at += width)
        width = read_character(bytes + at, length - at, &character);
    return at;
}

static bool moves_the_cursor(utf8proc_int32_t character)
{
    bool reorders = (character >= 0x202A && character <= 0x202E) ||
                    (character >= 0x2066 && character <= 0x2069);
    return reorders || utf8proc_category(character) == UTF8PROC_CATEGORY_CC;
}

char *ow_excerpt(const char *bytes, size_t length, size_t bytes_max)
{
    static const char ellipsis[] = "…";
    struct ow_text line = {0};
    size_t cut_at = 0;
    for (size_t at = 0; at < length && line.length <= bytes_max;) {
        utf8proc_int32_t character = 0;
        size_t width = read_character(bytes + at, length - at, &character);
        if (width == 0)
            ow_text_add(&line, "\uFFFD");
        else if (moves_the_cursor(character))
            ow_text_add(&line, " ");
        else
            ow_text_add_bytes(&line, bytes + at, width);
        at += width ? width : 1;
        if (line.length + strlen(ellipsis) <= bytes_max)
            cut_at = line.length;
    }
    if (line.length > bytes_max) {
        line.length = cut_at;
        ow_text_add(&line, ellipsis);
    }
    return ow_text_take(&line);
}

char *ow_lower_copy(const char *string)
{
    char *copy = ow_copy(string);
    for (char *letter = copy; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return copy;
}

bool ow_same(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

bool ow_is_url(const char *location)
{
    return strstr(location, "://") != NULL;
}

bool ow_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ow_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}
