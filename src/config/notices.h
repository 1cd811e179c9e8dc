/* Who is told when an operation needs a person, ends badly or completes. */
#pragma once

#include "config/config.h"

struct ow_loader;
struct ow_setting;
struct ow_values;

struct ow_audience {
    const char *name;
    const struct ow_intent *intent;
    unsigned concerns; /* Bit N is the concern N. */
    const json_t *of;  /* Its keys are DESTINATION or DESTINATION.INTENT; NULL for all. */
    const struct ow_template *content; /* Goes over a notice's own; may be NULL. */
    size_t per_hour;                   /* For each concern; 0 if it is not given. */
    enum ow_level reached; /* What a completion must have; nothing if it is not given. */
    bool hears_of_every_version;
};

/* Whether it is told of operations like this one at all. */
bool ow_audience_follows(const struct ow_audience *audience, const struct ow_operation *operation);

/* Whether `of` names the very intent that was asked for. */
bool ow_audience_names(const struct ow_audience *audience, const struct ow_operation *operation);

/* Sets the audience's fields in `content`; NULL `values` are a sample. One that cannot be made is
 * left as it was, and is added to `unfilled`, with the cause. */
void ow_audience_fill(const struct ow_audience *audience, const struct ow_values *values,
                      json_t *content, json_t *unfilled);

/* Reads `notices` and `console_url` from the document, once the destinations are known. */
void ow_read_notices(struct ow_loader *loader, const struct ow_setting *root,
                     struct ow_config *config);
