/* Many requests that do not depend on each other, a few at a time on one line. */
#pragma once

#include "doors/cli/client/client.h"

struct ow_errand {
    struct ow_ask ask; /* With no `body`, it is passed over. */
    struct ow_response answer;
};

/* Gives each its answer, which is a problem if Ctrl-C came first, even in an earlier run.
 * `activity` is for the progress line, and `destinations` as for ow_line_open(). */
enum ow_code ow_errands_run(struct ow_cli *cli, const json_t *destinations, const char *activity,
                            struct ow_errand *errands, size_t count, struct ow_error *err);

/* With their bodies and answers. */
void ow_errands_free(struct ow_errand *errands, size_t count);
