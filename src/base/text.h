/* The one growing buffer, and the ways in which users' text is kept as text. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

/* Starts as {0}. `bytes` is NULL until something is added, and then always ends with a NUL. */
struct ow_text {
    char *bytes;
    size_t length;
    size_t capacity;
};

void ow_text_add_bytes(struct ow_text *text, const char *bytes, size_t length);
void ow_text_add(struct ow_text *text, const char *string);
void ow_text_add_integer(struct ow_text *text, int64_t number);
void ow_text_printf(struct ow_text *text, const char *format, ...) OW_PRINTF(2, 3);
void ow_text_vprintf(struct ow_text *text, const char *format, va_list arguments) OW_PRINTF(2, 0);

/* Escaped for the text or a quoted attribute of HTML or XML. */
void ow_text_add_html(struct ow_text *text, const char *string);

/* As one component of a URL or a form: all but RFC 3986's unreserved characters are escaped. */
void ow_text_add_percent_encoded(struct ow_text *text, const char *bytes, size_t length);

/* As one word of a command that a person can paste into a shell. */
void ow_text_add_shell_word(struct ow_text *text, const char *word);

/* Borrowed until the next change; "" when empty. */
const char *ow_text_string(const struct ow_text *text);

/* Gives the bytes to the caller, never NULL, and leaves `text` empty. */
char *ow_text_take(struct ow_text *text);

void ow_text_free(struct ow_text *text);

bool ow_is_ascii(const char *string);

/* How many leading bytes are valid UTF-8: `length` if all are. */
size_t ow_utf8_prefix(const char *bytes, size_t length);

/* Any bytes as one line of valid UTF-8 that is safe on a terminal, cut with an ellipsis to at most
 * `bytes_max` bytes. Control characters become spaces. The caller frees it. */
char *ow_excerpt(const char *bytes, size_t length, size_t bytes_max);

/* With its ASCII letters in lower case. The caller frees it. */
char *ow_lower_copy(const char *string);

/* strcmp() == 0, where NULL equals only NULL. */
bool ow_same(const char *left, const char *right);
bool ow_starts_with(const char *string, const char *prefix);
bool ow_ends_with(const char *string, const char *suffix);
bool ow_is_url(const char *location); /* Rather than a path. */
