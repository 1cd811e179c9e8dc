/* Stamping an operation's row with the place of its last change; see changes.c. */
#pragma once

#include "ledger/backend.h"

/* The columns of `operation`, of which the stamp is the last. */
enum { OW_OPERATION_COLUMNS = 15 };

/* This transaction's stamp, never 0. PostgreSQL works out its own, which saves a round trip. So a
 * statement that writes it says D##_STAMP("?N"), where D is as in matching.h. */
int64_t ow_store_stamp(struct ow_store *store);
#define LITE_STAMP(parameter) parameter
#define PG_STAMP(parameter) "pg_current_xact_id()::text::bigint"

/* Adds a row to `operation`. The last of `values` is filled in here. */
enum ow_code ow_store_insert_stamped(struct ow_store *store,
                                     struct ow_value values[OW_OPERATION_COLUMNS],
                                     struct ow_error *err);

/* For a ledger whose past was changed by other means: no earlier cursor is taken any more. */
enum ow_code ow_store_begin_era(struct ow_store *store, struct ow_error *err);
