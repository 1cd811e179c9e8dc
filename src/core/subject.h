/* What the operations on one subject mean to each other. Most of these rules fill in a selection of
 * the operations that they are about, and return false where they do not apply. */
#pragma once

#include "core/operation.h"

enum { OW_HOLDER_SELECTIONS_MAX = 3 };

/* The operations on one subject, with all of these marks. */
struct ow_selection ow_on_subject(const struct ow_identity *identity, unsigned marks);

/* Those among which ow_hold_by() may find a holder. Returns how many selections that takes. */
size_t ow_possible_holders(const struct ow_operation *operation, const struct ow_intent *intent,
                           int64_t now, struct ow_selection out[OW_HOLDER_SELECTIONS_MAX]);

/* The earlier ones that end once this one may be sent. */
bool ow_superseded(const struct ow_operation *operation, const struct ow_intent *intent,
                   int64_t now, struct ow_selection *out);

/* The newer ones after whose send this one may send no more. */
bool ow_overtaking(const struct ow_operation *operation, const struct ow_intent *intent,
                   struct ow_selection *out);

/* The newer ones that are about to be sent, with which a retry of this one would race. */
bool ow_racing(const struct ow_operation *operation, const struct ow_intent *intent,
               struct ow_selection *out);

/* The newer ones that have replaced it, if they were published. */
bool ow_replacing(const struct ow_operation *operation, const struct ow_intent *intent,
                  struct ow_selection *out);

/* Whether readers may have had it. A draft that never left does not count. */
bool ow_was_published(const struct ow_facts *facts);
