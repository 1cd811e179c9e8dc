/* The project's one dialect of Markdown: CommonMark with tables, strikethrough, autolinks, task
 * lists and footnotes. A small input can cost the parser much time and memory, so only a process
 * that may die calls it, after ow_limit_parsers(). Only ow_markdown_to_text() may be called
 * anywhere, on one short line. Input is UTF-8, and the caller frees results. */
#pragma once

#include <jansson.h>
#include <stddef.h>

/* Raw HTML and every kind of link pass through: the result is only as safe as its author. Words
 * that merely look like tags become text; see tags.h. */
char *ow_markdown_to_html(const char *markdown, size_t length);

/* The same for a page, where headings have ids. */
char *ow_markdown_to_body(const char *markdown);

/* As a renderer that leaves out raw HTML would make it. */
char *ow_markdown_to_safe_html(const char *markdown);

/* A new list of the tags in its raw HTML, each a {line, text, name, role}. See tags.h. */
json_t *ow_markdown_tags(const char *markdown);

/* The words of one line without its markup, as a heading would show them. Raw HTML stays text. */
char *ow_markdown_to_text(const char *line);

/* Caps the processor time and the memory of this process, for good. */
void ow_limit_parsers(void);
