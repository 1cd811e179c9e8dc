/* Telling whether an operation is still as a person saw it. */
#pragma once

#include "core/operation.h"

/* A number that rises with all evidence that could change a decision. Looking in vain, checking,
 * pausing, resuming and a client's asking leave it as it is: they go on all the while that a person
 * reads. `baseline`, which may be NULL, is the version that it was compared with. */
int64_t ow_revision_of(const struct ow_operation *operation, const struct ow_operation *baseline);

/* Whether `baseline`, the published version, was sent only after `operation` was written. */
bool ow_would_undo(const struct ow_operation *operation, const struct ow_intent *intent,
                   const struct ow_operation *baseline);
