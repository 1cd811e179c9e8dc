/* Works through a list of preliminaries: makes each request, and asks each guard. */
#pragma once

#include "config/template.h"
#include "routes/routes.h"

struct ow_preliminary_run;

struct ow_preliminary_terms {
    struct ow_routes *routes;
    const struct ow_secrets *secrets;
    const struct ow_preliminaries *preliminaries;
    int64_t deadline_at;                             /* 0 for two minutes from the start. */
    struct ow_values (*values)(const void *context); /* Asked anew for each template. */
    /* With `applied`, all went well and `result` is what was read. Any other verdict is that of the
     * write which must now stay unsent, and so is never `unknown`. It may free the run. */
    ow_sent *done;
    void *context;
};

struct ow_preliminary_run *ow_preliminaries_new(const struct ow_preliminary_terms *terms);

/* `done` runs once, perhaps before this returns. */
void ow_preliminaries_run(struct ow_preliminary_run *run);

/* What its guards have remarked on: a list, which it keeps. */
json_t *ow_preliminaries_remarks(const struct ow_preliminary_run *run);

/* Accepts NULL. One that has not ended may be freed only after its routes. */
void ow_preliminaries_free(struct ow_preliminary_run *run);
