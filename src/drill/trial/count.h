/* Counts one step's effects by asking the service, and never the ledger. */
#pragma once

#include "config/template.h"
#include "drill/trial/ground.h"
#include "drill/trial/proxy.h"

/* Starts as {0}. */
struct ow_count {
    json_t *effects; /* The result of each one that was found; may be NULL. */
    bool was_asked;  /* The lookup gave a whole answer. */
    bool is_by_key;  /* There is no lookup: `effects` are what the answers under one key named. */
    bool has_turned_page;
    char *gap; /* Why there may be more effects than were found; NULL if there cannot be. */
};

/* `values` are the operation's, with any key. It waits for an effect that `traffic` should have
 * made, since a service's reads may lag. */
struct ow_count ow_count_effects(struct ow_ground *ground, const struct ow_intent *intent,
                                 const struct ow_step *step, const struct ow_values *values,
                                 const struct ow_traffic *traffic);

void ow_count_free(struct ow_count *count);
