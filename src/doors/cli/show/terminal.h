/* Text for people. All of it goes through ow_excerpt(), so nothing that a user or a service wrote
 * can move the cursor or start a line. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"

enum ow_style { OW_PLAIN, OW_STRONG, OW_FAINT, OW_GOOD, OW_WARNING, OW_BAD, OW_COMMAND };

struct ow_terminal {
    FILE *file;
    bool is_watched; /* It is a terminal. */
    bool redraws;    /* And not a dumb one. */
    bool has_colour;
    size_t columns; /* SIZE_MAX for a file or a pipe, where lines stay whole. */
};

struct ow_terminal ow_terminal_of(FILE *file);

void ow_print(const struct ow_terminal *terminal, enum ow_style style, const char *format, ...)
    OW_PRINTF(3, 4);
void ow_print_line(const struct ow_terminal *terminal, enum ow_style style, const char *format, ...)
    OW_PRINTF(3, 4);
void ow_print_break(const struct ow_terminal *terminal);

/* After an empty line. */
void ow_print_heading(const struct ow_terminal *terminal, const char *heading);

/* Fills lines from column `indent`, where the cursor already is, and ends the last. */
void ow_print_wrapped(const struct ow_terminal *terminal, enum ow_style style, size_t indent,
                      const char *text);

/* Followed by spaces up to `columns`. */
void ow_print_padded(const struct ow_terminal *terminal, enum ow_style style, size_t columns,
                     const char *text);

/* A sign and a space, two columns in all, that tell the style without colour. */
void ow_print_mark(const struct ow_terminal *terminal, enum ow_style style);

/* A mark, and then a paragraph. */
void ow_print_marked(const struct ow_terminal *terminal, enum ow_style style, const char *text);

/* One line, for programs. */
void ow_print_json(const struct ow_terminal *terminal, const json_t *document);

/* Whether a person sees this terminal, and types the standard input. */
bool ow_terminal_can_ask(const struct ow_terminal *terminal);

/* Ends the question that was just printed with "[y/N]", and reads the answer. */
bool ow_terminal_agrees(const struct ow_terminal *terminal);

/* How wide `text` is when printed. */
size_t ow_columns_of(const char *text);

/* The string at `key`, or "": what a server sends may lack any member. */
const char *ow_shown(const json_t *object, const char *key);
