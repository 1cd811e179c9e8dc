/* Gumbo reads only UTF-8, so a page is converted first. */
#pragma once

#include "article/fetch.h"
#include "article/page/html.h"

/* The charset that a Content-Type names, or NULL. The caller frees it. */
char *ow_charset_named(const char *content_type);

/* Whether browsers must guess how to read the answer: it has more than ASCII, and does not say. */
bool ow_charset_is_missing(const struct ow_fetched *fetched);

/* Parses an answer in the charset that a browser would take: from a byte-order mark, else the
 * header, else a <meta>. NULL as for ow_page_parse(). */
struct ow_page *ow_page_decode(const struct ow_fetched *fetched);
