/* What an article or a page shows or links to, and where an article's source says so. */
#pragma once

#include <jansson.h>

#include "article/page/html.h"

enum ow_reference_role {
    OW_REFERENCE_SHOWN,    /* A picture, a video or a sound. */
    OW_REFERENCE_EMBEDDED, /* A frame, an object or a script, which may be anything. */
    OW_REFERENCE_LINKED,
    OW_REFERENCE_MENTIONED, /* In a shortcode, which may or may not mean a file by it. */
};

/* A new list of {target, role, name?}, in order. Only a path has a `name`. */
json_t *ow_page_references(const struct ow_page *page);
json_t *ow_references_of(const char *markdown);

/* False if it certainly has no picture or media file. This one parses nothing. */
bool ow_may_have_media(const char *markdown);

/* Whether it names a media file by its path. */
bool ow_reference_is_file(const json_t *reference);

enum ow_reference_role ow_reference_role(const json_t *reference);

/* A path in one spelling: decoded, with no query, no fragment and no needless "." or "..". NULL for
 * an address on the web, or in the page itself. The caller frees it. This one parses nothing. */
char *ow_reference_name(const char *target);

/* A new object: the name of each media file to the first line that refers to it, from 1. */
json_t *ow_reference_lines(const char *markdown);

/* The source, in which each reference whose name is a key of `targets` leads to that key's value.
 * The same text in code or in prose stays as it is. The caller frees it. */
char *ow_references_rewrite(const char *markdown, const json_t *targets);
