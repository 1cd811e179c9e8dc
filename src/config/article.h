/* What an intent's destination does with an article. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* How an article's files get there. */
enum ow_file_delivery {
    OW_FILES_NOT_SENT,
    OW_FILES_UPLOADED, /* By a step with `each: file`, which gives each one a URL. */
    OW_FILES_BESIDE,   /* With the source, as `article.files`. */
};

/* Which slugs it takes, beyond what holds for every destination. */
struct ow_slug_terms {
    bool is_ascii;        /* Only a-z, 0-9 and _, with single hyphens inside. */
    const char *reserved; /* A regular expression for whole slugs; may be NULL. */
    size_t length_max;    /* 0: no limit of its own. */
};

struct ow_article_terms {
    bool uses_html;
    bool uses_source;
    bool has_builder; /* Another program, which knows shortcodes, makes the page. */
    bool schedules;
    enum ow_file_delivery files;
    const json_t *refused_files; /* A file's ending to what to do about it; may be NULL. */
    /* Its keys are the fields of `article`, and the keys of the front matter, that reach the
     * destination. NULL if all do. */
    const json_t *kept;
    const json_t *members; /* Its keys are those of the content that templates use. May be NULL. */
    struct ow_slug_terms slug;
};
