/* What front matter means. Each generator spells its keys in its own way, so letter case, hyphens
 * and underscores in a key do not count. Nothing here parses Markdown. */
#pragma once

#include <jansson.h>

#include "base/date.h"

enum ow_facet {
    OW_FACET_TAGS,
    OW_FACET_CATEGORIES,
    OW_FACET_AUTHORS,
    OW_FACET_EXCERPT,
    OW_FACET_COVER,
    OW_FACET_CANONICAL,
    OW_FACET_COUNT,
};

/* As templates name them. */
extern const char *const ow_facet_names[];

/* Borrowed from the front matter. Both are NULL if it does not have that. */
struct ow_stated {
    const char *key; /* For a facet, the top-level one. */
    json_t *value;
};

struct ow_stated ow_meta_facet(json_t *meta, enum ow_facet facet);

/* A new list of names, from one name or from lists of them; NULL if there is none. */
json_t *ow_meta_names(json_t *meta, enum ow_facet facet);

/* The key that keeps the article from readers, if any. That may be within a table. */
struct ow_stated ow_meta_hold(json_t *meta);

/* Whether the key is one that could. */
bool ow_meta_is_about_holding(const char *key);

struct ow_article_date {
    bool is_known;
    struct ow_date date;
    const char *key; /* NULL if it is from the start of the slug. */
    /* It has not come yet where this machine is. `date.at` takes a time with no zone for UTC. */
    bool is_ahead;
};

/* The latest date in the future, if `date`, its other spellings or the slug have one, and else the
 * first of them. After OW_INVALID, `out->key` has a date that cannot be read, and the rest is of
 * the others. */
enum ow_code ow_meta_date(json_t *meta, const char *slug, struct ow_article_date *out,
                          struct ow_error *err);

/* Whether the key is one of those. */
bool ow_meta_is_date(const char *key);
