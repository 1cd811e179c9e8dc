/* The syntax of one placeholder, between its braces:
 *
 *   choice      either [if either [else choice]]
 *   either      both {or both}
 *   both        negation {and negation}
 *   negation    not negation, or: value [COMPARISON value]
 *   value       operand[?] {| FILTER operand...}
 *   operand     NAME, 'text', a number, true, false, [literal, ...] or (choice)
 *
 * All of it is compiled to an operand with a chain of filters. */
#pragma once

#include "config/setting/setting.h"
#include "config/template/filter.h"

/* Where a named value comes from. */
enum ow_source {
    OW_SOURCE_ID,
    OW_SOURCE_CALLER,
    OW_SOURCE_DESTINATION,
    OW_SOURCE_INTENT,
    OW_SOURCE_SUBJECT,
    OW_SOURCE_VERSION,
    OW_SOURCE_CREATED_AT,
    OW_SOURCE_KEY,
    OW_SOURCE_CONTENT,
    OW_SOURCE_ITEM,
    OW_SOURCE_RESULT,
    OW_SOURCE_READ,
    OW_SOURCE_LAST,
    OW_SOURCE_ARTICLE,
};

struct ow_operand {
    const char *name; /* NULL for a literal. With `inner`, it is only for messages. */
    const json_t *literal;
    struct ow_placeholder *inner;
    /* Of a name, once it is compiled. */
    enum ow_source source;
    const char *pointer; /* Into the source's value. */
};

struct ow_filter_use {
    const struct ow_filter *filter;
    struct ow_operand arguments[OW_FILTER_ARGUMENTS_MAX];
    struct ow_filter_use *next;
};

struct ow_placeholder {
    struct ow_operand value; /* Of a whole placeholder, it has a name. */
    bool is_optional;
    struct ow_filter_use *filters; /* May be NULL. */
};

/* Of the placeholder that `text` starts with; all of `text` if it is never closed. */
size_t ow_placeholder_length(const char *text);

/* Whether `written` is just this name in braces. */
bool ow_placeholder_is(const char *written, const char *name);

bool ow_placeholder_parse(struct ow_loader *loader, const struct ow_node *at, const char *written,
                          struct ow_placeholder *out);

/* Gives a new value for a name, or leaves `*out` NULL if it has none. */
typedef enum ow_code ow_fetch(const struct ow_operand *operand, const void *context, json_t **out,
                              struct ow_error *err);

/* As `fetch`, for any operand. */
enum ow_code ow_operand_value(const struct ow_operand *operand, ow_fetch *fetch,
                              const void *context, json_t **out, struct ow_error *err);

/* Replaces `*value`, which may be NULL, with what the filters make of it; with NULL on failure. */
enum ow_code ow_placeholder_filter(const struct ow_placeholder *placeholder, ow_fetch *fetch,
                                   const void *context, json_t **value, struct ow_error *err);
