/* The ledger's tables; format.c describes them. */
#pragma once

#include "ledger/database.h"

/* The version of this release's format: the number of migrations that a ledger has had. */
enum { OW_FORMAT_VERSION = 4 };

/* Spoils the transaction if this release must not touch a ledger of that version. */
void ow_format_check(struct ow_store *store, int64_t version);
