/* Where each query costs a round trip, a group's usual first questions are asked as it begins: is
 * this id new, and is this operation as long as it was? What is learned holds until the transaction
 * ends or writes that operation. postgres/group.c asks. */
#pragma once

#include "ledger/database.h"

struct ow_prefetch {
    json_t *new_ids; /* A set, as the keys of an object. Each of these may be NULL. */
    json_t *heads;   /* [entries, driver, lease_end_at] by the bytes of the serial. */
};

/* True if no caller has this id; false if one has, or that is not known. */
bool ow_prefetched_new(const struct ow_store *store, const char *id);

/* True if the stored evidence is known to be the operation's; it then gets its driver and lease. */
bool ow_prefetched_current(const struct ow_store *store, struct ow_operation *operation);

void ow_prefetch_forget(struct ow_store *store, const struct ow_operation *operation);
void ow_prefetch_clear(struct ow_store *store);
