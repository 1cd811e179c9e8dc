/* How far a batch is, and what came of it. */
#pragma once

#include "doors/cli/publishing/batch.h"
#include "doors/cli/show/progress.h"

void ow_show_batch_progress(const struct ow_batch *batch, struct ow_progress *progress);

/* The status is that of the item which most needs a person. */
enum ow_exit ow_show_batch(const struct ow_batch *batch);
