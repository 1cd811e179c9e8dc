/* The project's one dialect of Markdown: CommonMark with tables, strikethrough, autolinks, task
 * lists and footnotes. A small input can cost the parser much time and memory, so only a process
 * that may die calls it, after ow_limit_parsers(). Input is UTF-8, and the caller frees results. */
#pragma once

#include <stddef.h>

/* Raw HTML and every kind of link pass through: the result is only as safe as its author. */
char *ow_markdown_to_html(const char *markdown, size_t length);

/* The words of one line without its markup, as a heading would show them. Raw HTML stays text. */
char *ow_markdown_to_text(const char *line);

/* Caps the processor time and the memory of this process, for good. */
void ow_limit_parsers(void);
