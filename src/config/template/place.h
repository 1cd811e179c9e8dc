/* Where in a request a text goes, which decides what a value may hold and how it is written. */
#pragma once

#include "base/text.h"

enum ow_place {
    OW_PLACE_JSON,      /* A lone placeholder keeps its value's type. */
    OW_PLACE_CONDITION, /* As JSON, in `match` or `expect`. */
    OW_PLACE_TRUTH,     /* As JSON, where it only matters whether the value holds. */
    OW_PLACE_BODY,
    OW_PLACE_BASE64,
    OW_PLACE_WORD, /* An argument, or an environment variable. */
    OW_PLACE_HEADER,
    OW_PLACE_URL,
    OW_PLACE_PAGE_URL, /* An article's, where a value may be the whole URL. */
    OW_PLACE_PATH,
    OW_PLACE_MAILBOXES, /* As base/mailbox.h describes them. */
    OW_PLACE_MAILBOXES_OR_NONE,
};

/* The keys that make a map a condition other than equality. Ends with NULL. */
extern const char *const ow_condition_tests[];

bool ow_place_keeps_type(enum ow_place place);

/* These return NULL, or why it cannot be: the end of a sentence that starts with the text's name.
 * The first is for any text, the second for a value from a caller or a service. */
const char *ow_place_forbids_text(enum ow_place place, const char *bytes, size_t length);
const char *ow_place_forbids_value(enum ow_place place, const char *bytes, size_t length);

/* The same, for the path segment around the value that was put at `start` of the finished text. */
const char *ow_place_forbids_segment(enum ow_place place, const char *text, size_t start);

/* The same, for the whole of the finished text. */
const char *ow_place_forbids_whole(enum ow_place place, const char *text);

void ow_place_add_value(enum ow_place place, struct ow_text *text, const char *bytes,
                        size_t length);
