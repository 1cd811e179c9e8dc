/* What all trials of one drill share. */
#pragma once

#include "drill/drill.h"
#include "routes/routes.h"

struct ow_ground {
    const struct ow_drill_terms *terms;
    struct event_base *loop;
    struct ow_routes *routes; /* Straight to the service. */
    char *folder;
    struct ow_hex mark; /* In all that this drill makes. */
    size_t trials;
    int64_t lag_ms; /* The longest that an effect has taken to show. */
    /* From "INTENT.STEP", for each lookup that has pages, to whether one ever read a second. */
    json_t *paged;
    json_t *results; /* From each that the service has given to the id that got it first. */
};

/* These run the loop meanwhile, so that a trial reads from top to bottom. */
void ow_ground_await(struct ow_ground *ground, const bool *is_done);
void ow_ground_pause(struct ow_ground *ground, int64_t duration_ms);

/* Runs `onceward COMMAND` on `input`. Returns its output, which the caller owns; if it has none, a
 * new {detail} that says how it ended. */
json_t *ow_ground_run(struct ow_ground *ground, const char *command, const json_t *input);
