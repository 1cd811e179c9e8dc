/* Templates: JSON with {{placeholders}}, compiled when the configuration loads. A value is data,
 * and is never expanded again. */
#pragma once

#include "core/identity.h"
#include "core/intent.h"

/* Stands in for a value that is not known yet. */
#define OW_HARMLESS_WORD "sample"

struct ow_values {
    const struct ow_identity *identity;
    int64_t created_at;
    const char *key;
    const json_t *content;
    const json_t *result;  /* Of the steps so far. */
    const json_t *last;    /* The subject's latest result; may be NULL. */
    const json_t *read;    /* Of this attempt's preliminaries so far; may be NULL. */
    const json_t *item;    /* Of a step's or a preliminary's `each`; may be NULL. */
    const json_t *article; /* See article/values.h; may be NULL. */
    /* Nothing has been sent: a result or HTML that is not there yet reads as a harmless word. */
    bool is_rehearsal;
    bool names_later_values; /* In a rehearsal that people read, that word is {{its.name}}. */
};

/* On success the caller owns `*out`. OW_INVALID names the field that is missing, or the value that
 * cannot go where the template puts it. */
enum ow_code ow_template_render(const struct ow_template *template, const struct ow_values *values,
                                json_t **out, struct ow_error *err);

/* The same for a `match` or an `expect`, which may be NULL. OW_INVALID if all of its conditions are
 * left out, since it would then hold of anybody's effect. */
enum ow_code ow_template_render_conditions(const struct ow_template *conditions,
                                           const struct ow_values *values, json_t **out,
                                           struct ow_error *err);

/* The items of a preliminary's `each`, as a new list. OW_INVALID if they are too many. */
enum ow_code ow_preliminary_items(const struct ow_preliminary *preliminary,
                                  const struct ow_values *values, json_t **out,
                                  struct ow_error *err);

/* Rehearses every template of the intent, so that a request which could not be sent is refused
 * before anything is recorded. `article` may be NULL. */
enum ow_code ow_intent_rehearse(const struct ow_intent *intent, const struct ow_identity *identity,
                                const json_t *content, const json_t *article, struct ow_error *err);

/* Renders with a harmless word for every value that a caller or a service would give. */
enum ow_code ow_template_render_sample(const struct ow_template *template, json_t **out,
                                       struct ow_error *err);
